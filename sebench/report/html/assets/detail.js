// Why one sample got its verdicts.

const SHORT_CAUSES = { both: "edit and words", dropped: "left out", missing: "missing", unreadable: "unreadable" };

const changedAspects = ({ kept = {} }) => Object.keys(kept).filter((aspect) => kept[aspect] === false);

function causeBadge(outcome, title) {
  const { cause } = outcome;
  const changed = changedAspects(outcome);
  const effects = changed.length > 1 ? `${changed.length} side effects` : DATA.labels.aspects[changed[0]];
  const label = cause === "imprecise" ? effects : (SHORT_CAUSES[cause] ?? DATA.labels.causes[cause]);
  return h(`span.badge.${cause}`, { title }, label);
}

function verdictMark(verdict) {
  const [style, sign, word] =
    verdict == null ? ["open", "–", "no verdict"] : verdict ? ["yes", "✓", "passes"] : ["no", "✗", "fails"];
  return h(`span.mark.${style}`, { role: "img", "aria-label": word, title: word }, sign);
}

function verdictPhrase(verdict, passed, failed, open) {
  return h("span", verdictMark(verdict), " ", verdict == null ? open : verdict ? passed : failed);
}

function sampleDetail(sample) {
  const lanes = lanesOf(sample);
  const plots = (sample.plots ?? []).map((kind) =>
    linePlot(
      kind,
      lanes.filter((lane) => lane.tone !== "reference"),
    ),
  );
  const fields = Object.entries(sample.fields).map(([name, value]) =>
    h("span", { title: DATA.labels.fields[name] }, value),
  );
  return h(
    "div.detail",
    { tabindex: -1 },
    h("p.identity", h("code", sample.id), fields),
    h("p.instruction", { lang: sample.fields.language }, sample.instruction),
    players(lanes),
    h(
      "div.outcomes",
      sample.outcomes.map((outcome, run) => outcomePanel(sample, outcome, run)),
    ),
    plots.some(Boolean) && h("div.plots", plots),
  );
}

function outcomePanel(sample, outcome, run) {
  const { kept = {}, kept_reasons: keptReasons = {}, parts = [], others = [] } = outcome;
  const aspects = Object.entries(keptReasons).map(([aspect, reason]) => [aspect, kept[aspect], reason]);
  const explained = ([kind, verdict, reason]) =>
    h("li", verdictMark(verdict), h("span", h("b", `${capital(kind)}: `), reason));
  const words = h(
    "div",
    !parts.some((part) => part[2] === outcome.reason) && h("p.reason", outcome.reason),
    h("ul.parts", [...parts, ...aspects].map(explained)),
    wordDiff(sample, outcome),
    (outcome.rationales ?? []).map((rationale) => h("p.aside.rationale", h("b", "Judge: "), rationale)),
    outcome.disagreement && h("p.aside.differs", outcome.disagreement),
  );
  const figures = h(
    "div",
    gaugeTable(outcome.gates),
    others.length > 0 && h("details.more", h("summary", `Other measures (${others.length})`), gaugeTable(others)),
  );
  return h(
    `section.outcome.${toneOf(run)}`,
    h(
      "h3",
      SEVERAL && h("span.key", DATA.names[run]),
      sample.task !== "no-edit" && verdictPhrase(outcome.target, "Edit made", "Edit missed", "Edit not judged"),
      verdictPhrase(outcome.preservation, "Words kept", "Words damaged", "Words not judged"),
      Object.entries(kept).map(([aspect, verdict]) =>
        verdictPhrase(verdict, ...["kept", "changed", "not judged"].map((word) => `${capital(aspect)} ${word}`)),
      ),
    ),
    h("div.halves", words, figures),
  );
}

function wordDiff(sample, { diff: pieces, as_heard: asHeard, recogniser_notes: notes = [] }) {
  const lang = sample.fields.language;
  const line = (side, tag) =>
    pieces.map((piece) => {
      const text = piece[side] ?? piece[2];
      return text && [piece[0] ? text : h(tag, text), lang === "en" && " "];
    });
  const heard = pieces.some((piece) => piece[2]) ? line(2, "ins") : h("span.muted", "(nothing)");
  return h(
    "dl.diff",
    sample.transcript && [h("dt", "Source"), h("dd.muted", { lang }, sample.transcript)],
    h("dt", "Expected"),
    h("dd", { lang }, pieces.length ? line(1, "del") : sample.expected),
    pieces.length > 0 && [h("dt", "Heard"), h("dd", { lang }, heard)],
    notes.length > 0 && [h("dt", "Recogniser"), h("dd.muted", notes.join(" "))],
    asHeard && [h("dt", "In full"), h("dd.muted", { lang }, asHeard)],
  );
}

function gaugeTable(gauges) {
  const row = ([kind, text, met]) => {
    const [name, needs, low, high] = DATA.measures[kind];
    const value = parseFloat(text);
    return h(
      "tr",
      h("td", met != null && verdictMark(met)),
      h("th", { scope: "row" }, name),
      h("td.value", { colspan: met == null ? 2 : null }, text),
      met != null && h("td.needs", Number.isFinite(value) && meter(met, value, low, high), needs),
    );
  };
  return gauges.length > 0 && h("table.gauges", h("tbody", gauges.map(row)));
}

/** The value as a dot, on a line whose passing stretch is marked. */
function meter(met, value, low, high) {
  const marks = [0, value, low ?? 0, high ?? 0];
  const margin = 0.2 * (Math.max(...marks) - Math.min(...marks)) || 1;
  const [from, to] = [Math.min(...marks) - margin, Math.max(...marks) + margin];
  const place = (number) => (100 * (number - from)) / (to - from);
  return h(
    "span.meter",
    { "aria-hidden": "true" },
    h("i.zone", { style: `left:${place(low ?? from)}%;right:${100 - place(high ?? to)}%` }),
    h(`i.dot.${met ? "yes" : "no"}`, { style: `left:${place(value)}%` }),
  );
}
