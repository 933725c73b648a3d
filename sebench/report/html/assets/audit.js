// One sample at a time. Answers are kept in the browser as they are given, and leave it only as a saved file.

const STORAGE_KEY = `sebench-audit-${DATA.page}`;
const UNSURE = "unsure";

function freshSitting() {
  const sitting = Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(16)).join("");
  return { sitting, listener: "", answers: {}, position: 0 };
}

function recall() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY));
  } catch {
    return null;
  }
}

let state = recall() ?? freshSitting();
let atRisk = false; // there are answers that neither the browser nor a file holds

function change(edit) {
  if (!atRisk) state = { ...(recall() ?? state), position: state.position }; // another tab may have answered more
  edit(state);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(state));
    atRisk = false;
  } catch {
    atRisk = true;
  }
  showProgress();
}

const isAnswered = (item) => item.queries.every((query) => state.answers[item.token]?.[query.id]);

function go(position) {
  if (position < 0 || position >= DATA.items.length) return;
  change((own) => (own.position = position));
  showItem();
  stage.focus({ preventScroll: true });
  stage.scrollIntoView({ block: "nearest" });
}

function save() {
  change(() => {});
  const { sitting, listener, answers } = state;
  const file = JSON.stringify({ format: DATA.format, run: DATA.run, sitting, listener, answers }, null, 1);
  const href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  const name = listener.trim().replace(/[^\p{L}\p{N}]+/gu, "-") || sitting.slice(0, 6);
  h("a", { href, download: `answers-${name}.json` }).click();
}

function startOver() {
  if (!confirm("Clear this listener's answers from the browser? Save them first if you need them.")) return;
  change((own) => Object.assign(own, freshSitting()));
  nameField.value = "";
  showItem();
}

function question(item, query) {
  const choice = (value) =>
    h(
      "label.choice",
      h("input", {
        type: "radio",
        name: query.id,
        value,
        checked: state.answers[item.token]?.[query.id] === value,
        onchange: () => change((own) => ((own.answers[item.token] ??= {})[query.id] = value)),
      }),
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
  const item = DATA.items[state.position];
  const clip = ([role, number], index) =>
    h(
      `figure.player.${role}`,
      h("figcaption", h("kbd", String(index + 1)), h("b", capital(role))),
      h("audio", { controls: true, src: embeddedAudio(number), "aria-label": role }),
    );
  const last = state.position === DATA.items.length - 1;
  refill(
    stage,
    h(
      "h2",
      `Sample ${state.position + 1} of ${DATA.items.length}`,
      h("span.muted", ` · ${item.task} · ${item.language === "zh" ? "Mandarin" : "English"}`),
    ),
    h("div.players", Object.entries(item.clips).map(clip)),
    item.queries.map((query) => question(item, query)),
    h(
      "div.steps",
      h("button", { disabled: !state.position, onclick: () => go(state.position - 1) }, "Back"),
      keyHints([["1", "2", "3"], "play"], [["y", "n", "u"], "yes, no, can't tell"], [["j", "k"], "next, back"]),
      h("button.primary", { onclick: last ? save : () => go(state.position + 1) }, last ? "Finish and save" : "Next"),
    ),
  );
}

function showProgress() {
  const done = DATA.items.filter(isAnswered).length;
  progress.textContent = `${done} of ${DATA.items.length} answered`;
  warning.hidden = !atRisk;
  DATA.items.forEach((item, position) => {
    const dot = map.children[position];
    dot.classList.toggle("done", isAnswered(item));
    dot.setAttribute("aria-current", position === state.position);
  });
}

/** A letter answers the first open question that offers it. */
function answerByKey(value) {
  const open = [...stage.querySelectorAll("fieldset")].filter((fields) => !fields.querySelector(":checked"));
  open[0]?.querySelector(`[value="${value}"]`)?.click();
}

const stage = h("section.card.stage", { tabindex: -1 });
const progress = h("span.muted", { role: "status" });
const warning = h(
  "p.warning",
  { role: "alert" },
  "This browser is not keeping your answers. Save them before you close the page.",
);
const map = h(
  "div.map",
  DATA.items.map((_, position) => h("button", { onclick: () => go(position) }, String(position + 1))),
);
const nameField = h("input", {
  type: "text",
  value: state.listener,
  maxlength: 80,
  oninput: () => change((own) => (own.listener = nameField.value)),
});

document.body.append(
  h("nav", h("div", h("b", "Listening audit"), progress, h("button", { onclick: save }, "Save answers"))),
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
    warning,
    stage,
    map,
  ),
);
showItem();
showProgress();

addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  const answer = { y: "yes", n: "no", u: UNSURE }[event.key];
  if (answer) answerByKey(answer);
  else if (event.key === "j" || event.key === "k") go(state.position + (event.key === "j" ? 1 : -1));
  else if (/^[1-9]$/.test(event.key)) toggleAudio(stage.querySelectorAll("audio")[event.key - 1]);
});
