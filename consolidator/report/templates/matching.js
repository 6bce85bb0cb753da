// The filter: finds the rows that hold a query's words, ranks them, and marks the words.

// Of rows that match equally well, the earlier kind comes first.
const KINDS = ["decision", "rule", "fix", "proposal", "note", "topic", "session", "retired", "refusal"];
const MOST_TERMS = 12;
const SNIPPET_LEAD = 50;
const SNIPPET_LENGTH = 180;
// Japanese has no spaces, so a query is also split where the script changes.
const SCRIPT_RUNS = /\p{sc=Han}+|[\p{sc=Katakana}][\p{sc=Katakana}ー]*|[\p{sc=Hiragana}ー]+|[^\p{sc=Han}\p{sc=Katakana}\p{sc=Hiragana}ー、。「」]+/gu;
const PUNCTUATION_AROUND = /^["'“‘(`]+(?=.)|(?<=.)["'”’)`,.:;?!]{1,5}$/g;

// Full-width and half-width forms match each other, and so do katakana and hiragana.
const fold = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u30a1-\u30f6]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));

// The words that carry the query's meaning or, if it has none, all of its words.
function wordsOf(query) {
  const all = [];
  const meaningful = [];
  for (const chunk of query.normalize("NFKC").toLowerCase().split(/\s+/).filter(Boolean)) {
    const runs = (chunk.match(SCRIPT_RUNS) ?? [chunk]).map((run) => run.replace(PUNCTUATION_AROUND, ""));
    for (const run of runs.filter(Boolean)) {
      const isGrammar = runs.length > 1 && /^(?:\p{sc=Hiragana}|\p{P}+$)/u.test(run);
      all.push(run);
      if (!isGrammar && !FUNCTION_WORDS.has(run)) meaningful.push(run);
    }
  }
  return [...new Set((meaningful.length ? meaningful : all).map(fold))].slice(0, MOST_TERMS);
}

function termOf(word) {
  let source = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const stem = /^([a-z]{4,}?)(?:ies|ied|ing|ed|es|s|e|y)$/.exec(word)?.[1];
  if (stem) source += `|${stem}(?:ies|ied|ing|ed|es|s|e|y)?\\b`;
  const asWord = /^[a-z0-9]/.test(word) ? `(?<![a-z0-9])(?:${source})` : source;
  // A short word is inside too many others: "ci" in "decision".
  return { anywhere: new RegExp(word.length > 3 ? source : asWord), asWord: new RegExp(asWord) };
}

const textIn = (element, selector) => [...element.querySelectorAll(selector)].map((part) => part.textContent).join("\n");

class Filter {
  constructor(views) {
    this.views = views;
  }

  // Made at the first query, since most visits need none.
  get entries() {
    this.madeEntries ??= this.views.flatMap((view) =>
      view.lists.flatMap((list) =>
        list.items
          .filter((item) => !item.firstElementChild.matches(".copy"))
          .map((item) => ({
            item,
            place: view.name,
            kind: list.kind,
            date: item.querySelector("time")?.textContent ?? "",
            title: fold(item.querySelector(".title").textContent),
            rest: fold(textIn(item, "time, .about, .flag, .text")),
          })),
      ),
    );
    return this.madeEntries;
  }

  // Returns the entries that hold every word or, if none does, those that hold the most. The best is first.
  find(query) {
    const terms = wordsOf(query).map(termOf);
    const phrase = fold(query).trim();
    const count = (pattern, text) => terms.filter((term) => term[pattern].test(text)).length;
    let most = 1;
    let found = [];
    for (const entry of this.entries) {
      const held = terms.filter((term) => term.anywhere.test(entry.title) || term.anywhere.test(entry.rest)).length;
      if (held > most) [most, found] = [held, []];
      if (held === most) found.push(entry);
    }
    const ranked = found.map((entry) => ({
      entry,
      rank: [
        count("asWord", entry.title),
        Number(/\s/.test(phrase) && entry.title.includes(phrase)),
        count("asWord", `${entry.title}\n${entry.rest}`),
        count("anywhere", entry.title),
        -KINDS.indexOf(entry.kind),
        Number(entry.date.replace(/\D/g, "")),
      ],
    }));
    ranked.sort((a, b) => b.rank.map((value, index) => value - a.rank[index]).find(Boolean) ?? 0);
    return {
      entries: ranked.map(({ entry }) => entry),
      hasEveryWord: most === terms.length,
      pattern: new RegExp(terms.map((term) => term.anywhere.source).join("|"), "g"),
    };
  }
}

// Where the pattern matches in `text`. Folding can change a text's length, so each character is folded alone.
function matchesIn(text, pattern) {
  if (fold(text).search(pattern) < 0) return [];
  let folded = "";
  const starts = [];
  const ends = [];
  for (const { 0: character, index } of text.matchAll(/.[\p{M}\uff9e\uff9f]*/gsu)) {
    folded += fold(character);
    while (starts.length < folded.length) {
      starts.push(index);
      ends.push(index + character.length);
    }
  }
  return [...folded.matchAll(pattern)].map((match) => [starts[match.index], ends[match.index + match[0].length - 1]]);
}

function highlight(element, pattern) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement.matches("mark")) nodes.push(walker.currentNode);
  }
  for (const node of nodes) {
    for (const [start, end] of matchesIn(node.data, pattern).reverse()) {
      if (end > node.length) continue; // two matches inside one character, such as ㍿
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, end);
      range.surroundContents(document.createElement("mark"));
    }
  }
}

function span(className, textContent) {
  return Object.assign(document.createElement("span"), { className, textContent });
}

// The line of a note's body that matches best, since the body is not visible until the note is opened.
function snippetOf(item, pattern) {
  const lines = textIn(item, ".text").split("\n");
  const wordsIn = (line) => new Set(fold(line).match(pattern)).size;
  const text = lines.reduce((best, line) => (wordsIn(line) > wordsIn(best) ? line : best));
  const [match] = matchesIn(text, pattern);
  if (!match) return "";
  const start = match[1] < SNIPPET_LENGTH - SNIPPET_LEAD ? 0 : match[0] - SNIPPET_LEAD;
  const end = start + SNIPPET_LENGTH;
  return span("snippet", (start ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : ""));
}

// A copy of the entry's row, which says where it is from and shows what matched.
function resultOf(entry, pattern) {
  const item = entry.item.cloneNode(true);
  const row = item.firstElementChild;
  const heading = row.querySelector("summary") ?? row;
  if (row.id) row.dataset.note = row.id;
  row.removeAttribute("id");
  row.removeAttribute("open");
  for (const button of row.querySelectorAll("button")) button.remove();
  const isShown = matchesIn(textIn(heading, ".title, .about, .flag"), pattern).length > 0;
  if (!isShown) heading.append(snippetOf(item, pattern));
  for (const part of row.querySelectorAll(".title, .about, .flag, .snippet, .text")) highlight(part, pattern);
  for (const list of row.querySelectorAll(".whole:has(mark)")) list.open = true;
  const meta = row.querySelector(".meta") ?? heading.appendChild(span("meta", ""));
  meta.prepend(span("place", `${entry.place} · ${entry.kind}`), meta.textContent.trim() ? " · " : "");
  item.hidden = false;
  return item;
}
