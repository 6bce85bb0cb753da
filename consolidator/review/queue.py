"""The queue of what waits for the user's decision, most worthwhile first."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from consolidator.entries import changes
from consolidator.entries.changes import ActionResult
from consolidator.entries.moves import Entries
from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.language.dates import is_real_date
from consolidator.model import Note
from consolidator.review.concerns import Covered, DoubtfulActivation, Duplicate, Ineffective, Stale
from consolidator.review.items import Amendment, Item
from consolidator.review.pairs import Opposite, SameRule
from consolidator.review.proposals import OfferedRepeat, OfferedWords, Proposal, WaitingRepeat
from consolidator.review.team import Teammates
from consolidator.review.versions import TwoVersions
from consolidator.search.by_name import note_called
from consolidator.store.store import Store
from consolidator.text.prose import count_of, digest, fold

# `Duplicate` is last, since looking for near entries gives up the store's lock.
ITEM_TYPES = (
    TwoVersions,
    Proposal,
    Teammates,
    DoubtfulActivation,
    Covered,
    WaitingRepeat,
    OfferedRepeat,
    OfferedWords,
    Ineffective,
    Stale,
    Opposite,
    SameRule,
    Duplicate,
)

_HALF_LIFE_IN_DAYS = 30
_SKIP_FACTOR = 0.7


def review_queue(store: Store, types: Iterable[type[Item]] = ITEM_TYPES) -> list[Item]:
    entries = Entries(store, Batch(store), "user")
    items = [item for item_type in types for item in item_type.find(store, entries)]
    skips = store.sightings.skips()
    for item in items:
        item.id = digest(item.type, store.folders.key(item.entry.path), item.key or None)[:6]
        age = max(0, (store.now.date() - date.fromisoformat(item.date)).days) if is_real_date(item.date) else 0
        item.rank *= _HALF_LIFE_IN_DAYS / (_HALF_LIFE_IN_DAYS + age) * _SKIP_FACTOR ** skips.get(item.id, 0)
    return sorted(items, key=lambda item: (-item.rank, item.entry.path))


def entry_called(store: Store, name: str, cwd: str) -> Note:
    """By an item's id, or as any note is named."""
    for item in review_queue(store):
        if item.id == name:
            return item.entry
    return note_called(store, name, cwd)


def item_called(store: Store, name: str, cwd: str) -> Item:
    return items_called(store, [name], cwd)[0]


def items_called(store: Store, names: Iterable[str], cwd: str) -> list[Item]:
    queue = review_queue(store)
    return [_item_among(store, queue, name, cwd) for name in names]


def _item_among(store: Store, items: list[Item], name: str, cwd: str) -> Item:
    for item in items:
        if item.id == name:
            return item
    given = os.path.normpath(os.path.join(cwd, name))
    team = [i for i in items if i.type == "team" and (given == str(i.entry.path) or name in _names_of(i.entry.path))]
    if len(team) > 1:
        raise UserError(f"Several team rules are called {name!r}. Give one's id: {', '.join(i.id for i in team)}.")
    if team and not _is_a_notes_name(store, name):
        return team[0]
    note = note_called(store, name, cwd)
    about = [item for item in items if item.entry.path == note.path]
    if not about:
        raise UserError(f"{note.path} is {note.state}, and is not waiting for review.")
    return max(about, key=lambda item: item.answers_to_name)


def _names_of(path: Path) -> tuple[str, str]:
    return path.name, path.stem


def _is_a_notes_name(store: Store, name: str) -> bool:
    """A teammate's file must not catch a yes that is meant for the user's own proposal of that name."""
    ending = "/" + fold(name).removesuffix(".md") + ".md"
    return any(fold(path.as_posix()).endswith(ending) for path in store.index.paths())


def reject(store: Store, items: list[Item]) -> list[ActionResult]:
    """As one landing, which one `undo` takes back."""
    items = list({item.id: item for item in items}.values())
    what = items[0].entry.path.name if len(items) == 1 else count_of(len(items), "item")
    with store.landing(f"Reject {what}") as plan:
        for item in items:
            item.reject(store, plan.batch)
    return [ActionResult("rejected", item.entry.path) for item in items]


def act_on(store: Store, action: str, name: str, amendment: Amendment) -> ActionResult:
    """`action` is `accept`, `edit`, `reject` or `skip`."""
    if action == "edit":
        entry, wording, cwd = entry_called(store, name, amendment.cwd), amendment.wording, amendment.cwd
        return changes.amend(
            store, entry, False, wording, amendment.scope, amendment.replaced, cwd, amendment.drop_triggers
        )
    item = item_called(store, name, amendment.cwd)
    if action == "accept":
        return item.accept(store, amendment)
    if action == "reject":
        return reject(store, [item])[0]
    store.sightings.skip(item.id)
    return ActionResult("skipped", item.entry.path)
