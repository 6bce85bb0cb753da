"""What extraction finds in a session. Plain data, stored as JSON, from which every page is drawn."""

from dataclasses import dataclass, field
from typing import Literal

CheckResult = Literal["passed", "failed", "unknown"]


@dataclass(slots=True)
class Entity:
    name: str
    kind: str
    mention: str = ""
    """A sentence in which the user, or else the agent, spoke of it."""


@dataclass(slots=True)
class Check:
    command: str
    kind: str
    outcome: CheckResult
    runs: int = 1
    failures: int = 0
    error: str = ""
    narrow: bool = False
    """It names particular tests or files."""


@dataclass(slots=True)
class FileChange:
    path: str
    action: str
    edits: int = 1


@dataclass(slots=True)
class Commit:
    sha: str
    subject: str


@dataclass(slots=True)
class PullRequest:
    url: str
    title: str = ""


@dataclass(slots=True)
class Remedy:
    """One change between a failure and a pass: a file's edit, or a command."""

    path: str = ""
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    command: str = ""


@dataclass(slots=True)
class Fix:
    signature: str
    """The error without what varies between occurrences."""
    error: str
    command: str
    time: str
    remedies: list[Remedy]
    explanation: str = ""
    entities: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Decision:
    title: str
    quote: str
    time: str
    reason: str = ""
    context: str = ""
    """The agent's words that the user chose from."""
    entities: list[str] = field(default_factory=list)
    credit: str = ""
    """The model that found it, if the rules did not."""


@dataclass(slots=True)
class Correction:
    """A sentence of the user's that may be a standing rule."""

    sentence: str
    quote: str
    time: str
    score: float
    reasons: list[str]
    standing: bool = False
    """The user said plainly that it holds from now on."""
    headless: bool = False


@dataclass(slots=True)
class SessionFacts:
    id: str
    agent: str
    branch: str
    title: str
    start: str
    end: str
    prompts: int
    events: int
    asked: list[str]
    closing: list[str]
    ending: Literal["", "interrupted", "unanswered"]
    last_prompt: str
    todos: list[str]
    files: list[FileChange]
    uncommitted: list[str]
    commits: list[Commit]
    pull_requests: list[PullRequest]
    checks: list[Check]
    entities: list[Entity]
    fixes: list[Fix]
    decisions: list[Decision]
    corrections: list[Correction]

    @property
    def date(self) -> str:
        return self.start[:10]
