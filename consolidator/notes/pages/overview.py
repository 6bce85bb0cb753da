"""A project's `README.md`: its commands, busiest files, lessons, topics and recent sessions."""

from collections.abc import Iterator

from consolidator.extract.facts import Entity, SessionFacts
from consolidator.extract.steps import OUTSIDE
from consolidator.notes.markdown import code, escape
from consolidator.notes.pages.base import Fact, PageContext, Reference, render_page, section
from consolidator.notes.pages.kinds import LESSON_KINDS, PageKey
from consolidator.notes.pages.session import summary
from consolidator.text.prose import count_of

_LISTED = 15
_FILES = 8
_CHECK_NAMES = {"test": "Test", "types": "Types", "lint": "Lint", "build": "Build"}


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    """Files and commands have no pages of their own. They are only added up here."""
    for file in session.files:
        if not file.path.startswith(OUTSIDE) and file.action != "delete":
            yield Fact(PageKey("file", file.path), session.end, "", file.edits)
    for check in session.checks:
        if check.outcome == "passed" and len(check.command) < 200:
            data = {"narrow": check.narrow, "runs": check.runs}
            yield Fact(PageKey("command", check.command), session.end, check.kind, data)


def render(page: PageKey, context: PageContext) -> str:
    facts, scope = context.facts, context.scope
    commands = [
        f"- {_CHECK_NAMES[kind]}: {code(command)} (last passed {day})"
        for kind, command, day in facts.working_commands(scope, for_each_kind=2)
    ]
    files = [
        f"- {context.topic_link(Entity(path, 'file'))} in {count_of(count, 'session')}"
        for path, count in facts.most_changed_files(scope, _FILES)
    ]
    topics = facts.most_mentioned(scope, "topic", 2 * _LISTED)
    topics = [topic for topic in topics if context.locate(PageKey.of("topic", topic.name))]
    sessions = facts.latest(scope, "session", _LISTED)
    blocks = [
        f"Memory of {code(context.project_id)}.",
        section("Commands that work", commands),
        section("Most-changed files", files),
        *(section(kind.folder.title(), context.listing(_lessons(kind.name, context))) for kind in LESSON_KINDS),
        section("Topics", [", ".join(map(context.topic_link, topics))] if topics else []),
        section("Recent sessions", [_session_line(session, context) for session in sessions]),
    ]
    description = f"Overview of {count_of(facts.session_count(scope), 'session')}"
    entities = [topic.name for topic in topics[:12]]
    return render_page(page, context.project_name, description, sessions[0].date, entities, [], blocks)


def _lessons(kind: str, context: PageContext) -> list[Reference]:
    """Those that came up last. Decisions, which the user can also save by command, go by the day they were made."""
    lessons = context.facts.latest(context.scope, kind, _LISTED)
    if kind == "decision":
        lessons = sorted(context.saved_by_user(kind) + lessons, key=lambda lesson: lesson.date, reverse=True)
    return lessons[:_LISTED]


def _session_line(session: Reference, context: PageContext) -> str:
    ((_, facts),) = context.facts.occurrences(context.scope, session.page, SessionFacts, 1)
    return f"- {context.dated_link(session)}: {escape(summary(facts))}"
