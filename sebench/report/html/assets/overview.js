// The headline figures, the chart, the tables and the breakdowns. `show(filters)` opens the samples behind a figure.

const SEVERAL = DATA.names.length > 1;
const asWidth = (share) => `${(100 * share).toFixed(2)}%`;

function tiles(show) {
  const tile = (figure, label, note, filters, tone = "plain") =>
    h(
      `${filters ? "button" : "div"}.tile.${tone}`,
      filters ? { onclick: () => show(filters) } : {},
      h("span.label", label),
      h("b", figure),
      h("span.muted", note),
    );
  const tally = (outcome, label, tone) => {
    const found = matching({ outcome }).length;
    return found > 0 && tile(count(found), label, `of ${count(DATA.samples.length)}`, { outcome }, tone);
  };
  const [first, second] = DATA.tasks;
  const joints = second
    ? DATA.means.map((mean) => [mean.joint, `mean of ${mean.tasks} tasks`])
    : first.runs.map((own) => [own.joint.text, first.task]);
  const means = joints.map(([figure, scope], run) =>
    tile(
      `${figure}%`,
      SEVERAL ? DATA.names[run] : "Joint success",
      SEVERAL ? `joint, ${scope}` : scope,
      null,
      toneOf(run),
    ),
  );
  const counts = SEVERAL
    ? [tally("won", `Won from ${DATA.names[0]}`, "pass"), tally("lost", `Lost to ${DATA.names[0]}`, "both")]
    : [
        tally("edit", "Edit missed", "edit"),
        tally("words", "Words damaged", "words"),
        tally("both", "Edit and words", "both"),
        tally("missing", "Missing", "missing"),
        tally("unreadable", "Unreadable", "unreadable"),
        tally("unscored", "Unscored", "unscored"),
        tally("differ", "Rules differ"),
      ];
  return h("div.tiles", means, counts);
}

function chart(show) {
  const bar = (name, { bounds }) =>
    bounds && [
      h(`i.${name}`, { style: `width:${asWidth(bounds[0])}` }),
      name === "joint" && h("i.open", { style: `left:${asWidth(bounds[0])};width:${asWidth(bounds[1] - bounds[0])}` }),
    ];
  const whisker = ({ interval }) =>
    interval && h("i.whisker", { style: `left:${asWidth(interval[0])};width:${asWidth(interval[1] - interval[0])}` });
  const series = ({ target, joint }, run) =>
    h(
      `span.series.${toneOf(run)}`,
      {
        title: `${DATA.names[run]}: target ${target.text}%, joint ${joint.text}%${joint.interval_text && ` (95%: ${joint.interval_text})`}`,
      },
      h("span.track", bar("target", target), bar("joint", joint), whisker(joint)),
      h("span.figure.muted", target.text),
      h("b.figure", joint.text),
    );
  const row = ({ task, samples, runs }) =>
    h(
      "button.line",
      { onclick: () => show({ task }) },
      h("span", capital(task), h("small.muted", ` n = ${count(samples)}`)),
      h("span", runs.map(series)),
    );
  const axis = h(
    "span.track.axis",
    [0, 25, 50, 75, 100].map((tick) => h("span", { style: `left:${tick}%` }, `${tick}%`)),
  );
  const unscored = DATA.tasks.some(({ runs }) => runs.some(({ causes }) => causes.unscored));
  return h(
    "section.card.chart",
    h("h2", "Target against joint"),
    h(
      "p.legend",
      SEVERAL && DATA.names.map((name, run) => h(`span.key.${toneOf(run)}`, name)),
      h("span.key.solid", "Joint: edit made and words kept"),
      h("span.key.pale", "Target: edit made"),
      h("span.key.range", "95% interval of the joint"),
      unscored && h("span.key.hatched", "Unscored"),
    ),
    h("div.line.top", h("span"), h("span.series", axis, h("span.figure", "Target"), h("span.figure", "Joint"))),
    DATA.tasks.map(row),
  );
}

function scrolling(label, table) {
  return h("div.scroll", { tabindex: 0, role: "region", "aria-label": label }, table);
}

function sheet({ title, columns, rows, text_columns: textColumns }, index) {
  const kind = (column) => (column < textColumns ? "text" : "number");
  const line = (row) =>
    h(
      ["tr", ...["indented", "strong", "ruled"].filter((style) => row[style])].join("."),
      row.cells.map((cell, index) => h(`td.${kind(index)}`, cell)),
    );
  const head = h(
    "tr",
    columns.map((column, index) => h(`th.${kind(index)}`, { scope: "col" }, column)),
  );
  return h(
    "details.card.sheet",
    { open: DATA.kind === "comparison" && !index },
    h("summary", title),
    scrolling(title, h("table.figures", h("thead", head), h("tbody", rows.map(line)))),
  );
}

function breakdowns(show) {
  const fields = Object.keys(DATA.breakdowns);
  if (!fields.length) return null;
  const body = h("div");
  const choose = (field) => {
    for (const button of choices.children) button.setAttribute("aria-pressed", button.value === field);
    refill(body, scrolling(DATA.labels.fields[field], breakdownTable(field, show)));
  };
  const choices = h(
    "div.choices",
    fields.map((field) => h("button", { value: field, onclick: () => choose(field) }, DATA.labels.fields[field])),
  );
  choose(fields[0]);
  const causes = Object.entries(DATA.labels.causes).filter(([outcome]) => matching({ outcome }).length);
  const legend = h(
    "p.legend",
    causes.map(([cause, label]) => h(`span.key.${cause}`, capital(label))),
  );
  return h("section.card", { id: "breakdowns" }, h("h2", "Breakdowns"), choices, body, legend);
}

function breakdownTable(field, show) {
  const stack = (causes) =>
    Object.entries(DATA.labels.causes).map(
      ([cause, label]) =>
        causes[cause] > 0 &&
        h(`i.${cause}`, { style: `flex:${causes[cause]}`, title: `${label}: ${count(causes[cause])}` }),
    );
  const lines = ({ task, value, samples, runs }, index, rows) =>
    runs.map((own, run) => {
      const opensTask = !run && rows[index - 1]?.task !== task;
      return h(
        opensTask ? "tr.ruled" : "tr",
        h("td.text", opensTask && capital(task)),
        h("td.text", !run && h("button.link", { onclick: () => show({ task, field, value }) }, value)),
        h("td.number.muted", !run && count(samples)),
        SEVERAL && h("td.text", h(`span.key.${toneOf(run)}`, DATA.names[run])),
        [own.target, own.preservation].map((figure) => h("td.number", figure.text)),
        h("td.number", h("b", own.joint.text)),
        h("td.number.muted", own.joint.interval_text),
        h("td.outcomes-cell", h("span.stack", stack(own.causes))),
        h("td.number.muted", own.other_joint.text),
      );
    });
  const headings = [
    ["Task", DATA.labels.fields[field]].map((text) => h("th.text", text)),
    h("th.number", "n"),
    SEVERAL && h("th.text", "System"),
    ["Target", "Preservation", "Joint", "95% CI"].map((text) => h("th.number", text)),
    h("th.text", "Outcomes"),
    h("th.number", `Joint under\n${DATA.labels.rules[DATA.otherRules].replace(", ", ",\n")}`),
  ];
  return h("table.figures", h("thead", h("tr", headings)), h("tbody", DATA.breakdowns[field].map(lines)));
}
