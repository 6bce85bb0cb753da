"""A project's `README.md`: its commands, busiest files, lessons, topics and recent sessions."""

from collections.abc import Iterator

from consolidator.extract.commands import is_project_command
from consolidator.extract.facts import Check, Entity, SessionFacts
from consolidator.extract.steps import OUTSIDE
from consolidator.notes.markdown import code, escape
from consolidator.notes.pages.base import Fact, PageContext, Reference, render_page, section
from consolidator.notes.pages.kinds import LESSON_KINDS, PageKey
from consolidator.notes.pages.session import summary
from consolidator.text.prose import count_of
from consolidator.tool_calls.shell import join_words

_LISTED = 15
_FILES = 8
_LONGEST_COMMAND = 160
_CHECK_NAMES = {"test": "Test", "types": "Types", "lint": "Lint", "build": "Build"}


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    """Files and commands have no pages of their own. They are only added up here."""
    for file in session.files:
        if not file.path.startswith(OUTSIDE) and file.action != "delete":
            yield Fact(PageKey("file", file.path), session.end, "", file.edits)
    for check in session.checks:
        command = _from_the_root(check)
        if check.outcome != "unknown" and len(command) <= _LONGEST_COMMAND and is_project_command(command):
            data = {"passed": check.outcome == "passed", "runs": check.runs}
            yield Fact(PageKey("command", command), session.end, check.kind, data)


def _from_the_root(check: Check) -> str:
    # A client may record the folder that the command's own `cd` led to.
    is_there = not check.folder or check.command.startswith(f"cd {check.folder}")
    return check.command if is_there else f"cd {join_words([check.folder])} && {check.command}"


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
    topics = facts.most_mentioned(scope, "topic", 20 * _LISTED)
    topics = [topic for topic in topics if context.locate(PageKey.of("topic", topic.name))][: 2 * _LISTED]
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
