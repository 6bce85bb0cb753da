// Long lists show their first rows, and more when asked.

const ROWS_AT_ONCE = 100;
const FIRST_RESULTS = 30;

const number = (count) => count.toLocaleString("en");
const noteOf = (row) => row.dataset.note ?? row.id;

// A list whose rows are in the file.
class List {
  constructor(section) {
    this.kind = section.dataset.kind;
    this.element = section.querySelector(".rows");
    this.button = section.querySelector(".more");
    this.items = [...this.element.children];
    this.first = Number(section.dataset.first);
    this.limit = this.first;
    this.button.addEventListener("click", () => {
      const next = this.limit;
      this.show(next + ROWS_AT_ONCE);
      focusOn(this.items[next]); // the keyboard goes on where the new rows begin
    });
  }

  get length() {
    return this.items.length;
  }

  // A row that is open stays visible, however far down it is.
  show(limit = this.first) {
    this.limit = limit;
    let left = Math.max(0, this.length - this.items.length);
    this.items.forEach((item, index) => {
      const isHidden = index >= limit && !item.firstElementChild.open;
      if (item.hidden !== isHidden) item.hidden = isHidden;
      if (isHidden) left += 1;
    });
    this.button.hidden = !left;
    this.button.textContent =
      left > ROWS_AT_ONCE ? `Show ${ROWS_AT_ONCE} more of ${number(left)}` : `Show ${left} more`;
  }
}

// The filter's results. A row is made only when it is to be shown.
class Results extends List {
  first = FIRST_RESULTS;
  found = { entries: [] };

  get length() {
    return this.found.entries.length;
  }

  replace(found) {
    this.found = found;
    this.items = [];
    this.element.replaceChildren();
  }

  show(limit = this.first) {
    for (const entry of this.found.entries.slice(this.items.length, limit)) {
      this.items.push(this.element.appendChild(resultOf(entry, this.found.pattern)));
    }
    this.element.hidden = !this.length;
    super.show(limit);
  }

  // How many rows it takes to reach a note.
  reach(note) {
    return note ? this.found.entries.findIndex((entry) => entry.item.firstElementChild.id === note) + 1 : 0;
  }
}

function focusOn(item, options) {
  const target = item.querySelector("summary") ?? Object.assign(item, { tabIndex: -1 });
  target.focus(options);
}
