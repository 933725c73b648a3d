// Lay out the report.

const list = new SampleList();
const splits = breakdowns();
const notes = h(
  "section.notes",
  h("h2", "How to read these figures"),
  h(
    "ul",
    DATA.notes.map((note) => h("li", note)),
  ),
  DATA.signatures.map(([label, signature]) => h("p.signature", `${label}: `, h("code", signature))),
);
function jump(label, node) {
  const go = () => {
    node.focus({ preventScroll: true });
    node.scrollIntoView();
  };
  return node && h("button.link", { onclick: go }, label);
}
const masthead = h(
  "header",
  { tabindex: -1 },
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
    tiles(),
    chart(),
    DATA.sheets.map(sheet),
    notes,
    splits,
    list.node,
  ),
);
if (Object.keys(list.filters).length) list.node.scrollIntoView();
