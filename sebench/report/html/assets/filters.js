// Which samples a set of filters selects, and the controls that set them.

const SEVERAL = DATA.names.length > 1;
const hasPassedJoint = (one) => one.cause === "pass" || one.cause === "imprecise";
const tagged = (labels, test) =>
  Object.fromEntries(Object.entries(labels).map(([tag, label]) => [tag, [capital(label), (one) => test(one, tag)]]));

/** Each has a label, and a test of one run's result on a sample. */
const OUTCOMES = {
  flip: ["Won or lost on the joint", (one) => one.flips?.includes("won") || one.flips?.includes("lost")],
  ...tagged(DATA.labels.flips, (one, tag) => one.flips?.includes(tag)),
  fail: ["Not passed", (one) => one.cause !== "pass"],
  joint: ["Edit made and words kept", hasPassedJoint],
  made: ["Edit made, but not the joint", (one) => one.target && !hasPassedJoint(one)],
  ...tagged(DATA.labels.causes, (one, cause) => one.cause === cause),
  ...tagged(DATA.labels.aspects, (one, aspect) => one.kept?.[aspect] === false),
  absent: ["No usable output", (one) => one.cause === "missing" || one.cause === "unreadable"],
  differ: ["The two rule sets differ", (one) => one.disagreement],
};

function searchText(sample) {
  const results = sample.outcomes.map((outcome) => [
    outcome.reason,
    outcome.diff.map((piece) => piece[2]).join(sample.fields.language === "en" ? " " : ""),
    outcome.as_heard,
    outcome.rationales,
    Object.values(outcome.kept_reasons ?? {}),
  ]);
  const own = [sample.id, sample.task, sample.instruction, sample.transcript, sample.expected];
  return [own, Object.values(sample.fields), results].flat(Infinity).join("\n").toLowerCase();
}

function matching({ q = "", task, language, outcome, run, field, value, audio }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = Object.hasOwn(OUTCOMES, outcome) ? OUTCOMES[outcome][1] : () => true;
  return DATA.samples.filter(
    (sample) =>
      (!task || sample.task === task) &&
      (!language || sample.fields.language === language) &&
      (!field || sample.fields[field] === value) &&
      (!audio || sample.embedded) &&
      (sample.outcomes[run] ? fits(sample.outcomes[run]) : sample.outcomes.some(fits)) &&
      words.every((word) => (sample.searchText ??= searchText(sample)).includes(word)),
  );
}

/** The filter for a field's value. The language has a control of its own, which must show it. */
const byField = (field, value) => (field === "language" ? { language: value } : { field, value });

function filterControls(change) {
  const select = (name, label, options) =>
    options.length > 1 &&
    h(
      "select",
      { name, "aria-label": label },
      [["", label], ...options].map(([value, text]) => h("option", { value }, text)),
    );
  const tasks = DATA.tasks.map(({ task }) => [task, capital(task)]);
  const languages = Object.entries({ en: "English", zh: "Mandarin" });
  const outcomes = Object.entries(OUTCOMES).map(([outcome, [label]]) => [outcome, label]);
  const occurring = (name, options) => options.filter(([value]) => matching({ [name]: value }).length);
  const runs = DATA.names.map((name, run) => [run, `In ${name}`]);
  const someLinked = DATA.samples.some((sample) => sample.embedded) && DATA.clips.some((clip) => clip.link);
  return h(
    "form.filters",
    { role: "search", oninput: change },
    h("input", { type: "search", name: "q", placeholder: "Search ids, words and reasons", "aria-label": "Search" }),
    select("task", "All tasks", tasks),
    select("language", "Both languages", occurring("language", languages)),
    select("outcome", "Any outcome", occurring("outcome", outcomes)),
    select("run", "In any system", runs),
    someLinked && h("label", h("input", { type: "checkbox", name: "audio" }), " Audio in page"),
  );
}
