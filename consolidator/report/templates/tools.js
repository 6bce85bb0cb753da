// The theme, and the buttons of an open note.

const root = document.documentElement;
const THEME_KEY = "consolidator-report-theme";
const COPIED_FOR_MS = 2000;

// A browser may refuse storage to a local file. The history then remembers the theme for this tab.
function savedTheme() {
  try {
    return localStorage.getItem(THEME_KEY);
  } catch {
    return history.state?.theme;
  }
}

function saveTheme(theme) {
  try {
    localStorage.setItem(THEME_KEY, theme);
  } catch {
    history.replaceState({ ...history.state, theme }, "");
  }
}

function setUpTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const tell = () => button.setAttribute("aria-pressed", isDark());
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    saveTheme(root.dataset.theme);
    tell();
  });
  system.addEventListener("change", tell);
  tell();
}

function copyButton(label, text, name = label) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  button.ariaLabel = name;
  button.ariaLive = "polite";
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      prompt("The browser did not allow copying. Copy it from here:", text);
      return;
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), COPIED_FOR_MS);
  });
  return button;
}

// Moves the whole list up to the words that stand for it, such as "3 more prompts", and lets them open it.
function makeCutOpen(cut, list) {
  cut.closest("li, p").insertAdjacentElement(cut.closest("li") ? "beforeend" : "afterend", list);
  Object.assign(cut, { role: "button", tabIndex: 0, ariaExpanded: list.open });
  list.classList.add("in-place");
  list.addEventListener("toggle", () => (cut.ariaExpanded = list.open));
  cut.addEventListener("click", () => (list.open = !list.open));
  cut.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    cut.click();
  });
}

// Done when a row opens, which keeps the file small.
function addButtons(row) {
  if (row.querySelector("button")) return;
  for (const list of row.querySelectorAll(".whole")) {
    const cut = row.querySelector(`[data-opens="${list.dataset.noun}"]`);
    if (cut) makeCutOpen(cut, list);
  }
  for (const code of row.querySelectorAll(".command > code")) {
    code.after(copyButton("Copy", code.textContent, `Copy the command: ${code.previousSibling.textContent}`));
  }
  row.querySelector(".file").append(copyButton("Copy link", `${location.href.split("#")[0]}#${noteOf(row)}`));
}

// Before the page is drawn, so that it does not flash in the other theme.
root.classList.add("scripted");
if (savedTheme()) root.dataset.theme = savedTheme();
