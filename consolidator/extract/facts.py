"""What extraction finds in a session. Plain data, stored as JSON, from which every page is drawn."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeVar

from consolidator.language.provenance import Source

T = TypeVar("T")
Ending = Literal["", "interrupted", "unanswered", "unfinished"]
CheckResult = Literal["passed", "failed", "unknown"]


@dataclass(slots=True)
class Mention:
    """A sentence that says something about an entity."""

    text: str
    speaker: Literal["", "user", "agent"] = ""


@dataclass(slots=True)
class Entity:
    """Something that a session was about: a technology, package, file, symbol, error or term."""

    name: str
    kind: str
    mention: str = ""
    """What schema 5 stored in place of `said`."""
    said: list[Mention] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.mention:
            self.said, self.mention = [Mention(self.mention)], ""


@dataclass(slots=True)
class Request:
    """Something that the user asked for, and what the agent reported of it. Both are whole sentences."""

    text: str
    """Empty if the prompt had no sentence to quote."""
    number: int = 0
    """Its place among the session's prompts, from 1."""
    report: str = ""
    edits: int = 0


@dataclass(slots=True)
class Check:
    """A test, lint or build command, and how its last run ended."""

    command: str
    kind: str
    outcome: CheckResult
    runs: int = 1
    failures: int = 0
    error: str = ""
    narrow: bool = False
    """It names particular tests or files."""
    folder: str = ""
    """Where it last ran, from the root of the checkout."""


@dataclass(slots=True)
class FileChange:
    """A file that the session added, updated or deleted."""

    path: str
    action: str
    edits: int = 1


@dataclass(slots=True)
class Commit:
    """A commit that the session made. `sha` is empty if the output did not show it."""

    sha: str
    subject: str


@dataclass(slots=True)
class PullRequest:
    """A pull request that the session opened."""

    url: str
    title: str = ""


@dataclass(slots=True)
class Remedy:
    """One change between a failure and a pass: a file's edit, or a command."""

    path: str = ""
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    command: str = ""
    left_out: int = 0
    """How many more lines of the file changed."""
    clipped: bool = False
    """The session's record lacks a part of the edit."""
    difference: str = ""
    """If `command` is the command that failed, how it was run this time, in words."""


@dataclass(slots=True)
class Fix:
    """An error, and the changes after which it was gone."""

    signature: str
    """The error without what varies between occurrences."""
    error: str
    command: str
    """What failed and then passed. For an error that the user reported, what passed afterwards, if anything did."""
    time: str
    remedies: list[Remedy]
    explanation: str = ""
    """The agent's words."""
    entities: list[str] = field(default_factory=list)
    place: str = ""
    """The file and line that the error points to."""
    source: list[str] = field(default_factory=list)
    """The code at that place, as the output showed it."""
    header: str = ""
    """The signature of the generic line that announced the error. Schema 5 filed the fix under it."""
    report: str = ""
    """The user's words, if it was the user who met the error."""
    confirmation: str = ""
    """The user's words that it is gone."""


@dataclass(slots=True)
class Decision:
    """A choice that the user settled."""

    title: str
    quote: str
    time: str
    reason: str = ""
    context: str = ""
    """The agent's words that the user chose from."""
    entities: list[str] = field(default_factory=list)
    credit: str = ""
    """The model or agent that worded it, if the rules did not."""
    question: str = ""
    """What the agent had asked."""
    agent_reason: str = ""
    """What the agent said for the choice. `reason` is the user's."""
    alternatives: list[str] = field(default_factory=list)
    """The agent's other options, or with a `credit`, the drafter's words for what was not chosen."""
    form: Literal["", "stated", "option", "assent", "menu"] = ""
    """How the user decided. From a `menu`, the quote is the agent's label. Schema 5 stored none."""
    page: str = ""
    """The key of the page that it had under an earlier title."""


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
    source: Source = "own"
    template: str = ""
    """Equal for long prompts that are copies of each other, and empty for a short one."""
    signs: list[str] = field(default_factory=list)
    """What the score is the sum of. Schema 5 stored none, and its scores are on the same scale."""
    headless: bool = False
    """What schema 5 stored in place of `source`."""

    def __post_init__(self) -> None:
        if self.headless:
            self.source, self.headless = "script", False


@dataclass(slots=True)
class SessionFacts:
    """All that was extracted from one session."""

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
    ending: Ending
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
    requests: list[Request] = field(default_factory=list)
    """The first, the main and the last requests. Schema 5 stored only `asked`."""
    last_report: str = ""
    """The agent's last words, unless they are its report on the last request."""
    question: str = ""
    """What the agent asked at the very end."""

    def __post_init__(self) -> None:
        self.requests = self.requests or [Request(text) for text in self.asked]

    @property
    def date(self) -> str:
        return self.start[:10]


class Checkpoint(NamedTuple):
    """An extraction that has seen a session's observations up to the time `through`, and none after it."""

    through: str
    basis: str
    """Stands for all else that the state depends on."""
    state: bytes


def resumed(earlier: SessionFacts | None, later: SessionFacts | None) -> SessionFacts | None:
    """Joins the facts of a session's pruned beginning to those of what has happened in it since."""
    if earlier is None or later is None:
        return earlier or later
    return replace(
        later,
        title=earlier.title,
        start=earlier.start,
        prompts=earlier.prompts + later.prompts,
        events=earlier.events + later.events,
        asked=earlier.asked + later.asked[:1],
        requests=earlier.requests[:1]
        + [*earlier.requests[1:], *(replace(r, number=r.number + earlier.prompts) for r in later.requests)][-5:],
        closing=later.closing or earlier.closing,
        todos=later.todos or earlier.todos,
        files=_joined(earlier.files, later.files, lambda file: file.path),
        commits=earlier.commits + later.commits,
        pull_requests=_joined(earlier.pull_requests, later.pull_requests, lambda request: request.url),
        checks=_joined(earlier.checks, later.checks, lambda check: check.command),
        entities=_joined(earlier.entities, later.entities, lambda entity: entity.name.lower()),
        fixes=earlier.fixes + later.fixes,
        decisions=earlier.decisions + later.decisions,
        corrections=earlier.corrections + later.corrections,
    )


def _joined(earlier: list[T], later: list[T], key: Callable[[T], Hashable]) -> list[T]:
    return list({key(item): item for item in (*earlier, *later)}.values())
