"""The pages that gather what several sessions of a project found."""

import re
from dataclasses import dataclass

from consolidator.extract.errors import without_place
from consolidator.extract.facts import Decision, Entity, Fix, Remedy
from consolidator.language.dates import pin_dates
from consolidator.model import Evidence
from consolidator.notes import frontmatter
from consolidator.notes.entry import credit_line
from consolidator.notes.evidence import cited
from consolidator.notes.markdown import code, escape, literal, quoted
from consolidator.notes.pages.base import OVERVIEW, PageContext, PageKey, Reference, render_page, section, some, words
from consolidator.text.prose import count_of, shorten

_FILES_IN_DETAIL = 2
_KIND_NAMES = {"test": "Test", "types": "Types", "lint": "Lint", "build": "Build"}


def fix_title(fix: Fix) -> str:
    return shorten(
        re.sub(r"(?i)^(?:error:|\[error\]) ", "", without_place(fix.error)).replace("`", "").rstrip(":."), 90
    )


def fix_page(page: PageKey, occurrences: list[tuple[Reference, Fix]], place: PageContext) -> str:
    """`occurrences` are oldest first."""
    first = occurrences[0][1]
    blocks = [f"Error signature in {place.project}: {code(first.signature)}"]
    for session, fix in reversed(occurrences):
        lines = [f"{code(fix.command)} failed with {code(fix.error)}, and passed after:", "", *_remedies(fix.remedies)]
        if fix.explanation:
            lines += ["", "The agent said:", cited(Evidence(fix.explanation, session.page.key, fix.time[:10]))]
        blocks.append(section(f"{fix.time[:10]}, in {place.link(session.page, words(session.title))}", lines))
    latest = occurrences[-1][1]
    changed = list(dict.fromkeys(remedy.path or shorten(remedy.command, 60) for remedy in latest.remedies))
    description = (
        f"{shorten(latest.command, 60)} passed after {'editing ' * bool(latest.remedies[0].path)}{some(changed, 2)}"
    )
    entities = [name for _, fix in occurrences for name in fix.entities][:12]
    return render_page(page, fix_title(first), description, first.time[:10], entities, [], blocks)


def _remedies(remedies: list[Remedy]) -> list[str]:
    lines = [f"- running {code(remedy.command)}" for remedy in remedies if remedy.command]
    paths = list(dict.fromkeys(remedy.path for remedy in remedies if remedy.path))
    for path in paths[:_FILES_IN_DETAIL]:
        edits = [remedy for remedy in remedies if remedy.path == path]
        shown = next((edit for edit in edits if edit.removed and edit.added), edits[0])
        lines.append(f"- editing {code(path)}" + f" in {len(edits)} places" * (len(edits) > 1))
        lines += [f"  - removed {code(line)}" for line in shown.removed]
        lines += [f"  - added {code(line)}" for line in shown.added]
    if rest := paths[_FILES_IN_DETAIL:]:
        lines.append(f"- editing {some([code(path) for path in rest], 6)}")
    return lines


def decision_page(page: PageKey, occurrences: list[tuple[Reference, Decision]], place: PageContext) -> str:
    blocks = []
    for session, decision in occurrences:
        day, where = decision.time[:10], place.link(session.page, words(session.title))
        blocks.append(f"On {day}, in {where}, the user said:\n{cited(Evidence(decision.quote, session.page.key, day))}")
    first = occurrences[0][1]
    reason = next((decision.reason for _, decision in occurrences if decision.reason), "")
    if first.context:
        blocks.append(f"**Chosen option:** {quoted(first.context)}")
    if reason or not first.credit:
        blocks.append(f"**Reason:** {quoted(reason) if reason else 'none was given in that message.'}")
    blocks += [credit_line(first.credit)] * bool(first.credit)
    blocks.append(f"Project: {place.project}")
    description = pin_dates(reason or shorten(first.quote, 150), first.time)
    return render_page(page, first.title, description, first.time[:10], first.entities, [], blocks)


def stated_decision_page(page: PageKey, title: str, reason: str, day: str, entities: list[str]) -> str:
    """One that the user saved. It is their prose, so the gate judges it as it stands."""
    fields: dict[str, frontmatter.Value] = {"title": title, "type": "decision", "description": reason or title}
    fields |= {"date": day, "entities": list(dict.fromkeys(entities)), "tags": ["decision"], "id": page.id}
    blocks = [
        f"# {literal(title)}",
        f"Settled by the user on {day}.",
        *([f"**Reason:** {literal(reason)}"] if reason else []),
    ]
    return frontmatter.render(fields) + "\n" + "\n\n".join(blocks) + "\n"


def topic_page(
    page: PageKey, mentions: list[tuple[Reference, Entity]], total: int, lessons: list[Reference], place: PageContext
) -> str:
    """`mentions` are the latest of `total`, oldest first."""
    session, entity = mentions[-1]
    sessions = [
        f"- {place.dated_link(reference)}" + (f": {quoted(seen.mention)}" if seen.mention else "")
        for reference, seen in reversed(mentions)
    ]
    blocks = [
        f"{entity.kind.title()} in {place.project}.",
        section("Decisions", place.listing(lesson for lesson in lessons if lesson.page.kind == "decision")),
        section("Fixes", place.listing(lesson for lesson in lessons if lesson.page.kind == "fix")),
        section(
            "Sessions", sessions + [f"- {count_of(total - len(mentions), 'earlier session')}"] * (total > len(mentions))
        ),
    ]
    description = f"{entity.kind.title()} that came up in {count_of(total, 'session')}"
    return render_page(page, entity.name, description, session.date, [entity.name], [entity.kind], blocks)


@dataclass(frozen=True)
class Overview:
    """Lists are in the order in which they are shown."""

    project_id: str
    session_count: int
    commands: list[tuple[str, str, str]]
    """Kind, command, and the day on which it last passed."""
    files: list[tuple[str, int]]
    topics: list[Entity]
    decisions: list[Reference]
    fixes: list[Reference]
    sessions: list[tuple[Reference, str]]
    """Each with a summary of its outcome."""


def overview_page(overview: Overview, place: PageContext) -> str:
    commands = [
        f"- {_KIND_NAMES[kind]}: {code(command)} (last passed {day})" for kind, command, day in overview.commands
    ]
    files = [f"- {place.topic(Entity(path, 'file'))} in {count_of(count, 'session')}" for path, count in overview.files]
    sessions = [f"- {place.dated_link(reference)}: {escape(outcome)}" for reference, outcome in overview.sessions]
    topics = [topic for topic in overview.topics if place.locate(PageKey.of("topic", topic.name))]
    blocks = [
        f"Memory of {code(overview.project_id)}.",
        section("Commands that work", commands),
        section("Most-changed files", files),
        section("Decisions", place.listing(overview.decisions)),
        section("Fixes", place.listing(overview.fixes)),
        section("Topics", [", ".join(map(place.topic, topics))] if topics else []),
        section("Recent sessions", sessions),
    ]
    description = f"Overview of {count_of(overview.session_count, 'session')}"
    date = overview.sessions[0][0].date
    return render_page(OVERVIEW, place.project_name, description, date, [t.name for t in topics[:12]], [], blocks)
