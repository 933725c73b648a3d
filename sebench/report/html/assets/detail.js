// Why one sample got its verdicts.

const SHORT_CAUSES = { both: "edit and words", dropped: "left out", missing: "missing", unreadable: "unreadable" };

function causeBadge(cause, title) {
  return h(`span.badge.${cause}`, { title }, SHORT_CAUSES[cause] ?? DATA.labels.causes[cause]);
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
  const gauges = outcome.gauges.map(([part, name, text, rules, met, needs, value, low, high]) => {
    return { part, name, text, rules, met, needs, value, low, high };
  });
  const decides = (gauge) => gauge.met != null && ["both", DATA.rules].includes(gauge.rules);
  const others = gauges.filter((gauge) => !decides(gauge));
  const words = h(
    "div",
    !outcome.parts?.some((part) => part[2] === outcome.reason) && h("p.reason", outcome.reason),
    outcome.parts &&
      h(
        "ul.parts",
        outcome.parts.map(([kind, verdict, reason]) =>
          h("li", verdictMark(verdict), h("span", h("b", `${capital(kind)}: `), reason)),
        ),
      ),
    wordDiff(sample, outcome),
    (outcome.rationales ?? []).map((rationale) => h("p.aside.rationale", h("b", "Judge: "), rationale)),
    outcome.disagreement && h("p.aside.differs", outcome.disagreement),
  );
  const figures = h(
    "div",
    gaugeTable(gauges.filter(decides)),
    others.length > 0 && h("details.more", h("summary", `Other measures (${others.length})`), gaugeTable(others, true)),
  );
  return h(
    `section.outcome.${toneOf(run)}`,
    h(
      "h3",
      DATA.names.length > 1 && h("span.key", DATA.names[run]),
      verdictPhrase(outcome.target, "Edit made", "Edit missed", "Edit not judged"),
      verdictPhrase(outcome.preservation, "Words kept", "Words damaged", "Words not judged"),
    ),
    h("div.halves", words, figures),
  );
}

function wordDiff(sample, { diff: pieces, as_heard: asHeard }) {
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
    asHeard && [h("dt", "In full"), h("dd.muted", { lang }, asHeard)],
  );
}

function gaugeTable(gauges, withRules = false) {
  const row = (gauge) =>
    h(
      "tr",
      h("td", gauge.met != null && verdictMark(gauge.met)),
      h(
        "th",
        { scope: "row" },
        gauge.part && h("span.muted", `${gauge.part}: `),
        gauge.name.replaceAll("_", " "),
        withRules && gauge.rules !== "both" && h("span.muted", ` (${gauge.rules})`),
      ),
      h("td.value", { colspan: gauge.met == null ? 2 : null }, gauge.text),
      gauge.met != null && h("td.needs", meter(gauge), gauge.needs),
    );
  return gauges.length > 0 && h("table.gauges", h("tbody", gauges.map(row)));
}

/** The value as a dot, on a line whose passing stretch is marked. */
function meter({ value, low, high, met }) {
  const marks = [0, Number(value), low ?? 0, high ?? 0];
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
