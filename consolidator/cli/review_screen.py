"""`review` on a terminal: shows each item, and rules on it with one key."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Callable, Collection

import click

from consolidator.actions.remember import wording_from
from consolidator.cli.context import app, working_directory
from consolidator.cli.line_editor import edit_line
from consolidator.cli.output import say, warn
from consolidator.entries import changes
from consolidator.entries.changes import ActionResult
from consolidator.entries.moves import rule_of
from consolidator.errors import UserError
from consolidator.notes.entry import Wording, scope_reason
from consolidator.review.describing import moment_of, session_count
from consolidator.review.items import Amendment, Item
from consolidator.review.queue import act_on, entry_called, item_called, reject, review_queue
from consolidator.review.targets import merge_targets
from consolidator.scopes import is_shared
from consolidator.store.projects import Projects
from consolidator.store.store import Store
from consolidator.text.prose import count_of, flatten, shorten

_KEYS = {
    "a": "[a]ccept",
    "e": "[e]dit",
    "m": "[m]erge",
    "c": "[c]hange scope",
    "r": "[r]eject",
    "x": "[x] reject rest",
    "s": "[s]kip",
    "q": "[q]uit",
}
_PROPOSAL_KEYS = ("e", "m", "c")
_ESCAPE = "\x1b"
_MOST_QUOTES = 3
_LONGEST_QUOTE = 300


def show_item(item: Item, projects: Projects, position: str, wrap: bool = False) -> None:
    entry, quotes = item.entry, item.quotes()
    say(f"\n{position}  ", dim=True, nl=False)
    say(entry.reminder or ("(needs words)" if item.type == "proposal" else f"{entry.title} ({entry.kind})"), bold=True)
    rows = [(item.quote_label, f"“{shorten(text, _LONGEST_QUOTE)}” ({day})") for text, day in quotes[-_MOST_QUOTES:]]
    why = item.why
    if item.type == "proposal" and quotes:
        sessions = count_of(session_count(entry), "session")
        unshown = f"; the latest {_MOST_QUOTES} of {len(quotes)} quotes are above" if quotes[_MOST_QUOTES:] else ""
        rows.append(("given", f"in {sessions}{unshown}"))
        why = [reason for reason in why if reason != f"said in {sessions}"]
    rows += [
        ("shown", moment_of(entry)),
        ("why", "; ".join(why)),
        *item.details(),
        *(("opposes", other.reminder) for other in item.opposes),
        ("scope", f"{projects.id_of(entry.scope) or 'all projects'}: {scope_reason(entry.body)}".rstrip(": ")),
        ("id", item.id),
    ]
    for name, value in rows:
        line = f"  {name:<9} {flatten(value)}"
        if value:
            say(_wrapped(line, 12) if wrap else line)


class Screen:
    """One pass through the queue. The store is open only while a decision is applied, so no run waits for a key."""

    def __init__(self, items: list[Item], projects: Projects) -> None:
        self._waiting = list(items)
        """The item on the screen, and those after it."""
        self._projects = projects
        self._cwd = working_directory()

    def go_through(self, most: int) -> None:
        for number in range(1, most + 1):
            if not self._waiting or not self._ask(f"{number}/{min(most, number - 1 + len(self._waiting))}"):
                return
        if self._waiting:
            say(f"\nAnd {count_of(len(self._waiting), 'more item')}; --limit shows more.")

    def _ask(self, position: str) -> bool:
        """Until the first item is dealt with. False to quit."""
        shown = None
        while True:
            item = self._waiting[0]
            if item is not shown:
                show_item(item, self._projects, position, wrap=True)
                shown = item
            keys = {key: label for key, label in _KEYS.items() if item.type == "proposal" or key not in _PROPOSAL_KEYS}
            say("  " + " ".join(keys.values()), fg="cyan")
            key = _read_key(keys)
            if key == "q":
                return False
            try:
                if self._act(item, key):
                    return True
            except UserError as error:
                warn(f"  {error}")
            except (KeyboardInterrupt, EOFError):
                say("\n  Left as it was.")

    def _act(self, item: Item, key: str) -> bool:
        """Whether the item is dealt with."""
        if key == "m":
            return self._merge(item)
        if key == "x":
            return self._reject_rest()
        amendment = self._ask_for_changes(item, key)
        name = str(item.entry.path) if item.type == "proposal" else item.id
        if key in ("e", "c"):
            if amendment != Amendment(cwd=self._cwd):
                with app().open("write") as store:
                    path = act_on(store, "edit", name, amendment).path
                    self._waiting[0], self._projects = item_called(store, str(path), self._cwd), store.projects()
            return False
        action = {"a": "accept", "r": "reject", "s": "skip"}[key]
        self._decide(lambda store: act_on(store, action, name, amendment))
        return True

    def _decide(self, decision: Callable[[Store], ActionResult]) -> None:
        """A decision may change or settle the items that follow, so they are read again."""
        with app().open("write") as store:
            result = decision(store)
            kept = store.index.at(result.path) if result.action == "merged" else None
            done = f"Merged into “{rule_of(kept)}” ({kept.state})" if kept else f"{result.action.capitalize()}."
            say(_wrapped(f"  {done}", 2))
            current = {item.id: item for item in review_queue(store)}
            self._waiting = [current[item.id] for item in self._waiting[1:] if item.id in current]
            self._projects = store.projects()

    def _ask_for_changes(self, item: Item, key: str) -> Amendment:
        entry, wording, scope, replaced, drop_triggers = item.entry, Wording(), None, [], False
        if key == "e" or (key == "a" and item.type == "proposal" and not entry.reminder):
            edited = wording_from(
                edit_line("  reminder: ", rule_of(entry)),
                edit_line("  keywords: ", ", ".join(entry.keywords)),
                edit_line("  triggers: ", ", ".join(entry.triggers)),
                ", ".join(entry.when),
            )
            if edited != Wording(entry.reminder, entry.keywords, entry.triggers, entry.when):
                wording, drop_triggers = edited, not edited.triggers
        if key == "c":
            scope = "project" if is_shared(entry.scope) else "user"
        if key == "a" and item.opposes and _confirm("Retire what it opposes?"):
            replaced = item.opposes
        return Amendment(wording, scope, replaced, self._cwd, drop_triggers)

    def _merge(self, item: Item) -> bool:
        with app().open("read") as store:
            targets = {str(number): entry for number, entry in enumerate(merge_targets(store, item.entry), 1)}
        for number, entry in targets.items():
            project = self._projects.id_of(entry.scope) or "all projects"
            about = entry.state if entry.scope == item.entry.scope else f"{entry.state}, {project}"
            say(_wrapped(f"  [{number}] {shorten(rule_of(entry), 150)} ({about})", 6))
        say(f"  {'Into which?' if targets else 'No entry is like it.'} [n]ame one [b]ack", fg="cyan")
        key = _read_key([*targets, "n", "b", _ESCAPE])
        name = str(targets[key].path) if key in targets else ""
        if key == "n":
            name = edit_line("  its id, name or path: ", "")
        if name:
            spare, cwd = str(item.entry.path), self._cwd
            self._decide(
                lambda store: changes.merge(store, entry_called(store, spare, cwd), entry_called(store, name, cwd))
            )
        return bool(name)

    def _reject_rest(self) -> bool:
        types = Counter(item.type for item in self._waiting)
        counted = [count_of(n, name if name == "proposal" else f"{name} item") for name, n in types.items()]
        if not _confirm(f"Reject this and all after it: {', '.join(counted)}?"):
            return False
        with app().open("write") as store:
            ids = {item.id for item in self._waiting}
            results = reject(store, [item for item in review_queue(store) if item.id in ids])
        say(f"  Rejected {count_of(len(results), 'item')}. `consolidator undo` takes this back.")
        self._waiting = []
        return True


def _wrapped(line: str, indent: int) -> str:
    width = max(40, shutil.get_terminal_size().columns - 1)
    return textwrap.fill(line, width, subsequent_indent=" " * indent)


def _read_key(keys: Collection[str]) -> str:
    while (key := click.getchar().lower()) not in keys:
        pass
    return key


def _confirm(question: str) -> bool:
    say(f"  {question} [y/N]", fg="cyan")
    return click.getchar().lower() == "y"
