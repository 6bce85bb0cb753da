"""A session on about one screen."""

from consolidator.extract.facts import Check, FileChange, SessionFacts
from consolidator.notes.entry import credit_line
from consolidator.notes.markdown import blockquote, code, literal, quoted
from consolidator.notes.names import slug
from consolidator.notes.pages.base import PageContext, PageKey, render_page, section, some, words
from consolidator.notes.pages.project import fix_title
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


def session_page(facts: SessionFacts, place: PageContext, narrated: str = "") -> str:
    blocks = [
        _byline(facts, place),
        narrated,
        section("Asked", _asked(facts)),
        section("Changed", _changed(facts)),
        section("Checks", _checks(facts.checks)),
        section("Left open", _left_open(facts)),
        section("Learned", _learned(facts, place)),
        section("Closing words", [blockquote(line) for line in facts.closing]),
        section("About", [", ".join(map(place.topic, facts.entities))] if facts.entities else []),
    ]
    names = [entity.name for entity in facts.entities]
    tags = [slug(facts.agent), *(["left-open"] if _left_open(facts) else [])]
    return render_page(
        PageKey("session", facts.id), facts.title, summary(facts), facts.date, names, tags, blocks, facts.events
    )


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


def _byline(facts: SessionFacts, place: PageContext) -> str:
    start, end = (time[:16].replace("T", " ") for time in (facts.start, facts.end))
    span = start if start == end else f"{start} to {end.removeprefix(facts.date).strip()}"
    branch = [f"branch {code(facts.branch)}"] if facts.branch not in ("", "HEAD") else []
    return " · ".join([f"{span} UTC", words(facts.agent), place.project, *branch])


def _asked(facts: SessionFacts) -> list[str]:
    blocks = [blockquote(text) for text in facts.asked]
    if facts.prompts > len(facts.asked):
        blocks.append(f"And {count_of(facts.prompts - len(facts.asked), 'more prompt')}.")
    return ["\n\n".join(blocks)] if blocks else []


def _file(change: FileChange) -> str:
    return code(change.path) + {"add": " (new)", "delete": " (deleted)"}.get(change.action, "")


def _changed(facts: SessionFacts) -> list[str]:
    lines = [f"- Files: {some([_file(change) for change in facts.files], _FILES)}"] if facts.files else []
    earlier = len(facts.commits) - _COMMITS
    lines += [f"- {count_of(earlier, 'earlier commit')}"] * (earlier > 0)
    for commit in facts.commits[-_COMMITS:]:
        lines.append(f"- Commit {code(commit.sha) + ' ' if commit.sha else ''}{quoted(commit.subject)}")
    earlier = len(facts.pull_requests) - _PULL_REQUESTS
    lines += [f"- {count_of(earlier, 'earlier pull request')}"] * (earlier > 0)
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
    return lines + [f"- {count_of(len(known) - _CHECKS, 'other check')}"] * (len(known) > _CHECKS)


def _left_open(facts: SessionFacts) -> list[str]:
    lines = [
        f"- Still failing: {code(shorten(check.command, 110))}" + (f" with {code(check.error)}" if check.error else "")
        for check in facts.checks
        if check.outcome == "failed"
    ][:_OPEN_ITEMS]
    if facts.todos:
        lines.append(f"- Not ticked off: {some([quoted(todo) for todo in facts.todos], _OPEN_ITEMS + 1)}")
    if facts.uncommitted:
        lines.append(f"- Edited after the last commit: {some([code(path) for path in facts.uncommitted], _OPEN_ITEMS)}")
    if facts.ending == "interrupted":
        lines.append("- The last turn was interrupted.")
    elif facts.ending == "unanswered":
        lines.append(f"- No answer was recorded to {quoted(facts.last_prompt)}")
    return lines


def _learned(facts: SessionFacts, place: PageContext) -> list[str]:
    lessons = [("Decided", PageKey.of("decision", item.title), item.title) for item in facts.decisions]
    lessons += [("Fixed", PageKey.of("fix", item.signature), fix_title(item)) for item in facts.fixes]
    lines = [f"- {verb}: {place.link(page, words(title))}" for verb, page, title in lessons if place.locate(page)]
    return lines[:_LESSONS] + [f"- And {len(lines) - _LESSONS} more"] * (len(lines) > _LESSONS)
