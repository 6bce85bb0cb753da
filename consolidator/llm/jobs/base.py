"""What a job has to supply. Packing, budgets, retries and batches are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from consolidator.actions.remember import wording_from
from consolidator.errors import RefusedError
from consolidator.gate.batch import Batch
from consolidator.llm.jobs.schemas import NewEntry, Words
from consolidator.model import Refusal
from consolidator.moments.table import is_moment
from consolidator.notes.entry import Wording
from consolidator.store.ledger.llm_work import Task
from consolidator.store.store import Store


@dataclass(frozen=True)
class InputGroup:
    """Input that may share a request: one session, or with no `session`, entries."""

    session: str = ""
    mark: str = ""
    """Set once all of its pieces are done, so that the session is not read again until it changes."""
    shares_with: str = ""
    """Groups with the same value, if it is not empty, may go into one request."""


@dataclass(frozen=True)
class Piece:
    """The smallest input that is paid for. Its key changes when it does."""

    key: str
    shown: dict[str, Any]
    """What the model sees of it."""
    source: Any = None
    """What it was made from, for the job to use when the reply comes."""
    session: str = ""


@dataclass(frozen=True)
class RequestInput:
    """The input of one request as it stands now, by the ids that the model was shown."""

    task: Task
    pieces: dict[str, Piece]
    entries: dict[str, Piece] = field(default_factory=dict)

    def piece(self, name: str) -> Piece | None:
        """None if it has changed or gone since the request was sent."""
        return _named(name, self.task.pieces, self.pieces)

    def entry(self, name: str) -> Piece | None:
        return _named(name, self.task.entries, self.entries)


def _named(name: str, offered: dict[str, str], current: dict[str, Piece]) -> Piece | None:
    if name not in offered:
        choices = f"Use one of {', '.join(offered)}." if offered else "None was."
        raise RefusedError([Refusal("evidence", f"No entry with the id “{name[:40]}” was offered. {choices}")])
    return current.get(name)


@dataclass(frozen=True)
class ReplyAction:
    """One draft in a reply, and the call that applies it."""

    draft: object
    about: list[str]
    """The ids of the pieces that a redraft would have to see."""
    apply: Callable[[], object]
    """Raises `RefusedError`."""


class Job(ABC):
    """One kind of request: where its input comes from, and what its reply does to the memory."""

    name: ClassVar[str]
    """Also the name of its template."""
    setting: ClassVar[str]
    """The member of `[llm] jobs` that turns it on."""
    reply: ClassVar[type]
    most_pieces: ClassVar[int]
    """The limit for one request, so that the reply fits too."""
    id_prefix: ClassVar[str] = "e"

    def groups(self, store: Store) -> list[InputGroup]:
        return [InputGroup()]

    @abstractmethod
    def pieces(self, store: Store, session: str) -> list[Piece]:
        """All of the input, whether it is done or not."""

    def entries(self, store: Store, session: str, pieces: list[Piece]) -> list[Piece]:
        """The existing entries that a reply may refer to, nearest first."""
        return []

    @abstractmethod
    def actions(self, store: Store, batch: Batch, offered: RequestInput, reply: Any) -> Iterator[ReplyAction]:
        """What to do with a parsed reply. Each action is applied before the next is asked for."""


def drafted_wording(draft: NewEntry | Words) -> Wording:
    """A moment that we do not know is left out, and is then inferred."""
    when = [moment for moment in draft.when if is_moment(moment)][:3]
    return wording_from(draft.reminder, ", ".join(draft.keywords[:8]), ", ".join(draft.triggers[:4]), ", ".join(when))
