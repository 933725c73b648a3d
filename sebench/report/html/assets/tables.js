// The report's tables, and the breakdowns.

function scrolling(label, table) {
  return h("div.scroll", { tabindex: 0, role: "region", "aria-label": label }, table);
}

function sheet({ table: { title, columns, rows, text_columns: textColumns }, open, links }) {
  const kind = (column) => (column < textColumns ? "text" : "number");
  const cell = (text, row, column) => {
    const filters = links[row][column];
    const isCount = filters && text !== "0" && text === count(matching(filters).length);
    return h(`td.${kind(column)}`, isCount ? opening("button.link", filters, {}, text) : text);
  };
  const line = (row, number) =>
    h(
      ["tr", ...["indented", "strong", "ruled"].filter((style) => row[style])].join("."),
      row.cells.map((text, column) => cell(text, number, column)),
    );
  const head = h(
    "tr",
    columns.map((column, index) => h(`th.${kind(index)}`, { scope: "col" }, column)),
  );
  return h(
    "details.card.sheet",
    { open },
    h("summary", title),
    scrolling(title, h("table.figures", h("thead", head), h("tbody", rows.map(line)))),
  );
}

function breakdowns() {
  const fields = Object.keys(DATA.breakdowns);
  if (!fields.length) return null;
  const body = h("div");
  const choose = (field) => {
    for (const button of choices.children) button.setAttribute("aria-pressed", button.value === field);
    refill(body, scrolling(DATA.labels.fields[field], breakdownTable(field)));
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
  return h("section.card", { id: "breakdowns", tabindex: -1 }, h("h2", "Breakdowns"), choices, body, legend);
}

function breakdownTable(field) {
  const withPrecise = DATA.rules === "corrected";
  const stack = (filters, run) => {
    const causes = matching(filters).map((sample) => sample.outcomes[run].cause);
    return Object.entries(DATA.labels.causes).map(([outcome, label]) => {
      const found = causes.filter((cause) => cause === outcome).length;
      const attributes = { style: `flex:${found}`, title: `${label}: ${count(found)}` };
      return found > 0 && opening(`i.${outcome}`, { ...filters, outcome, run: SEVERAL && run }, attributes);
    });
  };
  const lines = ({ task, value, samples, runs }, index, rows) =>
    runs.map((own, run) => {
      const opensTask = !run && rows[index - 1]?.task !== task;
      const filters = { task, ...byField(field, value) };
      return h(
        opensTask ? "tr.ruled" : "tr",
        h("td.text", opensTask && capital(task)),
        h("td.text", !run && opening("button.link", filters, {}, value)),
        h("td.number", !run && opening("button.link", filters, {}, count(samples))),
        SEVERAL && h("td.text", h(`span.key.${toneOf(run)}`, DATA.names[run])),
        [own.target, own.preservation].map((figure) => h("td.number", figure.text)),
        h("td.number", h("b", own.joint.text)),
        h("td.number.muted", own.joint.interval_text),
        withPrecise && h("td.number", { title: own.precise.interval_text }, h("b", own.precise.text)),
        h("td.outcomes-cell", h("span.stack", stack(filters, run))),
        h("td.number.muted", own.other_joint.text),
      );
    });
  const headings = [
    ["Task", DATA.labels.fields[field]].map((text) => h("th.text", text)),
    h("th.number", "n"),
    SEVERAL && h("th.text", "System"),
    ["Target", "Preservation", "Joint", "95% CI"].map((text) => h("th.number", text)),
    withPrecise && h("th.number", "Precise"),
    h("th.text", "Outcomes"),
    h("th.number", `Joint under\n${DATA.labels.rules[DATA.otherRules].replace(", ", ",\n")}`),
  ];
  return h("table.figures", h("thead", h("tr", headings)), h("tbody", DATA.breakdowns[field].map(lines)));
}
