"""A session on about one screen."""

from collections.abc import Iterator

from consolidator.extract.facts import Check, FileChange, SessionFacts
from consolidator.notes.entry import credit_line
from consolidator.notes.markdown import blockquote, code, literal, quoted
from consolidator.notes.names import slug
from consolidator.notes.pages.base import Fact, PageContext, join_first, render_page, section, words
from consolidator.notes.pages.kinds import LESSON_KINDS, PageKey
from consolidator.text.patterns import lazy
from consolidator.text.prose import count_of, shorten

_FILES = 8
_COMMITS = 4
_PULL_REQUESTS = 3
_CHECKS = 4
_OPEN_ITEMS = 3
_LESSONS = 4
_NARRATIVE = lazy(r"(?m)^## Summary\n\n(?:(?!## ).*\n){1,20}?\*\*Drafted by:\*\* .*")


def narrative(text: str, credit: str) -> str:
    return section("Summary", [literal(text), "", credit_line(credit)])


def narrative_in(page: str) -> str:
    """A model's summary is kept in the page alone, and carried over each time that the page is drawn."""
    found = _NARRATIVE.search(page)
    return found[0] if found else ""


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    yield Fact(PageKey("session", session.id), session.start, session.title, session)


def render(page: PageKey, context: PageContext) -> str:
    ((_, facts),) = context.facts.occurrences(context.scope, page, SessionFacts, 1)
    left_open = _left_open(facts)
    blocks = [
        _byline(facts, context),
        context.model_summary,
        section("Asked", _asked(facts)),
        section("Changed", _changed(facts)),
        section("Checks", _checks(facts.checks)),
        section("Left open", left_open),
        section("Learned", _learned(facts, context)),
        section("Closing words", _closing_words(facts)),
        section("About", [", ".join(map(context.topic_link, facts.entities))] if facts.entities else []),
    ]
    names = [entity.name for entity in facts.entities]
    tags = [slug(facts.agent)]
    if left_open:
        tags.append("left-open")
    fields = {"session": facts.id, "events": str(facts.events)}
    return render_page(page, facts.title, summary(facts), facts.date, names, tags, blocks, fields)


def summary(facts: SessionFacts) -> str:
    parts = [count_of(facts.prompts, "prompt")]
    parts.append(f"{count_of(len(facts.files), 'file')} changed" if facts.files else "no files changed")
    if facts.commits:
        parts.append(count_of(len(facts.commits), "commit"))
    if facts.pull_requests:
        parts.append(count_of(len(facts.pull_requests), "pull request"))
    outcomes = [check.outcome for check in facts.checks]
    if "failed" in outcomes:
        parts.append(f"{count_of(outcomes.count('failed'), 'check')} left failing")
    elif "passed" in outcomes:
        parts.append("checks passed")
    return ", ".join(parts)


def _byline(facts: SessionFacts, context: PageContext) -> str:
    start, end = (time[:16].replace("T", " ") for time in (facts.start, facts.end))
    span = start if start == end else f"{start} to {end.removeprefix(facts.date).strip()}"
    branch = [f"branch {code(facts.branch)}"] if facts.branch not in ("", "HEAD") else []
    return " · ".join([f"{span} UTC", words(facts.agent), context.project_link, *branch])


def _asked(facts: SessionFacts) -> list[str]:
    """Each request, with the agent's report on it."""
    blocks = []
    for request in facts.requests:
        asked = blockquote(request.text) if request.text else "A prompt with no sentence to quote."
        blocks.append(f"{asked}\n- Agent: {quoted(request.report)}" if request.report else asked)
    if facts.prompts > len(facts.requests):
        blocks.append(f"And {count_of(facts.prompts - len(facts.requests), 'more prompt')}.")
    return ["\n\n".join(blocks)] if blocks else []


def _closing_words(facts: SessionFacts) -> list[str]:
    is_from_schema_5 = any(not request.number for request in facts.requests[-1:])
    if is_from_schema_5:
        return [blockquote(line) for line in facts.closing]
    return [f"Agent: {quoted(facts.last_report)}"] if facts.last_report else []


def _file(change: FileChange) -> str:
    return code(change.path) + {"add": " (new)", "delete": " (deleted)"}.get(change.action, "")


def _changed(facts: SessionFacts) -> list[str]:
    lines = [f"- Files: {join_first([_file(change) for change in facts.files], _FILES)}"] if facts.files else []
    earlier = len(facts.commits) - _COMMITS
    if earlier > 0:
        lines.append(f"- {count_of(earlier, 'earlier commit')}")
    for commit in facts.commits[-_COMMITS:]:
        lines.append(f"- Commit {code(commit.sha) + ' ' if commit.sha else ''}{quoted(commit.subject)}")
    earlier = len(facts.pull_requests) - _PULL_REQUESTS
    if earlier > 0:
        lines.append(f"- {count_of(earlier, 'earlier pull request')}")
    for request in facts.pull_requests[-_PULL_REQUESTS:]:
        title = f" {quoted(request.title)}" if request.title else ""
        lines.append(f"- Pull request [#{request.url.rpartition('/')[2]}]({request.url}){title}")
    return lines


def _checks(checks: list[Check]) -> list[str]:
    known = [check for check in checks if check.outcome != "unknown"] or checks
    lines = []
    for check in known[:_CHECKS]:
        ended: str = "ran, with no clear result" if check.outcome == "unknown" else check.outcome
        if check.outcome == "passed" and check.failures:
            ended += f", after {count_of(check.failures, 'failure')}"
        lines.append(f"- {code(shorten(check.command, 110))} {ended}")
    if len(known) > _CHECKS:
        lines.append(f"- {count_of(len(known) - _CHECKS, 'other check')}")
    return lines


def _left_open(facts: SessionFacts) -> list[str]:
    lines = [
        f"- Still failing: {code(shorten(check.command, 110))}" + (f" with {code(check.error)}" if check.error else "")
        for check in facts.checks
        if check.outcome == "failed"
    ][:_OPEN_ITEMS]
    if facts.todos:
        lines.append(f"- Not ticked off: {join_first([quoted(todo) for todo in facts.todos], _OPEN_ITEMS + 1)}")
    if facts.uncommitted:
        paths = [code(path) for path in facts.uncommitted]
        lines.append(f"- Edited after the last commit: {join_first(paths, _OPEN_ITEMS)}")
    if facts.ending == "interrupted":
        lines.append("- The last turn was interrupted.")
    elif facts.ending == "unanswered":
        lines.append("- No answer to the last prompt was recorded.")
    elif facts.ending == "unfinished":
        lines.append("- The record ends while the agent was at work.")
    if facts.question:
        lines.append(f"- The agent asked: {quoted(facts.question)}")
    return lines


def _learned(facts: SessionFacts, context: PageContext) -> list[str]:
    lines = [
        f"- {kind.lesson_label}: {context.link(fact.page, words(fact.title))}"
        for kind in LESSON_KINDS
        for fact in kind.module.facts_in(facts)
        if context.locate(fact.page)
    ]
    if len(lines) > _LESSONS:
        return [*lines[:_LESSONS], f"- And {len(lines) - _LESSONS} more"]
    return lines
