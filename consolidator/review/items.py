"""What every item of the review queue has. Each type is a subclass that finds its items, and accepts or rejects one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

from consolidator.entries import changes
from consolidator.entries.changes import ActionResult, raise_if_refused
from consolidator.entries.moves import Entries
from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.model import Note, Write
from consolidator.notes.entry import Wording
from consolidator.store.records import Suppression
from consolidator.store.store import Store


@dataclass(frozen=True)
class Amendment:
    """What the user changes while accepting or editing an item."""

    wording: Wording = field(default_factory=Wording)
    scope: str | None = None
    replaced: list[Note] = field(default_factory=list)
    """The entries that this one supersedes."""
    cwd: str = ""
    drop_triggers: bool = False


@dataclass(kw_only=True)
class Item:
    """Something about one note that waits for the user's decision."""

    type: ClassVar[str]
    takes_wording: ClassVar[bool] = False
    """Whether new words may be given while accepting it."""
    answers_to_name: ClassVar[bool] = False
    """Whether its entry's name means this item first, when several are about that entry."""
    quote_label: ClassVar[str] = "said"

    entry: Note
    date: str
    why: list[str]
    rank: float
    quote: str = ""
    key: str = ""
    """Tells apart the items of one type about one entry."""
    id: str = ""
    opposes: list[Note] = field(default_factory=list)

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator["Item"]:
        raise NotImplementedError

    def accept(self, store: Store, amendment: Amendment) -> ActionResult:
        has_wording = amendment.wording != Wording()
        if amendment.scope or amendment.replaced or (has_wording and not self.takes_wording):
            raise UserError(f"Accepting a {self.type} item takes no such change. Make it with --edit.")
        return self._accept(store, amendment.wording)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        raise NotImplementedError

    def reject(self, store: Store, batch: Batch) -> None:
        """Inside the caller's landing, so that many can be rejected as one."""
        raise NotImplementedError

    def quotes(self) -> list[tuple[str, str]]:
        """Each with its date, oldest first."""
        return [(self.quote, self.date)] if self.quote else []

    def json_fields(self) -> dict[str, Any]:
        """What `review --json` adds for this type."""
        return {}

    def details(self) -> list[tuple[str, str]]:
        """The labelled lines that `review` prints for this type."""
        return []

    def _remember(self, store: Store, suppression_id: str, how: str) -> ActionResult:
        """Records the decision in a file, so that the item does not come up again."""
        with store.landing(f"Rule on a finding about {self.entry.path.name}") as plan:
            suppress(store, plan.batch, suppression_id, how)
        return ActionResult(how, self.entry.path)

    def _reword(self, store: Store, wording: Wording) -> ActionResult:
        return changes.amend(store, self.entry, False, wording, None, [], "")

    @contextmanager
    def _changing(self, store: Store) -> Iterator[Batch]:
        with store.landing(f"Accept a change to {self.entry.path.name}") as plan:
            # Asks the gate first, so that a folder that may not be changed is refused by name.
            raise_if_refused(plan.batch.propose(Write(self.entry.path, plan.batch.read(self.entry.path), "user")))
            yield plan.batch


def suppress(store: Store, batch: Batch, suppression_id: str, how: str = "rejected") -> None:
    raise_if_refused(batch.propose(store.records.adding_forgotten(Suppression(suppression_id, "", how, store.today))))


def quotes_of(entry: Note) -> list[tuple[str, str]]:
    return [(said.quote, said.date) for said in sorted(entry.evidence, key=lambda said: said.date)]


def suppressed_ids(store: Store) -> set[str]:
    return {record.id for record in store.records.forgotten()}
