"""Words a session for the brief. Whatever is too long is left out whole, so that nothing stops halfway."""

import shlex

from consolidator.extract.decisions.statements import is_a_rule
from consolidator.extract.excerpts import holds_json, without_links
from consolidator.extract.facts import Check, Request, SessionFacts
from consolidator.extract.requests import is_routine
from consolidator.extract.steps import OUTSIDE
from consolidator.text.prose import weight

_LONGEST_PART = 200
_SELF_EXPLAINING = 50
_ENDINGS = {
    "interrupted": "Unfinished: the user interrupted the last turn.",
    "unanswered": "Unfinished: no answer to the last request was recorded.",
    "unfinished": "Unfinished: the record ends while the agent was at work.",
}


def groups(facts: SessionFacts, label: str, has_page: bool) -> list[list[str]]:
    """Which session it is, what was asked, what was done, and what is left."""
    which = [heading(facts, label)]
    left = [*_failing(facts), *_unfinished(facts)]
    more = [f"More of that session: `consolidator show {shlex.quote(facts.id)}`"] if has_page else []
    return [which, _asked(facts), _done(facts), left[:1], left[1:] + more]


def heading(facts: SessionFacts, label: str) -> str:
    branch = f", branch {facts.branch}" if facts.branch not in ("", "HEAD") else ""
    title = f": {facts.title}" if _is_whole(facts.title) else ""
    return f"{label} ({facts.end[:10]}, {facts.agent}{branch}){title}"


def _is_whole(text: str) -> bool:
    return bool(text) and not text.endswith("…") and not holds_json(text)


def _quotable(facts: SessionFacts) -> list[Request]:
    return [request for request in facts.requests if _is_whole(request.text)]


def _followed_up(facts: SessionFacts) -> Request | None:
    """The request to know beside the last one, if that is short or changed nothing."""
    *earlier, last = _quotable(facts) or [Request("")]
    # A standing rule is no step of the work. Whether it is served is for its entry to decide.
    earlier = [request for request in earlier if request.edits or not is_a_rule(request.text)]
    if not earlier or (weight(last.text) >= _SELF_EXPLAINING and last.edits):
        return None
    worked_on = [] if last.edits else [request for request in earlier if request.edits]
    return (worked_on or earlier)[-1]


def _asked(facts: SessionFacts) -> list[str]:
    last, earlier = _quotable(facts)[-1:], _followed_up(facts)
    label = "Last asked" if last == facts.requests[-1:] else "Asked earlier"
    lines = [f"{label}: {without_links(request.text)}" for request in last]
    lines += [f"The agent answered: {request.report}" for request in last if request.report]
    if earlier:
        report = f" (The agent: {earlier.report})" if earlier.report and earlier.edits else ""
        lines.append(f"Asked earlier: {without_links(earlier.text)}{report}")
    return lines


def _done(facts: SessionFacts) -> list[str]:
    lines = []
    if facts.files:
        inside = [file.path for file in facts.files if not file.path.startswith(OUTSIDE)]
        lines.append(f"Changed: {_some(inside or [file.path for file in facts.files], ', ')}")
    if facts.last_report:
        lines.append(f"The agent's last words: {facts.last_report}")
    if facts.commits and _is_whole(facts.commits[-1].subject):
        lines.append(f"Last commit: {facts.commits[-1].sha} {facts.commits[-1].subject}".replace("  ", " "))
    if facts.pull_requests:
        lines.append(f"Pull request: {facts.pull_requests[-1].url}")
    return lines


def _failing(facts: SessionFacts) -> list[str]:
    return [_failure(check) for check in facts.checks if check.outcome == "failed"][:2]


def _failure(check: Check) -> str:
    command, error = (
        text if _is_whole(text) and len(text) <= _LONGEST_PART else "" for text in (check.command, check.error)
    )
    return f"Left failing: {command or f'a {check.kind} command'}" + (f" ({error})" if error else "")


def _unfinished(facts: SessionFacts) -> list[str]:
    lines = []
    if facts.todos:
        lines.append(f"Left to do: {_some(facts.todos, '; ')}")
    if facts.question:
        lines.append(f"The agent asked, and had no answer: {facts.question}")
    if facts.ending:
        # A prompt such as `ship it` is no request, and yet it says what the agent was doing.
        is_routine_step = _is_whole(facts.last_prompt) and is_routine(facts.last_prompt)
        said = f" The user had just said “{facts.last_prompt}”." if is_routine_step else ""
        lines.append(_ENDINGS[facts.ending] + said)
    if facts.uncommitted:
        lines.append(f"Edited after the last commit: {_some(facts.uncommitted, ', ')}")
    return lines


def _some(items: list[str], separator: str) -> str:
    """The first few whole items, and how many more there are."""
    kept: list[str] = []
    for item in filter(_is_whole, items):
        if len(kept) == 5 or len(separator.join([*kept, item])) > _LONGEST_PART * 3 // 4:
            break
        kept.append(item)
    more = len(items) - len(kept)
    if not kept:
        return f"{more} in all"
    return separator.join(kept) + (f"{separator}and {more} more" if more else "")
