// The headline figures and the chart.

const asWidth = (share) => `${(100 * share).toFixed(2)}%`;

/** An element whose click lists the samples behind it. */
const opening = (selector, filters, attributes, ...children) =>
  h(selector, { ...attributes, onclick: () => list.show(filters) }, children);

function tiles() {
  const tile = ({ label, figure, note, tone, filters }) => {
    const parts = [h("span.label", label), h("b", figure), h("span.muted", note)];
    return filters ? opening(`button.tile.${tone}`, filters, {}, parts) : h(`div.tile.${tone}`, parts);
  };
  const labels = {
    edit: "Edit missed",
    words: "Words damaged",
    both: "Edit and words",
    ...DATA.labels.aspects,
    missing: "Missing",
    unreadable: "Unreadable",
    unscored: "Unscored",
    differ: "Rules differ",
  };
  const tally = ([outcome, label]) => {
    const found = matching({ outcome }).length;
    const isAspect = outcome in DATA.labels.aspects;
    const among = DATA.samples.filter((sample) => !isAspect || sample.outcomes[0].kept?.[outcome] != null).length;
    const [note, tone] = [`of ${count(among)}`, isAspect ? "imprecise" : outcome];
    return found > 0 && tile({ label: capital(label), figure: count(found), note, tone, filters: { outcome } });
  };
  return [
    DATA.headlines.map((row) => h("div.tiles.headline", row.map(tile))),
    !SEVERAL && h("div.tiles", Object.entries(labels).map(tally)),
  ];
}

function chart() {
  const series = ({ task, samples, runs }) =>
    runs.map(({ target, joint, precise }, run) => {
      // The bars lie one over another, so a click is for the part that can be seen.
      const bar = (name, outcome, from, to) => {
        const filters = { task, outcome, run: SEVERAL && run };
        const title = `${OUTCOMES[outcome][0]}: ${count(matching(filters).length)}`;
        return opening(`i.${name}`, filters, { title, style: `left:${asWidth(from)};width:${asWidth(to - from)}` });
      };
      const [made, [low, high]] = [target.bounds?.[0] ?? 0, joint.bounds ?? [0, 0]];
      const [start, end] = joint.interval ?? [];
      return h(
        `span.series.${toneOf(run)}`,
        h(
          "span.track",
          bar("target", "made", 0, made),
          precise.bounds && bar("joint", "imprecise", 0, low),
          bar("solid", "pass", 0, precise.bounds ? matching({ task, outcome: "pass", run }).length / samples : low),
          bar("open", "unscored", low, high),
          joint.interval && h("i.whisker", { style: `left:${asWidth(start)};width:${asWidth(end - start)}` }),
        ),
        h("span.figure.muted", target.text),
        h("b.figure", { title: joint.interval_text && `95%: ${joint.interval_text}` }, joint.text),
        DATA.rules === "corrected" && h("b.figure", precise.text),
      );
    });
  const row = (one) =>
    h(
      "div.line",
      opening("button.link", { task: one.task }, {}, capital(one.task), h("small.muted", ` n = ${count(one.samples)}`)),
      h("span", series(one)),
    );
  const axis = h(
    "span.track.axis",
    [0, 25, 50, 75, 100].map((tick) => h("span", { style: `left:${tick}%` }, `${tick}%`)),
  );
  const hasPrecise = DATA.tasks.some(({ runs }) => runs.some(({ precise }) => precise.bounds));
  const columns = ["Target", "Joint", DATA.rules === "corrected" && "Precise"].filter(Boolean);
  return h(
    "section.card.chart",
    h("h2", "Success by task"),
    h(
      "p.legend",
      SEVERAL && DATA.names.map((name, run) => h(`span.key.${toneOf(run)}`, name)),
      h("span.key.pale", "Target: edit made"),
      h(`span.key.${hasPrecise ? "half" : "solid"}`, "Joint: and words kept"),
      hasPrecise && h("span.key.solid", "Precise: and nothing else changed"),
      h("span.key.range", "95% interval of the joint"),
      matching({ outcome: "unscored" }).length > 0 && h("span.key.hatched", "Unscored"),
    ),
    h("div.line.top", h("span"), h("span.series", axis, columns.map((name) => h("span.figure", name)))),
    DATA.tasks.map(row),
  );
}
