// Shows one project at a time, filters all of them, and pages long lists. Without it, everything is shown.
"use strict";

const root = document.documentElement;
const ROWS_AT_ONCE = 100;
const TYPING_PAUSE_MS = 120;
root.classList.add("scripted");

// Full-width and half-width forms match each other, and so do katakana and hiragana.
const fold = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u30a1-\u30f6]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));
const number = (count) => count.toLocaleString("en");

class List {
  constructor(section) {
    this.section = section;
    this.rows = [...section.querySelector(".rows").children];
    this.button = section.querySelector(".more");
    this.button.addEventListener("click", () => {
      const next = this.matching[this.limit];
      this.show(this.limit + ROWS_AT_ONCE);
      // The keyboard goes on where the new rows begin.
      const target = next.querySelector("summary") ?? Object.assign(next, { tabIndex: -1 });
      target.focus();
    });
  }

  // Returns the number of rows that hold every word.
  filter(words) {
    this.matching = this.rows;
    if (words.length) {
      this.texts ??= this.rows.map((row) => (row.firstElementChild.matches(".copy") ? "" : fold(row.textContent)));
      this.matching = this.rows.filter((_, index) => words.every((word) => this.texts[index].includes(word)));
    }
    const count = this.matching.length;
    this.section.hidden = !count;
    this.section.querySelector(".count").textContent =
      number(count) + (words.length ? ` of ${number(this.rows.length)}` : "");
    this.show(Number(this.section.dataset.first));
    return count;
  }

  show(limit) {
    const shown = new Set(this.matching.slice(0, limit));
    for (const row of this.rows) {
      if (row.hidden === shown.has(row)) row.hidden = !row.hidden;
    }
    const left = this.matching.length - shown.size;
    this.limit = limit;
    this.button.hidden = !left;
    this.button.textContent =
      left > ROWS_AT_ONCE ? `Show ${ROWS_AT_ONCE} more of ${number(left)}` : `Show ${left} more`;
  }
}

function setUpViews() {
  const box = document.getElementById("filter");
  const main = document.getElementById("main");
  const links = [...document.querySelectorAll("nav a")];
  const views = [...document.querySelectorAll(".view")].map((element) => ({
    element,
    lists: [...element.querySelectorAll(".list")].map((section) => new List(section)),
  }));
  let current = views[0];
  let timer;

  function update() {
    clearTimeout(timer);
    const words = fold(box.value).split(/\s+/).filter(Boolean);
    const isFiltering = words.length > 0;
    let total = 0;
    views.forEach((view, index) => {
      const count = view.lists.reduce((sum, list) => sum + list.filter(words), 0);
      total += count;
      view.element.classList.toggle("shown", isFiltering ? count > 0 : view === current);
      links[index].ariaCurrent = !isFiltering && view === current ? "page" : null;
    });
    root.classList.toggle("filtering", isFiltering);
    const found = total === 1 ? "1 match" : `${total ? number(total) : "No"} matches`;
    document.getElementById("matches").textContent = isFiltering ? `${found} in all projects` : "";
  }

  function go(hash) {
    current = views.find((view) => `#${view.element.id}` === hash) ?? (hash ? current : views[0]);
    box.value = "";
    links[views.indexOf(current)].scrollIntoView({ block: "nearest", inline: "center" });
    refilter();
  }

  function refilter() {
    update();
    scrollTo(0, 0);
  }

  addEventListener("popstate", () => go(location.hash));
  addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (!link.matches(".skip")) {
      if (link.hash !== location.hash) history.pushState(null, "", link.hash);
      go(link.hash);
    }
    main.focus({ preventScroll: true });
  });
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refilter, TYPING_PAUSE_MS);
  });
  addEventListener("keydown", (event) => {
    // Escape also cancels a conversion in a Japanese input method.
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
      box.select();
    } else if (event.key === "Escape" && box.value) {
      box.value = "";
      refilter();
    }
  });
  go(location.hash);
}

function setUpTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const tell = () => button.setAttribute("aria-pressed", isDark());
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    tell();
  });
  system.addEventListener("change", tell);
  tell();
}

addEventListener("DOMContentLoaded", () => {
  setUpViews();
  setUpTheme();
});
