"""Plain data: sessions, notes, and the writes that change notes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

State = Literal["active", "proposed", "retired"]
Author = Literal["extractor", "user", "agent", "undo", "sync"]
"""`undo` puts back earlier text, and `sync` brings another machine's, so their wording is not judged again."""
MAX_REMINDER = 150
"""In characters."""
INDEX_KIND = "index"
"""The kind of note as which an adopted `MEMORY.md` is searched."""


@dataclass(slots=True)
class Session:
    """One conversation with an agent, and where it took place."""

    id: str
    agent: str
    cwd: str = ""
    root: str = ""
    """The checkout that holds `cwd`; pages name files relative to it."""
    folder: str = ""
    """The main checkout, or the best guess at it."""
    url: str = ""
    branch: str = ""
    forked_from: str = ""
    """Set only if the fork replays that session's history."""
    on_disk: bool = False
    """Whether `folder` was seen on disk, rather than guessed from the recorded path."""
    scope: str = ""
    """The project that its pages were last written to."""


class Folder(NamedTuple):
    """A memory folder: one of the store's own, or a client's that the user has adopted."""

    path: Path
    scope: str
    adopted: bool = False
    writable: bool = True


@dataclass(frozen=True, slots=True)
class Evidence:
    """A quote, with the session and the day that it comes from."""

    quote: str
    session: str
    date: str


@dataclass(slots=True)
class Note:
    """A Markdown file in a memory folder, as read."""

    path: Path
    scope: str
    kind: str
    state: State = "active"
    id: str = ""
    """What a mined note stands for, whatever its file is called."""
    name: str = ""
    title: str = ""
    description: str = ""
    date: str = ""
    session: str = ""
    entities: list[str] = field(default_factory=list)
    reminder: str = ""
    keywords: list[str] = field(default_factory=list)
    triggers: list[str] = field(default_factory=list)
    when: list[str] = field(default_factory=list)
    """The moments that an entry states."""
    moments: list[str] = field(default_factory=list)
    """Those, or else the ones that its triggers or its words imply."""
    evidence: list[Evidence] = field(default_factory=list)
    body: str = ""
    is_page: bool = False
    """Its kind is one of `notes.pages.kinds.KINDS`. The index does not store this."""

    @property
    def headline(self) -> str:
        return self.title if self.is_page else self.reminder or self.description or self.title


class Write(NamedTuple):
    """A proposed change to one file."""

    path: Path
    text: str | None
    """None deletes the file."""
    author: Author = "extractor"
    moved_from: Path | None = None
    style: bytes | None = None
    """Content whose encoding and line ends to use, in place of the file's own."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why the gate refused a write: the rule's name, and what to mend."""

    rule: str
    message: str
    path: str = ""


class Usage(NamedTuple):
    """Tokens of one request to a model. `cached` is the part of `input` that was read from the server's cache."""

    input: int = 0
    output: int = 0
    cached: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output
