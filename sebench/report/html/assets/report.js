// Lay out the report.

const list = new SampleList();
const show = (filters) => list.show(filters);
const splits = breakdowns(show);
const notes = h(
  "section.notes",
  h("h2", "How to read these figures"),
  h(
    "ul",
    DATA.notes.filter(Boolean).map((note) => h("li", note)),
  ),
  DATA.signatures.map(([label, signature]) => h("p.signature", `${label}: `, h("code", signature))),
);
const jump = (label, node) => node && h("button.link", { onclick: () => node.scrollIntoView() }, label);
const masthead = h(
  "header",
  h("h1", DATA.title),
  h("p.muted", `${DATA.scope} · success under ${DATA.labels.rules[DATA.rules]}`),
);

document.body.append(
  h(
    "nav",
    h("div", h("b", "sebench"), jump("Overview", masthead), jump("Breakdowns", splits), jump("Samples", list.node)),
  ),
  h(
    "main",
    masthead,
    DATA.findings.map((finding) => h("p.finding", finding)),
    tiles(show),
    chart(show),
    DATA.sheets.map(sheet),
    notes,
    splits,
    list.node,
  ),
);
if (Object.keys(list.filters).length) list.node.scrollIntoView();
