// Waveforms, and pitch or level against time. Each trace has one byte a point.

const bytesOf = (base64) => Array.from(atob(base64), (character) => character.charCodeAt(0));
const decibelsOf = (byte) => DATA.floors.level + byte / 2;
const hertzOf = (byte) => DATA.floors.pitch * 2 ** (byte / 60);
const amplitudesOf = (clip) => bytesOf(clip.traces.level).map((byte) => 10 ** (decibelsOf(byte) / 20));

/** A sample's clips share `scale`, so that one that is longer or louder looks it. */
function waveformScale(clips) {
  const drawn = clips.filter((clip) => clip?.traces);
  return {
    seconds: Math.max(0.1, ...drawn.map((clip) => clip.seconds)),
    amplitude: Math.max(0.01, ...drawn.flatMap(amplitudesOf)),
  };
}

function waveform(clip, scale) {
  const points = amplitudesOf(clip).map((amplitude, index) => [
    ((1000 * index * clip.traces.step) / scale.seconds).toFixed(1),
    (1 + 48 * (amplitude / scale.amplitude) ** 0.7).toFixed(1),
  ]);
  const outline = [...points.map(([x, y]) => `${x},-${y}`), ...points.reverse().map(([x, y]) => `${x},${y}`)];
  const box = { viewBox: "0 -50 1000 100", preserveAspectRatio: "none", "aria-hidden": "true" };
  return svg("svg", box, svg("polygon", { points: outline.join(" ") }));
}

const PLOTS = {
  pitch: {
    title: "Pitch (Hz); dashes mark the medians",
    drawn: (byte) => byte > 0,
    joined: (from, to) => Math.abs(to - from) < 20,
    range(sorted) {
      const [low, high] = [0.02, 0.98].map((share) => sorted[Math.floor(share * sorted.length)]);
      return [low - 12, high + 12];
    },
    ticks: [50, 70, 100, 140, 200, 280, 400].map((hertz) => [60 * Math.log2(hertz / DATA.floors.pitch), hertz]),
    median: (byte) => `${hertzOf(byte).toFixed(0)} Hz`,
  },
  level: {
    title: "Level (dB)",
    drawn: () => true,
    joined: () => true,
    range: (sorted) => [Math.max(0, sorted.at(-1) - 140), Math.max(sorted.at(-1) + 6, 60)],
    ticks: [-80, -60, -40, -20, 0].map((decibels) => [2 * (decibels - DATA.floors.level), decibels]),
  },
};

/** `lanes` are `{ label, tone, clip }`. Nothing is drawn unless two of them have the trace. */
function linePlot(kind, lanes) {
  const plot = PLOTS[kind];
  const lines = lanes
    .filter((lane) => lane.clip?.traces?.[kind])
    .map((lane) => ({ ...lane, values: bytesOf(lane.clip.traces[kind]) }));
  const sorted = (values) => values.filter(plot.drawn).sort((a, b) => a - b);
  const everything = sorted(lines.flatMap((line) => line.values));
  if (lines.length < 2 || !everything.length) return null;

  const [low, high] = plot.range(everything);
  const seconds = Math.max(0.1, ...lines.map((line) => line.clip.seconds));
  const across = (time) => (100 * time) / seconds;
  const down = (byte) => (100 * (high - Math.max(byte, kind === "level" ? low : 0))) / (high - low);
  const path = ({ values, clip }) =>
    values.map((byte, index) => {
      if (!plot.drawn(byte)) return "";
      const follows = index > 0 && plot.drawn(values[index - 1]) && plot.joined(values[index - 1], byte);
      return `${follows ? "L" : "M"}${across(index * clip.traces.step).toFixed(2)},${down(byte).toFixed(1)}`;
    });
  for (const line of lines) {
    const own = plot.median ? sorted(line.values) : [];
    line.median = own[Math.floor(own.length / 2)];
  }
  const ticks = plot.ticks.filter(([byte]) => byte > low && byte < high);
  const timeStep = [0.5, 1, 2, 5, 10, 30, 60].find((step) => seconds / step <= 7);
  const times = Array.from({ length: Math.ceil(seconds / timeStep) }, (_, index) => index * timeStep);
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": plot.title },
    ticks.map(([byte]) => svg("path", { class: "grid", d: `M0,${down(byte)}H100` })),
    lines.map((line) => [
      line.median && svg("path", { class: `median ${line.tone}`, d: `M0,${down(line.median)}H100` }),
      svg("path", { class: `trace ${line.tone}`, d: path(line).join("") }),
    ]),
  );
  const legend = lines.map((line) =>
    h(`span.key.${line.tone}`, line.label, line.median && ` ${plot.median(line.median)}`),
  );
  return h(
    "figure.plot",
    h("figcaption", h("span", plot.title), legend),
    h(
      "div.frame",
      drawing,
      ticks.map(([byte, label]) => h("span.y", { style: `top:${down(byte)}%` }, String(label))),
      times.map((time) => h("span.x", { style: `left:${across(time)}%` }, `${time} s`)),
    ),
  );
}
