// One sample at a time. Answers are kept in the browser as they are given, and leave it only as a saved file.
// Each has a key of its own there, so that no tab writes over what another has answered.

const PREFIX = `sebench-audit-${DATA.page}/`;
const UNSURE = "unsure";
const refused = new Map(); // what the browser would not keep

function recall(key) {
  try {
    return refused.get(key) ?? localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, value);
    refused.delete(key);
  } catch {
    refused.set(key, value);
  }
}

/** A tab stays with its listener, across a reload too, even if a new one starts in another tab. */
function beginSitting(known) {
  const id = known ?? Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(16)).join("");
  if (!known) remember("sitting", id);
  history.replaceState(id, "");
  return id;
}

let sitting = beginSitting(history.state ?? recall("sitting"));
let position = Number(recall(`${sitting}/position`));

const keyOf = (item, query) => `${sitting}/${item.token}/${query.id}`;
const answersTo = (item) =>
  item.queries.map((query) => [query.id, recall(keyOf(item, query))]).filter((pair) => pair[1]);
const isAnswered = (item) => answersTo(item).length === item.queries.length;

function go(to) {
  if (to < 0 || to >= DATA.items.length) return;
  remember(`${sitting}/position`, (position = to));
  showItem();
  stage.focus({ preventScroll: true });
  stage.scrollIntoView();
}

function save() {
  const given = DATA.items.map((item) => [item.token, answersTo(item)]).filter(([, own]) => own.length);
  if (!given.length) return warn("There is nothing to save yet: no question has been answered.");
  const answers = Object.fromEntries(given.map(([token, own]) => [token, Object.fromEntries(own)]));
  const listener = nameField.value;
  const file = JSON.stringify({ format: DATA.format, run: DATA.run, sitting, listener, answers }, null, 1);
  const href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  const name = listener.trim().replace(/[^\p{L}\p{N}]+/gu, "-") || sitting.slice(0, 6);
  h("a", { href, download: `answers-${name}.json` }).click();
  const open = DATA.items.filter((item) => !isAnswered(item)).length;
  if (open) warn(`Saved, with ${open} of ${DATA.items.length} not yet fully answered. You can go on, and save again.`);
}

function warn(message) {
  warning.textContent = message;
  warning.hidden = !message;
}

function startOver() {
  if (!confirm("Start again with no answers? Save this listener's first if you need them.")) return;
  sitting = beginSitting();
  go(0);
}

function question(item, query) {
  const answer = (event) => {
    remember(keyOf(item, query), event.target.value);
    showAnswers();
  };
  const choice = (value) =>
    h(
      "label.choice",
      h("input", { type: "radio", name: query.id, value, onchange: answer }),
      value === UNSURE ? "Can't tell" : capital(value),
    );
  return h(
    "fieldset",
    h("legend", query.text),
    query.quote && h("blockquote", { lang: item.language }, query.quote),
    h("div.choices", [...query.choices, UNSURE].map(choice)),
  );
}

function showItem() {
  const item = DATA.items[position];
  const [aspects, others] = [true, false].map((wanted) => item.queries.filter((query) => query.aspect === wanted));
  // A source that only the aspects need comes after the edit's questions, which are to be answered without it.
  const isEarly = (role) => role === "output" || others.some((query) => query.clips.includes(role));
  const roles = Object.keys(item.clips).sort((one, other) => isEarly(other) - isEarly(one));
  const clip = (role) =>
    h(
      `figure.player.${role}`,
      h("figcaption", h("kbd", String(roles.indexOf(role) + 1)), h("b", capital(role))),
      h("audio", { controls: true, src: embeddedAudio(item.clips[role]), "aria-label": role }),
    );
  const last = position === DATA.items.length - 1;
  refill(
    stage,
    h(
      "h2",
      `Sample ${position + 1} of ${DATA.items.length}`,
      h("span.muted", ` · ${item.task} · ${item.language === "zh" ? "Mandarin" : "English"}`),
    ),
    h("div.players", roles.filter(isEarly).map(clip)),
    others.map((query) => question(item, query)),
    aspects.length > 0 &&
      h(
        "div.aspects",
        h("h3", "Is the output otherwise like the source?", h("button", { onclick: allTheSame }, "Yes to the rest")),
        roles.filter((role) => !isEarly(role)).map(clip),
        aspects.map((query) => question(item, query)),
      ),
    h(
      "div.steps",
      h("button", { disabled: !position, onclick: () => go(position - 1) }, "Back"),
      keyHints(["123", "play"], ["ynu", "yes, no, can't tell"], ["r", "yes to the rest"], ["jk", "next, back"]),
      h("button.primary", { onclick: last ? save : () => go(position + 1) }, last ? "Finish and save" : "Next"),
    ),
  );
  showAnswers();
}

function showAnswers() {
  const given = Object.fromEntries(answersTo(DATA.items[position]));
  for (const input of stage.querySelectorAll("input")) input.checked = given[input.name] === input.value;
  nameField.value = recall(`${sitting}/listener`) ?? "";
  const done = DATA.items.map(isAnswered);
  progress.textContent = `${done.filter(Boolean).length} of ${done.length} answered`;
  warn(refused.size ? "This browser is not keeping your answers. Save them before you close the page." : "");
  [...map.children].forEach((dot, number) => {
    dot.classList.toggle("done", done[number]);
    dot.setAttribute("aria-current", number === position);
  });
}

const openQuestions = (selector) =>
  [...stage.querySelectorAll(selector)].filter((one) => !one.querySelector(":checked"));
const choose = (fields, value) => fields?.querySelector(`[value="${value}"]`)?.click();
const allTheSame = () => openQuestions(".aspects fieldset").forEach((fields) => choose(fields, "yes"));

const stage = h("section.card.stage", { tabindex: -1 });
const progress = h("span.muted", { role: "status" });
const warning = h("p.warning", { role: "alert" });
const map = h(
  "div.map",
  DATA.items.map((_, number) => h("button", { onclick: () => go(number) }, String(number + 1))),
);
const nameField = h("input", {
  type: "text",
  maxlength: 80,
  oninput: () => remember(`${sitting}/listener`, nameField.value),
});

document.body.append(
  h("nav", h("div", h("b", "Listening audit"), progress, h("button", { onclick: save }, "Save answers")), warning),
  h(
    "main",
    h(
      "header",
      h(
        "p",
        "Use headphones, and judge only by what you hear. Skip a sample in a language that you do not know. When you have finished, save your answers and send the file back.",
      ),
      h("p.listener", h("label", "Your name ", nameField), h("button.link", { onclick: startOver }, "New listener")),
    ),
    stage,
    map,
  ),
);
showItem();

addEventListener("storage", showAnswers);
addEventListener("beforeunload", (event) => refused.size && event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  const answer = { y: "yes", n: "no", u: UNSURE }[event.key];
  if (answer) choose(openQuestions("fieldset")[0], answer);
  else if (event.key === "r") allTheSame();
  else if (event.key === "j" || event.key === "k") go(position + (event.key === "j" ? 1 : -1));
  else if (/^[1-9]$/.test(event.key)) toggleAudio(stage.querySelectorAll("audio")[event.key - 1]);
});
