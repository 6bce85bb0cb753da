"""A file, symbol, package or term that several sessions were about."""

from collections.abc import Iterator

from consolidator.extract.facts import Entity, SessionFacts
from consolidator.notes.markdown import quoted
from consolidator.notes.pages.base import Fact, PageContext, render_page, section
from consolidator.notes.pages.kinds import LESSON_KINDS, PageKey
from consolidator.text.prose import count_of

_SESSIONS = 25
_LESSONS = 15


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    for entity in session.entities:
        yield Fact(PageKey.of("topic", entity.name), session.start, entity.name, entity)


def render(page: PageKey, context: PageContext) -> str:
    mentions = context.facts.occurrences(context.scope, page, Entity, _SESSIONS)
    total = context.facts.session_count(context.scope, page)
    lessons = context.facts.lessons_about(context.scope, page, _LESSONS)
    latest_session, entity = mentions[-1]
    blocks = [f"{entity.kind.title()} in {context.project_link}."]
    for kind in LESSON_KINDS:
        of_kind = [lesson for lesson in lessons if lesson.page.kind == kind.name]
        blocks.append(section(kind.folder.title(), context.listing(of_kind)))
    sessions = [
        f"- {context.dated_link(session)}" + (f": {quoted(seen.mention)}" if seen.mention else "")
        for session, seen in reversed(mentions)
    ]
    if total > len(mentions):
        sessions.append(f"- {count_of(total - len(mentions), 'earlier session')}")
    blocks.append(section("Sessions", sessions))
    description = f"{entity.kind.title()} that came up in {count_of(total, 'session')}"
    return render_page(page, entity.name, description, latest_session.date, [entity.name], [entity.kind], blocks)
