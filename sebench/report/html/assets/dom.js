// Strings only ever become text nodes here, so nothing in the data is read as markup.

const DATA = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

/** `h("p.note.small", { title: "…" }, "text", child)`; the attributes may be left out. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const count = (number) => number.toLocaleString("en");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const embeddedAudio = (number) => `data:audio/mpeg;base64,${document.getElementById(`mp3-${number}`).textContent}`;

/** Whether a key press is free to be a shortcut. */
function isShortcut(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input:not([type=radio])"));
}

function toggleAudio(audio) {
  if (!audio) return;
  if (!audio.paused) return audio.pause();
  audio.scrollIntoView({ block: "nearest" });
  audio.currentTime = 0;
  audio.play().catch(() => {}); // a refusal shows as the element's own error
}

/** Each hint is its keys, as one string, and what they do. */
function keyHints(...hints) {
  const hint = ([keys, action]) => h("span", [...keys].map((key) => h("kbd", key)), ` ${action}`);
  return h("p.keys", hints.map(hint));
}

document.addEventListener(
  "play",
  (event) => document.querySelectorAll("audio").forEach((audio) => audio !== event.target && audio.pause()),
  true,
);

// A player's own controls swallow every key, so a click on them must not leave the focus there.
function releaseFocus({ target }) {
  if (target === document.activeElement && target.matches(":hover")) {
    target.closest("[tabindex]").focus({ preventScroll: true });
  }
}
for (const type of ["play", "pause", "seeked", "volumechange"]) document.addEventListener(type, releaseFocus, true);
