"""Replays the stored sessions against checks, to show what they would have stopped."""

from collections.abc import Iterator
from dataclasses import dataclass

from consolidator.enforcement.calls import Call, Place
from consolidator.enforcement.checks import Check, Enforced
from consolidator.enforcement.holds import held_at
from consolidator.enforcement.judging import Judge
from consolidator.enforcement.output import reports_failure
from consolidator.enforcement.progress import Progress
from consolidator.model import Note, Session
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.tool_calls import SHELL_TOOLS
from consolidator.scopes import is_shared
from consolidator.store.ledger.observations import as_observation
from consolidator.store.store import Store
from consolidator.text.prose import flatten, shorten
from consolidator.tool_calls.shell import command_line

_SESSIONS_REPLAYED = 200
_END_OF_TURN = "the end of a turn"


@dataclass(frozen=True)
class Stopped:
    """A stored call, or the end of a turn, that a check would have stopped."""

    session: str
    time: str
    text: str


@dataclass(frozen=True)
class Preview:
    """How much was replayed, and what of it would have been stopped, newest first."""

    sessions: int
    calls: int
    stopped: list[Stopped]


def preview(store: Store, entry: Note, checks: list[Check]) -> Preview:
    moments, triggers = held_at(entry)
    fields = {"id": "", "scope": entry.scope, "triggers": triggers, "moments": moments}
    enforced = Enforced({**fields, "checks": [check.fields for check in checks]})
    scopes = None if is_shared(entry.scope) else store.scopes_of(entry.scope)
    sessions = store.sessions.latest(scopes, _SESSIONS_REPLAYED)
    calls, stopped = 0, list[Stopped]()
    for session in sessions:
        observations = list(map(as_observation, store.ledger.rows_of(session.id)))
        calls += sum(observation.tool is not None for observation in observations)
        stopped += _SessionReplay(session, enforced, str(store.home.user)).stops(observations)
    return Preview(len(sessions), calls, sorted(stopped, key=lambda found: found.time, reverse=True))


class _SessionReplay:
    def __init__(self, session: Session, enforced: Enforced, user_home: str) -> None:
        self._session = session
        self._enforced = enforced
        self._user_home = user_home
        self._progress = Progress([])
        self._judge = Judge(lambda: self._progress)

    def stops(self, observations: list[Observation]) -> Iterator[Stopped]:
        events = [observation for observation in observations if observation.kind in ("prompt", "reply", "tool")]
        for event, following in zip(events, [*events[1:], None], strict=False):
            text = ""
            if event.tool:
                text = self._stopped_call(event, event.tool)
            elif event.kind == "reply" and (following is None or following.kind == "prompt"):
                text = _END_OF_TURN if any(map(self._judge.before_finish, self._enforced.checks)) else ""
            if text:
                yield Stopped(self._session.id, event.time, text)

    def _stopped_call(self, event: Observation, tool: ToolCall) -> str:
        """The call in a few words, if it would have been stopped. It then goes on as it really did."""
        session, name, arguments = self._session, tool.name, tool.input
        if name.lower() in SHELL_TOOLS:
            name, arguments = "Bash", {**arguments, "command": command_line(arguments.get("command"))}
        cwd = event.cwd or session.cwd
        call = Call(name, arguments, Place(cwd, [session.root or cwd, session.folder], self._user_home, on_disk=False))
        reasons = [self._judge.before_call(self._enforced, check, call) for check in self._enforced.checks]
        required = {check.value for check in self._enforced.checks if check.kind == "require"}
        if required and tool.status in ("done", "error"):
            is_unknown = tool.exit_code is None and name == "Bash"
            has_failed = tool.status == "error" or bool(tool.exit_code) or (is_unknown and reports_failure(tool.output))
            self._progress.note_call(call, required, has_failed)
        if not any(reasons):
            return ""
        if name == "Bash":
            return shorten(flatten(arguments["command"]), 200)
        return f"{name} {', '.join(next(iter(call.inside(write)), write.path) for write in call.writes[:3])}"
