// The sample list. Its filters live in the address, so that a view survives a reload, can be passed on, and
// is what Back returns to.

const PAGE_SIZE = 40;

function sampleRow(sample) {
  const shown = sample.outcomes.findLast((outcome) => outcome.cause !== "pass") ?? sample.outcomes.at(-1);
  const sideEffects = changedAspects(shown).map((aspect) => shown.kept_reasons[aspect]);
  const summary = h(
    "summary",
    h(
      "span.badges",
      sample.outcomes.map((outcome, run) => causeBadge(outcome, DATA.names[run])),
    ),
    h("span.where", sample.task, h("span.muted", ` ${sample.fields.language}`)),
    h("span.what", { lang: sample.fields.language }, sample.instruction || sample.id),
    h("span.why", shown.cause === "imprecise" ? sideEffects.join(" ") : shown.reason),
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

class SampleList {
  constructor() {
    this.form = filterControls(({ target }) => this.change(target));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.rows.querySelector("summary")?.focus();
    });
    const choose = ({ target }) => (this.current = target.closest(".sample") ?? this.current); // for the keys
    this.status = h("p.status", { role: "status" });
    this.rows = h("div.rows", { onfocusin: choose, onclick: choose });
    this.more = h("button.more", { onclick: () => this.extend() });
    const hints = keyHints(["jk", "next, previous"], ["123", "play"], ["/", "search"]);
    this.node = h(
      "section",
      { id: "samples", tabindex: -1 },
      h("div.heading", h("h2", "Samples"), hints),
      h("p.muted", DATA.audioNotes.join(" ")),
      this.form,
      this.status,
      SEVERAL &&
        h(
          "p.badges.columns",
          DATA.names.map((name, run) => h(`span.key.${toneOf(run)}`, { title: name }, name)),
        ),
      this.rows,
      this.more,
    );
    const fromAddress = () => this.apply(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    fromAddress();
    addEventListener("popstate", fromAddress);
    document.addEventListener("keydown", (event) => isShortcut(event) && this.press(event));
  }

  /** Filter from elsewhere in the page. */
  show(filters) {
    this.visit(filters);
    this.node.scrollIntoView();
    (this.rows.querySelector("summary") ?? this.node).focus({ preventScroll: true });
  }

  change({ name, type, checked, value }) {
    const dropped = name === "task" && { field: "", value: "" }; // a breakdown's value belongs to its task
    const isTyping = name === "q" && "q" in this.filters;
    this.visit({ ...this.filters, ...dropped, [name]: type === "checkbox" ? checked && "1" : value }, isTyping);
  }

  visit(filters, replaces = false) {
    const address = new URLSearchParams(Object.entries(filters).filter(([, value]) => value || value === 0));
    try {
      const isNew = !replaces && String(address) !== location.hash.slice(1);
      history[isNew ? "pushState" : "replaceState"](null, "", `#${address}`);
    } catch {
      // A notebook's frame has no address to keep them in.
    }
    this.apply(Object.fromEntries(address));
  }

  apply(filters) {
    this.filters = filters;
    for (const control of this.form.elements) {
      if (control.type === "checkbox") control.checked = control.name in this.filters;
      else control.value = this.filters[control.name] ?? "";
    }
    this.found = matching(this.filters);
    const { field, value, ...others } = filters;
    const clear = (label, rest) => h("button.link", { onclick: () => this.show(rest) }, label);
    const filtered = Object.keys(filters).length > 0;
    refill(
      this.status,
      filtered ? `${count(this.found.length)} of ${DATA.scope}` : `${DATA.scope}, failures first`,
      field && clear(`${DATA.labels.fields[field] ?? field}: ${value} ✕`, others),
      filtered && clear("Clear filters", {}),
    );
    refill(this.rows);
    this.extend();
    this.current = this.rows.firstChild;
    if (this.current) this.current.open = true;
  }

  extend() {
    const shown = this.rows.childElementCount;
    this.rows.append(...this.found.slice(shown, shown + PAGE_SIZE).map(sampleRow));
    const left = this.found.length - this.rows.childElementCount;
    this.more.hidden = !left;
    this.more.textContent = `Show ${Math.min(left, PAGE_SIZE)} more of ${count(left)}`;
  }

  press(event) {
    const { current } = this;
    if (event.key === "/") {
      event.preventDefault();
      this.form.elements.q.focus();
    } else if (event.key === "j" || event.key === "k") {
      if (current === this.rows.lastChild) this.extend();
      const next = current?.[event.key === "j" ? "nextSibling" : "previousSibling"];
      if (!next) return;
      current.open = false;
      this.current = next;
      next.open = true;
      next.firstChild.focus({ preventScroll: true });
      setTimeout(() => next.scrollIntoView()); // once it has its detail, and so its height
    } else if (/^[1-9]$/.test(event.key)) {
      toggleAudio(current?.querySelectorAll(".player")[event.key - 1]?.querySelector("audio"));
    }
  }
}
