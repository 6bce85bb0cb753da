"""Plain data: what a reader finds in a transcript or a spool file."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(slots=True)
class ToolCall:
    """One use of a tool by an agent, with its result."""

    name: str
    input: dict[str, Any]
    output: str = ""
    exit_code: int | None = None
    status: Literal["done", "error", "rejected", "unfinished"] = "done"
    id: str = ""


@dataclass(slots=True)
class Observation:
    """One event of a session."""

    session: str
    kind: str
    """A spool kind, or `context`: what the client recorded about the session, such as its title."""
    time: str
    """UTC with milliseconds, so that text order is time order."""
    cwd: str = ""
    text: str = ""
    origin: str = ""
    """How a prompt arrived, what a context holds, or `subagent` for a delegated tool call."""
    tool: ToolCall | None = None
    key: str = ""
    """The event's identity: reading it again, from any file, gives the same key."""
    copied: bool = False
    """Read from a fork. The session that it was copied from takes it over when that is read."""
    echo: str = ""
    """Identifies the event without its time, to recognise it in a fork that gave it a new one."""
    spooled: bool = False
    """From a hook or another program. The transcript's record of the same event is the better one."""
    twin: str = ""
    """Equal for the spool's and the transcript's record of one event, where the call's id or the text is not."""
    replaces: str = ""
    """The key of an earlier, poorer record of the same event."""
    rewinds: tuple[str, ...] = ()
    """The keys of the earlier prompts that the user took back at this point."""
    restores: tuple[tuple[str, str], ...] = ()
    """For each rewound prompt that the user came back to at this point, its key and the origin that it had."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something in the input that was passed over."""

    file: str
    cause: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"
