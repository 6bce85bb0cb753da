"""One pass over a session's observations, in bounded memory, that gathers all its facts."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from consolidator.extract.attempts import attempt_in
from consolidator.extract.changes import Changes, Todos
from consolidator.extract.checks import Checks, not_failing_with
from consolidator.extract.corrections.scorer import Corrections
from consolidator.extract.decisions.finder import Decisions
from consolidator.extract.entities import Entities
from consolidator.extract.excerpts import aside_in, is_announcement, question_in, report_in, request_in
from consolidator.extract.facts import Ending, SessionFacts
from consolidator.extract.fixes import Fixes
from consolidator.extract.requests import Requests, is_routine
from consolidator.extract.steps import OUTSIDE, folder_of, to_step
from consolidator.extract.titles import session_title, titles_of_work
from consolidator.language.pasted import outside_fences
from consolidator.model import Session
from consolidator.observations import Observation
from consolidator.redact import redact
from consolidator.text.prose import fold, shorten, weight

_SHORT_REPLY = 16
_CLOSING_LINES = 6
_CLOSING_LENGTH = 600


def extract_session(session: Session, observations: Iterable[Observation]) -> SessionFacts | None:
    """None for a session with neither a prompt nor a tool call."""
    extraction = Extraction.of(session)
    for observation in observations:
        extraction.see(observation)
    return extraction.result()


@dataclass(slots=True)
class Extraction:
    """All that is known part of the way through a session. Its fields, and theirs, are what `resuming` saves."""

    session: Session
    fixes: Fixes
    entities: Entities
    counts: Counter[str] = field(default_factory=Counter)
    requests: Requests = field(default_factory=Requests)
    changes: Changes = field(default_factory=Changes)
    todos: Todos = field(default_factory=Todos)
    checks: Checks = field(default_factory=Checks)
    corrections: Corrections = field(default_factory=Corrections)
    decisions: Decisions = field(default_factory=Decisions)
    folders: dict[str, str] = field(default_factory=dict)
    """Where each check last ran."""
    context: dict[str, str] = field(default_factory=dict)
    final_replies: list[str] = field(default_factory=list)
    """The last reply of each of the last turns."""
    start: str = ""
    end: str = ""
    last_kind: str = ""
    last_prompt: str = ""
    reply: str = ""

    @classmethod
    def of(cls, session: Session) -> "Extraction":
        return cls(session, Fixes(session.root), Entities(fold(posixpath.basename(session.folder))))

    def see(self, observation: Observation) -> None:
        observation.text = redact(observation.text)  # an earlier release may have missed a secret
        kind = observation.kind
        if kind == "context":
            self._see_context(observation)
        if kind not in ("prompt", "reply", "tool", "interrupt"):
            return
        self.counts[kind] += 1
        self.start, self.end = self.start or observation.time, observation.time
        if kind == "prompt":
            self._see_prompt(observation)
        elif kind == "reply":
            self.reply = observation.text
            self.requests.see_reply(observation.text)
            self.entities.see_text(observation.text, "reply")
            self.fixes.see_reply(observation.text)
            self.corrections.see_reply(observation.text)
            self.decisions.see_reply(observation.text)
        elif kind == "tool":
            self._see_tool(observation)
        else:
            self.corrections.see_interrupt()
        self.last_kind = kind

    def _see_context(self, observation: Observation) -> None:
        if observation.origin == "pull_request":
            self.changes.see_pull_request(observation.text)
        elif observation.origin in ("plan", "command"):
            self.context.setdefault(observation.origin, observation.text)
            self.requests.see_other_start(observation.time)
        elif observation.text:
            self.context[observation.origin] = observation.text

    def _see_prompt(self, prompt: Observation) -> None:
        if prompt.origin not in ("answer", "rewound"):
            self.requests.see_prompt(prompt.text, prompt.time)
        self.changes.is_handed_in = False
        self.entities.see_text(prompt.text, "prompt")
        self.corrections.see_prompt(prompt)
        self.fixes.see_prompt(prompt)
        self.decisions.see_prompt(prompt)
        if self.reply:
            self.final_replies = [*self.final_replies[-2:], self.reply]
        self.last_prompt, self.reply = prompt.text, ""

    def _see_tool(self, observation: Observation) -> None:
        step = to_step(observation, self.session)
        attempt = attempt_in(step)
        if attempt:
            self.checks.see(attempt)
            self.folders.update((part.text, folder_of(step, self.session)) for part in attempt.parts if part.kind)
        self.fixes.see(step, attempt)
        self.changes.see(step)
        self.corrections.see_step(step)
        self.decisions.see_tool(observation, len(step.edits))
        self.entities.see_step(step, attempt.error if attempt else "")
        self.requests.see_call(len(step.edits))
        if observation.tool and not observation.origin:
            self.todos.see(observation.tool)

    def result(self) -> SessionFacts | None:
        """This ends the extraction: what was open is closed."""
        if not (self.counts["prompt"] or self.counts["tool"]):
            return None
        fixes = self.fixes.result()
        requests, checks = self.requests.result(), not_failing_with(self.checks.result(), fixes)
        for check in checks:
            check.folder = self.folders.get(check.command, "")
        last_reply = self.reply if self.last_kind == "reply" else ""
        ending = self._ending()
        last_report = aside_in(self.reply) if ending in ("unfinished", "interrupted") else report_in(last_reply)
        branch = self.changes.branch or self.session.branch
        work = titles_of_work(self.requests.turns, self.changes, branch, fixes)
        return SessionFacts(
            id=self.session.id,
            agent=self.session.agent,
            branch=branch,
            title=session_title(self.context, work, self.requests, checks, self.start)
            or f"Session in {self.session.agent}",
            start=self.start,
            end=self.end,
            prompts=self.counts["prompt"],
            events=self.counts.total(),
            asked=[request.text for request in requests if request.text],
            requests=requests,
            last_report="" if requests and requests[-1].report == last_report else last_report,
            question=question_in(last_reply),
            closing=_closing_words([*self.final_replies, self.reply]),
            ending=ending,
            last_prompt=request_in(self.last_prompt),
            todos=self.todos.result(),
            files=sorted(self.changes.files.values(), key=lambda file: (file.path.startswith(OUTSIDE), -file.edits)),
            uncommitted=self.changes.uncommitted,
            commits=self.changes.commits,
            pull_requests=list(self.changes.pull_requests.values()),
            checks=checks,
            entities=self.entities.result(),
            fixes=fixes,
            decisions=self.decisions.result(),
            corrections=self.corrections.result(),
        )

    def _ending(self) -> Ending:
        if self.last_kind == "interrupt":
            return "" if self.last_prompt.strip().lower() in ("exit", "quit") else "interrupted"
        if not self.counts["reply"]:  # some programs record none
            return ""
        if self.last_kind == "prompt":
            return "" if is_routine(self.last_prompt) else "unanswered"
        if self.last_kind == "tool" and self.changes.is_handed_in:
            return ""
        only_announces = not report_in(self.reply) and is_announcement(self.reply[:300])
        return "unfinished" if self.last_kind == "tool" or only_announces else ""


def _closing_words(replies: list[str]) -> list[str]:
    """The opening lines of the last reply, or of the one before when the last is only `Done.`"""
    replies = [reply for reply in replies if reply]
    if not replies:
        return []
    reply = replies[-1]
    if weight(reply) < _SHORT_REPLY and len(replies) > 1 and weight(replies[-2]) >= _SHORT_REPLY:
        reply = replies[-2]
    lines: list[str] = []
    room = _CLOSING_LENGTH
    for line in map(str.strip, outside_fences(reply)):
        if re.search(r"\w", line) and not line.startswith(("|", "::")) and "───" not in line:
            if len(lines) == _CLOSING_LINES or room < 60:
                break
            lines.append(shorten(line.lstrip("#> "), room))
            room -= weight(lines[-1])
    # A last line that introduces something that was left out would hang in the air.
    while len(lines) > 1 and lines[-1].rstrip("*").endswith((":", "：")):
        lines.pop()
    return lines
