// A sample's clips side by side.

const LENGTH_TOLERANCE = 0.12; // seconds: browsers only estimate the length of a compressed file

const toneOf = (run) => `run${run % 4}`;

function lanesOf(sample) {
  return [
    { label: "Source", tone: "source", number: sample.source },
    ...(sample.reference == null ? [] : [{ label: "Reference", tone: "reference", number: sample.reference }]),
    ...sample.outcomes.map((outcome, run) => ({
      label: SEVERAL ? DATA.names[run] : "Output",
      tone: toneOf(run),
      number: outcome.clip,
      absence: outcome.reason,
    })),
  ].map((lane) => ({ ...lane, clip: DATA.clips[lane.number] }));
}

function players(lanes) {
  const scale = waveformScale(lanes.map((lane) => lane.clip));
  return h(
    "div.players",
    lanes.map((lane, index) => player(lane, index + 1, scale)),
  );
}

function player({ label, tone, clip, absence }, key, scale) {
  const length = clip?.seconds != null && h("span.muted", `${clip.seconds.toFixed(2)} s`, clip.link && " · linked");
  const caption = h("figcaption", h("kbd", String(key)), h("b", label), length);
  const figure = h(`figure.player.${tone}`);
  const refuse = (message) => refill(figure, caption, h("p.problem", message));
  if (!clip) return refuse(absence);
  if (clip.problem) return refuse(`This file ${clip.problem}.`);

  const audio = h("audio", { controls: true, preload: "metadata", "aria-label": label });
  audio.src = clip.link ?? embeddedAudio(clip.mp3);
  if (clip.link) {
    audio.addEventListener("error", () =>
      refuse(`The linked file is not here, or this browser cannot play it: ${decodeURIComponent(clip.link)}`),
    );
    // A page opened from disk may not read a file's bytes, so its length is all that can be checked now.
    audio.addEventListener("loadedmetadata", () => {
      if (!Number.isFinite(audio.duration) || Math.abs(audio.duration - clip.seconds) <= LENGTH_TOLERANCE) return;
      audio.pause();
      refuse(`This file has changed since it was scored: it now lasts ${audio.duration.toFixed(2)} s.`);
    });
  }
  return refill(figure, caption, clip.traces && seekableWaveform(clip, audio, scale), audio);
}

function seekableWaveform(clip, audio, scale) {
  const head = h("i.playhead");
  const follow = () => {
    head.style.width = `${(100 * Math.min(audio.currentTime, clip.seconds)) / scale.seconds}%`;
    if (!audio.paused) requestAnimationFrame(follow);
  };
  audio.addEventListener("play", follow);
  audio.addEventListener("seeked", () => audio.paused && follow());
  const seek = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const time = ((event.clientX - box.left) / box.width) * scale.seconds;
    audio.currentTime = time < clip.seconds ? time : 0;
    audio.play().catch(() => {});
  };
  return h("div.wave", { onclick: seek, title: "Play from here" }, waveform(clip, scale), head);
}
