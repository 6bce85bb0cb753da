"""The whole of each list that a page cuts short to stay on one screen."""

import re
from typing import NamedTuple

from consolidator.extract.facts import SessionFacts
from consolidator.model import Note
from consolidator.notes.markdown import unescape
from consolidator.notes.pages.kinds import LESSON_KINDS, PageKey
from consolidator.report.addresses import Addresses
from consolidator.report.redaction import is_unedited
from consolidator.store.store import Store
from consolidator.text.prose import count_of, flatten, shorten

_LESSON_KINDS = {kind.name for kind in LESSON_KINDS}
_LONGEST_ITEM = 300
_MOST_ITEMS = 200
_ENOUGH_TO_RECOGNISE = 40
CUT = re.compile(r"\b(?P<count>\d[\d,]{0,9}) (?:more|earlier|other)\b(?: (?P<noun>pull request|[a-z]{1,20}?)s?\b)?")
"""How a page says that a list goes on: "3 more prompts", "2 earlier commits", or just "5 more"."""


class Item(NamedTuple):
    """One line of a list, in plain text. It links to a note if it has an anchor."""

    text: str
    anchor: str = ""
    remark: str = ""


class FullList(NamedTuple):
    """A list that opens under a page."""

    noun: str
    length: int
    items: list[Item]

    @property
    def label(self) -> str:
        share = "All" if len(self.items) == self.length else f"The first {len(self.items)} of"
        return f"{share} {count_of(self.length, self.noun)}"

    def continues(self, cut: re.Match[str], line: str) -> bool:
        """Whether this is the list that `cut` stands for. `line` is the Markdown that it is in."""
        if cut["noun"]:
            return cut["noun"] == self.noun
        shown = unescape(line)
        # One name can be part of another, so more may seem to be shown than are.
        return 0 < self.length - int(cut["count"].replace(",", "")) <= sum(_is_in(item, shown) for item in self.items)


def full_lists(store: Store, page: Note, addresses: Addresses) -> list[FullList]:
    """None for a page that the user has edited, since they may have taken out what they want nobody to see."""
    if not page.is_page or not page.id or not is_unedited(page):
        return []
    lists = _of_session(store, page, addresses) if page.kind == "session" else _sources_of(store, page, addresses)
    bounded = [_bounded(noun, items) for noun, items in lists.items() if len(items) > 1]
    return [listed for listed in bounded if _is_cut(listed, page)]


def _is_cut(listed: FullList, page: Note) -> bool:
    """The page says so, or an item is not in it."""
    if any(listed.continues(cut, line) for line in page.body.split("\n") for cut in CUT.finditer(line)):
        return True
    shown = unescape(page.body)
    return not all(_is_in(item, shown) for item in listed.items)


def _is_in(item: Item, text: str) -> bool:
    return flatten(item.text[:_ENOUGH_TO_RECOGNISE]) in text


def _of_session(store: Store, page: Note, addresses: Addresses) -> dict[str, list[Item]]:
    found = store.facts.occurrences(page.scope, PageKey("session", page.session), SessionFacts, 1)
    if not found:
        return {}
    facts = found[0][1]
    texts = {
        "prompt": [prompt.text for prompt in store.ledger.prompts_of(page.session)],
        "changed file": [change.path for change in facts.files],
        "uncommitted file": facts.uncommitted,
        "commit": [commit.subject for commit in facts.commits],
        "pull request": [request.url for request in facts.pull_requests],
        "open task": facts.todos,
    }
    lists = {noun: [Item(text) for text in listed if text.strip()] for noun, listed in texts.items()}
    lists["check"] = [Item(check.command, remark=check.outcome) for check in facts.checks]
    keys = [key for _, key in store.facts.pages_of(page.session) if key.kind in _LESSON_KINDS]
    lessons = filter(None, (addresses.page(page.scope, key.id) for key in sorted(keys, key=lambda key: key.id)))
    lists["lesson"] = [Item(lesson.title, addresses.of(lesson), lesson.kind) for lesson in lessons]
    return lists


def _sources_of(store: Store, page: Note, addresses: Addresses) -> dict[str, list[Item]]:
    named = store.facts.sessions_of(page.scope, PageKey.from_id(page.id))
    sessions = sorted(filter(None, map(addresses.session, named)), key=lambda session: session.date, reverse=True)
    return {"session": [Item(session.title, addresses.of(session), session.date) for session in sessions]}


def _bounded(noun: str, items: list[Item]) -> FullList:
    kept = [item._replace(text=shorten(item.text, _LONGEST_ITEM)) for item in items[:_MOST_ITEMS]]
    return FullList(noun, len(items), kept)
