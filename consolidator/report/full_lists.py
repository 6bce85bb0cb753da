"""The whole of each list that a page cuts short to stay on one screen."""

from typing import NamedTuple

from consolidator.extract.facts import SessionFacts
from consolidator.model import Note
from consolidator.notes.markdown import unescape
from consolidator.notes.pages.kinds import PageKey
from consolidator.report.addresses import Addresses
from consolidator.report.redaction import is_unedited
from consolidator.store.store import Store
from consolidator.text.prose import count_of, flatten, shorten

_LONGEST_ITEM = 300
_MOST_ITEMS = 200
_ENOUGH_TO_RECOGNISE = 40


class Item(NamedTuple):
    """One line of a list, in plain text. It links to a note if it has an anchor."""

    text: str
    anchor: str = ""
    remark: str = ""


class FullList(NamedTuple):
    """A list that opens under a page."""

    label: str
    items: list[Item]


def full_lists(store: Store, page: Note, addresses: Addresses) -> list[FullList]:
    """None for a page that the user has edited, since they may have taken out what they want nobody to see."""
    if page.kind not in ("session", "topic") or not page.id or not is_unedited(page):
        return []
    lists = _of_session(store, page) if page.kind == "session" else _of_topic(store, page, addresses)
    return [_bounded(noun, items) for noun, items in lists.items() if _is_cut(items, page)]


def _is_cut(items: list[Item], page: Note) -> bool:
    shown = unescape(page.body)
    return len(items) > 1 and not all(flatten(item.text[:_ENOUGH_TO_RECOGNISE]) in shown for item in items)


def _of_session(store: Store, page: Note) -> dict[str, list[Item]]:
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
    return lists


def _of_topic(store: Store, page: Note, addresses: Addresses) -> dict[str, list[Item]]:
    named = store.facts.sessions_of(page.scope, PageKey.from_id(page.id))
    sessions = sorted(filter(None, map(addresses.session, named)), key=lambda session: session.date, reverse=True)
    return {"session": [Item(session.title, addresses.of(session), session.date) for session in sessions]}


def _bounded(noun: str, items: list[Item]) -> FullList:
    share = "All" if len(items) <= _MOST_ITEMS else f"The first {_MOST_ITEMS} of"
    kept = [item._replace(text=shorten(item.text, _LONGEST_ITEM)) for item in items[:_MOST_ITEMS]]
    return FullList(f"{share} {count_of(len(items), noun)}", kept)
