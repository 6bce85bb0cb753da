"""The kinds of page. A kind is one row of `KINDS`, and the module of the same name in this package.

Search imports this file, so a kind's module is imported only when it is needed.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from consolidator.text.prose import digest

if TYPE_CHECKING:
    from consolidator.extract.facts import SessionFacts
    from consolidator.notes.pages.base import Fact, FactSource, PageContext

    class PageModule(Protocol):
        """The functions that a kind's module defines."""

        def facts_in(self, session: SessionFacts) -> Iterable[Fact]:
            """What a session contributes to pages of this kind."""

        def render(self, page: "PageKey", context: PageContext) -> str:
            """The whole text of one page, from the stored facts."""

        def is_worth_writing(self, page: "PageKey", scope: str, facts: FactSource) -> bool:
            """Whether the facts make a page. Only a kind that is `selective` defines this."""


def _short_digest(text: str) -> str:
    return digest(text.lower())[:12]


class PageKind(NamedTuple):
    """How pages of one kind are named, when they are written, and how they are searched."""

    name: str
    folder: str
    """Inside the project's folder. A kind with none has one page, the project's `README.md`."""
    key: Callable[[str], str] = _short_digest
    """Turns what a page is about, such as an error's signature, into its key."""
    min_sessions: int = 1
    """A page is written once this many sessions contribute to it."""
    lesson_label: str = ""
    """Makes the kind a lesson, which session, topic and overview pages list. A session's page uses this word."""
    is_hub: bool = False
    """It only lists other pages. Its file name has no date, and an edited one stays when its sessions are erased."""
    searches_headings: bool = False
    selective: bool = False
    """Enough sessions do not make a page: its module's `is_worth_writing` decides."""
    entity_rank: int = 0
    """Among the pages that match a search by entity equally well, the lower rank comes first."""

    @property
    def is_lesson(self) -> bool:
        return bool(self.lesson_label)

    @property
    def module(self) -> "PageModule":
        return cast("PageModule", import_module(f"consolidator.notes.pages.{self.name}"))


KINDS = {
    kind.name: kind
    for kind in (
        PageKind("session", "sessions", key=str, entity_rank=1),
        PageKind("decision", "decisions", lesson_label="Decided"),
        PageKind("fix", "fixes", lesson_label="Fixed", searches_headings=True),
        PageKind("topic", "topics", key=str.lower, min_sessions=2, is_hub=True, selective=True),
        PageKind("overview", "", is_hub=True, entity_rank=2),
    )
}
LESSON_KINDS = [kind for kind in KINDS.values() if kind.is_lesson]


class PageKey(NamedTuple):
    """Identifies a page within its project, whatever its file is called."""

    kind: str
    key: str = ""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.key}" if self.key else self.kind

    @property
    def is_session(self) -> bool:
        return self.kind == "session"

    @classmethod
    def from_id(cls, note_id: str) -> "PageKey":
        return cls(*note_id.split(":", 1))

    @classmethod
    def of(cls, kind: str, about: str) -> "PageKey":
        """The page for an entity's name, an error's signature or a decision's title."""
        return cls(kind, KINDS[kind].key(about))


OVERVIEW = PageKey("overview")
