// Shows one view at a time. The address holds the view, the filter and the note that was opened last:
//   #project-1a2b3c4d    #note-1a2b3c4d5e    #overview?q=why+nats&note=note-1a2b3c4d5e
// The history entry also holds the other open notes, the length of each list and the scroll position.

const TYPING_PAUSE_MS = 120;
const SCROLL_PAUSE_MS = 200;
const IME_KEY_CODE = 229;

class Navigation {
  box = document.getElementById("filter");
  main = document.getElementById("main");
  status = document.getElementById("status");
  query = "";
  note = "";

  constructor() {
    this.views = [...document.querySelectorAll("nav a")].map((link) => {
      const element = document.getElementById(link.hash.slice(1));
      const lists = [...element.querySelectorAll(".list")].map((section) => new List(section));
      return { link, element, lists, name: element.querySelector("h2").textContent };
    });
    const element = document.getElementById("results");
    this.results = new Results(element.querySelector(".list"));
    this.resultsView = { element, lists: [this.results] };
    this.filter = new Filter(this.views);
    this.title = document.title;
  }

  get shown() {
    return this.query ? this.resultsView : this.view;
  }

  viewOf(id) {
    const element = document.getElementById(id)?.closest(".view");
    return this.views.find((view) => view.element === element);
  }

  rowOf(note) {
    if (!note) return null;
    return this.shown.element.querySelector(`.row:is(#${CSS.escape(note)}, [data-note="${CSS.escape(note)}"])`);
  }

  get address() {
    if (!this.query && this.note && this.viewOf(this.note) === this.view) return `#${this.note}`;
    const fields = Object.entries({ q: this.query, note: this.note }).filter(([, value]) => value);
    return `#${this.view.element.id}${fields.length ? `?${new URLSearchParams(fields)}` : ""}`;
  }

  // Brings the current history entry up to date.
  save() {
    clearTimeout(this.scrollTimer);
    const open = [...this.shown.element.querySelectorAll(".row[open]")].map(noteOf);
    const limits = this.shown.lists.map((list) => list.limit);
    history.replaceState({ open, limits, scroll: scrollY, theme: root.dataset.theme }, "", this.address);
    this.setTitle();
  }

  // Names the tab, a bookmark and the history entry.
  setTitle() {
    const title = this.rowOf(this.note)?.querySelector(".title").textContent ?? (this.query || this.view.name);
    document.title = `${title} · ${this.title}`;
  }

  // Call it before a change that Back should take back.
  beginEntry() {
    this.save();
    history.pushState(null, "", this.address);
  }

  load(hash, state = {}) {
    clearTimeout(this.typingTimer);
    const [place, ...rest] = hash.slice(1).split("?");
    const fields = new URLSearchParams(rest.join("?"));
    this.view = this.viewOf(place) ?? this.views[0];
    this.note = place.startsWith("note-") ? place : (fields.get("note") ?? "");
    this.box.value = this.query = fields.get("q")?.trim() ?? "";
    this.draw(state);
    const row = this.rowOf(this.note);
    if (row) focusOn(row, { preventScroll: true });
    else if (this.note) this.status.textContent = "That note is not in this report. It may have been removed.";
    if (row && state.scroll === undefined) row.scrollIntoView();
    else scrollTo(0, state.scroll ?? 0);
    this.setTitle();
  }

  draw({ open = [], limits = [] } = {}) {
    const found = this.query ? this.filter.find(this.query) : { entries: [] };
    this.results.replace(found);
    this.status.textContent = this.query ? describe(found) : "";
    if (this.query) {
      limits = [Math.max(limits[0] ?? FIRST_RESULTS, this.results.reach(this.note))];
      this.results.show(limits[0]);
    }
    for (const row of this.shown.element.querySelectorAll(".row[open]")) row.open = false;
    for (const note of [...open, this.note]) this.rowOf(note)?.setAttribute("open", "");
    this.shown.lists.forEach((list, index) => list.show(limits[index]));
    for (const view of [...this.views, this.resultsView]) {
      view.element.classList.toggle("shown", view === this.shown);
      if (view.link) view.link.ariaCurrent = view === this.shown ? "page" : null;
    }
    this.shown.link?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  follow(hash) {
    if (hash !== location.hash) this.beginEntry();
    this.main.focus({ preventScroll: true });
    this.load(hash);
  }

  applyFilter() {
    clearTimeout(this.typingTimer);
    const query = this.box.value.trim();
    if (query === this.query) return;
    if (!this.query || !query || this.note) this.beginEntry();
    this.query = query;
    this.note = "";
    this.draw();
    scrollTo(0, 0);
    this.save();
  }

  setOpen(row, isOpen) {
    if (isOpen) {
      this.beginEntry();
      this.note = noteOf(row);
    }
    row.open = isOpen;
    if (!isOpen && this.note === noteOf(row)) {
      const other = this.shown.element.querySelector(".row[open]");
      this.note = other ? noteOf(other) : "";
    }
    this.save();
  }

  goToFirstResult() {
    this.applyFilter();
    const [item] = this.results.items;
    if (!item) return;
    if (item.firstElementChild.matches(".row:not([open])")) this.setOpen(item.firstElementChild, true);
    focusOn(item);
  }

  onClick(event) {
    const link = event.target.closest("a[href^='#']");
    const summary = event.target.closest(".row > summary");
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      if (link.matches(".skip")) this.main.focus({ preventScroll: true });
      else this.follow(link.hash);
    } else if (summary) {
      event.preventDefault();
      this.setOpen(summary.parentElement, !summary.parentElement.open);
    } else if (event.target.matches(".more")) {
      this.save();
    }
  }

  onKey(event) {
    // Enter and Escape also end a conversion in a Japanese input method.
    if (event.isComposing || event.keyCode === IME_KEY_CODE || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "/" && event.target !== this.box) {
      event.preventDefault();
      this.box.focus();
      this.box.select();
    } else if (event.key === "Enter" && event.target === this.box) {
      event.preventDefault(); // or the same key press would close the note again
      this.goToFirstResult();
    } else if (event.key === "Escape" && this.box.value) {
      if (event.target !== this.box) this.main.focus({ preventScroll: true });
      this.box.value = "";
      this.applyFilter();
    }
  }

  start() {
    history.scrollRestoration = "manual";
    addEventListener("popstate", (event) => this.load(location.hash, event.state ?? {}));
    addEventListener("click", (event) => this.onClick(event));
    addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("scroll", () => {
      clearTimeout(this.scrollTimer);
      this.scrollTimer = setTimeout(() => this.save(), SCROLL_PAUSE_MS);
    });
    this.box.addEventListener("input", () => {
      clearTimeout(this.typingTimer);
      this.typingTimer = setTimeout(() => this.applyFilter(), TYPING_PAUSE_MS);
    });
    this.main.addEventListener("toggle", ({ target }) => target.matches(".row[open]") && addButtons(target), true);
    this.load(location.hash, history.state ?? {});
  }
}

function describe({ entries, hasEveryWord }) {
  if (!entries.length) return "No matches in all projects";
  const matches = entries.length === 1 ? "1 match" : `${number(entries.length)} matches`;
  return hasEveryWord ? `${matches} in all projects` : `No note has every word. ${matches} for some of them`;
}

addEventListener("DOMContentLoaded", () => {
  new Navigation().start();
  setUpTheme();
});
