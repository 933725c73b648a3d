// The sample list. Its filters live in the address, so that a view survives a reload and can be passed on.

const PAGE_SIZE = 40;

const OUTCOME_FILTERS = {
  ...(DATA.names.length > 1 && {
    flip: ["Flipped either way", (sample) => sample.flips],
    won: [`Won: ${DATA.names[0]} fails, another passes`, (sample) => sample.flips?.includes("won")],
    lost: [`Lost: ${DATA.names[0]} passes, another fails`, (sample) => sample.flips?.includes("lost")],
  }),
  fail: ["Not passed", (_, outcomes) => outcomes.some((outcome) => outcome.cause !== "pass")],
  ...Object.fromEntries(
    Object.entries(DATA.labels.causes).map(([cause, label]) => [
      cause,
      [capital(label), (_, outcomes) => outcomes.some((outcome) => outcome.cause === cause)],
    ]),
  ),
  differ: ["The two rule sets differ", (_, outcomes) => outcomes.some((outcome) => outcome.disagreement)],
};

function searchText(sample) {
  const results = sample.outcomes.flatMap((outcome) => [
    outcome.reason,
    outcome.diff.map((piece) => piece[2]).join(sample.fields.language === "en" ? " " : ""),
    ...(outcome.rationales ?? []),
  ]);
  const texts = [
    sample.id,
    sample.task,
    sample.instruction,
    sample.expected,
    ...Object.values(sample.fields),
    ...results,
  ];
  return (sample.searchText ??= texts.join("\n").toLowerCase());
}

function matching({ q = "", task, language, outcome, run, field, value, audio }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = Object.hasOwn(OUTCOME_FILTERS, outcome) ? OUTCOME_FILTERS[outcome][1] : () => true;
  return DATA.samples.filter(
    (sample) =>
      (!task || sample.task === task) &&
      (!language || sample.fields.language === language) &&
      (!field || sample.fields[field] === value) &&
      (!audio || sample.embedded) &&
      fits(sample, sample.outcomes[run] ? [sample.outcomes[run]] : sample.outcomes) &&
      words.every((word) => (sample.searchText ?? searchText(sample)).includes(word)),
  );
}

function sampleRow(sample) {
  const shown = sample.outcomes.findLast((outcome) => outcome.cause !== "pass") ?? sample.outcomes.at(-1);
  const summary = h(
    "summary",
    h(
      "span.badges",
      sample.outcomes.map((outcome, run) => causeBadge(outcome.cause, DATA.names[run])),
    ),
    h("span.where", sample.task, h("span.muted", ` ${sample.fields.language}`)),
    h("span.what", { lang: sample.fields.language }, sample.instruction || sample.id),
    h("span.why", shown.reason),
  );
  const row = h("details.sample", { "data-id": sample.id }, summary);
  // A browser allows only so many players, so a closed row keeps none.
  row.addEventListener("toggle", () => {
    for (const audio of row.querySelectorAll("audio")) audio.pause();
    row.querySelector(".detail")?.remove();
    if (row.open) row.append(sampleDetail(sample));
  });
  return row;
}

function filterControls(change) {
  const select = (name, label, options) =>
    options.length > 1 &&
    h(
      "select",
      { name, "aria-label": label },
      [["", label], ...options].map(([value, text]) => h("option", { value }, text)),
    );
  const languages = [
    ["en", "English"],
    ["zh", "Mandarin"],
  ].filter(([language]) => matching({ language }).length);
  const outcomes = Object.entries(OUTCOME_FILTERS).filter(([outcome]) => matching({ outcome }).length);
  const someLinked = DATA.samples.some((sample) => sample.embedded) && DATA.clips.some((clip) => clip.link);
  return h(
    "form.filters",
    { role: "search", oninput: change },
    h("input", { type: "search", name: "q", placeholder: "Search ids, words and reasons", "aria-label": "Search" }),
    select(
      "task",
      "All tasks",
      DATA.tasks.map((row) => [row.task, capital(row.task)]),
    ),
    select("language", "Both languages", languages),
    select(
      "outcome",
      "Any outcome",
      outcomes.map(([name, [label]]) => [name, label]),
    ),
    select(
      "run",
      "In any system",
      DATA.names.map((name, run) => [run, `In ${name}`]),
    ),
    someLinked && h("label", h("input", { type: "checkbox", name: "audio" }), " Audio in page"),
  );
}

class SampleList {
  constructor() {
    this.form = filterControls(({ target }) => {
      this.apply({ ...this.filters, [target.name]: target.type === "checkbox" ? target.checked && "1" : target.value });
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.rows.querySelector("summary")?.focus();
    });
    this.status = h("p.status", { role: "status" });
    this.rows = h("div.rows");
    this.more = h("button.more", { onclick: () => this.extend() });
    const hints = keyHints([["j", "k"], "next, previous"], [["1", "2", "3"], "play"], [["/"], "search"]);
    this.node = h(
      "section",
      { id: "samples" },
      h("div.heading", h("h2", "Samples"), hints),
      h("p.muted", DATA.audioNotes.join(" ")),
      this.form,
      this.status,
      DATA.names.length > 1 &&
        h(
          "p.badges.columns",
          DATA.names.map((name, run) => h(`span.key.${toneOf(run)}`, { title: name }, name)),
        ),
      this.rows,
      this.more,
    );
    const fromAddress = () => this.apply(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    fromAddress();
    addEventListener("hashchange", fromAddress);
    document.addEventListener("keydown", (event) => isShortcut(event) && this.press(event));
  }

  /** Filter from elsewhere in the page. */
  show(filters) {
    this.apply(filters);
    this.node.scrollIntoView();
    this.rows.querySelector("summary")?.focus({ preventScroll: true });
  }

  apply(filters) {
    const entries = Object.entries(filters).filter(([, value]) => value || value === 0);
    this.filters = Object.fromEntries(entries);
    try {
      history.replaceState(null, "", `#${new URLSearchParams(entries)}`);
    } catch {
      // A notebook's frame has no address to keep them in.
    }
    for (const control of this.form.elements) {
      if (control.type === "checkbox") control.checked = control.name in this.filters;
      else control.value = this.filters[control.name] ?? "";
    }
    this.found = matching(this.filters);
    const { field, value } = this.filters;
    refill(
      this.status,
      entries.length ? `${count(this.found.length)} of ${DATA.scope}` : `${DATA.scope}, failures first`,
      field && ` · ${DATA.labels.fields[field]}: ${value}`,
      entries.length > 0 && h("button.link", { onclick: () => this.apply({}) }, "Clear filters"),
    );
    refill(this.rows);
    this.extend();
    if (this.found.length) this.rows.firstChild.open = true;
  }

  extend() {
    const shown = this.rows.childElementCount;
    this.rows.append(...this.found.slice(shown, shown + PAGE_SIZE).map(sampleRow));
    const left = this.found.length - this.rows.childElementCount;
    this.more.hidden = !left;
    this.more.textContent = `Show ${Math.min(left, PAGE_SIZE)} more of ${count(left)}`;
  }

  press(event) {
    const current = document.activeElement.closest(".sample") ?? this.rows.querySelector(".sample[open]");
    if (event.key === "/") {
      event.preventDefault();
      this.form.elements.q.focus();
    } else if (event.key === "j" || event.key === "k") {
      if (current === this.rows.lastChild) this.extend();
      const next = current ? current[event.key === "j" ? "nextSibling" : "previousSibling"] : this.rows.firstChild;
      if (!next) return;
      if (current) current.open = false;
      next.open = true;
      next.firstChild.focus({ preventScroll: true });
      setTimeout(() => next.scrollIntoView()); // once it has its detail, and so its height
    } else if (/^[1-9]$/.test(event.key)) {
      toggleAudio(current?.querySelectorAll(".player")[event.key - 1]?.querySelector("audio"));
    }
  }
}
