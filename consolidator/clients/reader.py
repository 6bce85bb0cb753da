"""What the readers of all input formats share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec

from consolidator.checkout import normalize_url
from consolidator.clients.lines import ANY_RECORD, Record
from consolidator.model import Session
from consolidator.observations import Observation
from consolidator.privacy.clip import PROMPT_LIMIT, REPLY_LIMIT, clean, redact_field
from consolidator.privacy.policy import Privacy
from consolidator.text.prose import digest
from consolidator.text.times import parse_time


class Reader(ABC):
    """Turns the records of one file into redacted observations.

    `state` is stored with the file's position, so that reading in pieces gives what reading whole does.
    It must be JSON, and hold only redacted text.
    """

    name: ClassVar[str]
    """Stored with each file's position, so it never changes."""
    noun: ClassVar[str] = "transcript"
    """What messages call a file of this format."""
    decoder: ClassVar[msgspec.json.Decoder[Any]] = ANY_RECORD
    path = Path()
    """The file being read, for a format in which the file's location says something."""

    def __init__(self, privacy: Privacy, state: dict[str, Any]) -> None:
        self.privacy = privacy
        self.state = state
        self.sessions: dict[str, Session] = {}
        self.unknown_types: Counter[str] = Counter()
        self.has_bad_times = False

    @staticmethod
    @abstractmethod
    def recognizes(record: Record) -> bool:
        """Whether this record shows that a file is in this format."""

    @abstractmethod
    def read(self, record: Record) -> Iterator[Observation]:
        """Raises `BadRecordError` for a record that cannot be used."""

    def split(self, record: Record) -> Iterable[Record]:
        """A document that holds a whole session is read message by message, so that one bad one costs no others."""
        return (record,)

    def unfinished(self) -> Iterator[Observation]:
        """Tool calls that have no result when the file ends. A later result replaces them."""
        return iter(())

    @staticmethod
    def recognizes_database(path: Path) -> bool:
        """Whether this SQLite file is one in which the client keeps its sessions."""
        return False

    @staticmethod
    def database_records(path: Path, seen: dict[str, str]) -> Iterable[bytes | Record]:
        """The records of each session that has changed. `seen` is the reader's note of what it has read, to update."""
        return ()

    @classmethod
    def database_outline(cls, path: Path) -> Iterable[bytes | Record]:
        """Enough of the records to tell each session's folder."""
        return cls.database_records(path, {})

    def upsert_session(self, session_id: str, agent: str, cwd: str, url: str = "") -> Session:
        """The session of that id. Its project is settled by the first folder that it names."""
        session = self.sessions.get(session_id)
        if session is None:
            session = self.sessions[session_id] = Session(session_id, agent)
        if cwd and not session.cwd:
            root, folder, found_url, session.on_disk = self.privacy.locate(cwd)
            session.cwd, session.url = cwd, redact_field(found_url)
            session.root, session.folder = redact_field(root), redact_field(folder)
        if url:
            session.url = redact_field(normalize_url(url)) or session.url
        return session

    def rewind_event(self, identity: object, prompts: tuple[str, ...]) -> Iterator[Observation]:
        """Records that the user took these prompts back, if there are any."""
        if prompts:
            observation = self.event("context", (identity, "rewind"), origin="rewind")
            observation.rewinds = prompts
            yield observation

    def note_time(self, value: object) -> None:
        """A record without a time of its own takes that of the one before."""
        if value and (time := parse_time(value)):
            self.state["time"] = time
        elif value:
            self.has_bad_times = True

    def note_unknown_type(self, kind: str) -> None:
        self.unknown_types[redact_field(kind)[:60] or "(none)"] += 1

    def event(self, kind: str, identity: object, text: str = "", origin: str = "") -> Observation:
        """An observation in the current session, time and folder. Its key includes the text, since ids can repeat.

        With no `identity`, the key is left for the caller to set.
        """
        text = clean(text, PROMPT_LIMIT if kind == "prompt" else REPLY_LIMIT).strip() if text else ""
        state = self.state
        key = "" if identity is None else digest(identity, kind, text)
        return Observation(state["session"], kind, state["time"], state.get("cwd", ""), text, origin, key=key)


def call_status(rejected: bool, failed: bool) -> Literal["rejected", "error", "done"]:
    """The status of a tool call that has a result."""
    if rejected:
        return "rejected"
    return "error" if failed else "done"


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def items(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
