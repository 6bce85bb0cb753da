"""What several sessions said about one technology, package, file, symbol, error or term."""

from collections.abc import Iterator
from itertools import groupby

from consolidator.extract.facts import Entity, Mention, SessionFacts
from consolidator.language.names import named_in
from consolidator.notes.markdown import quoted
from consolidator.notes.pages.base import Fact, FactSource, PageContext, Reference, render_page, section
from consolidator.notes.pages.kinds import LESSON_KINDS, PageKey
from consolidator.text.prose import count_of

_SESSIONS_READ = 200
_MENTIONS = 20
_OTHERS = 5
_LEAST_SAID = 2
_SPEAKERS = {"user": "User: ", "agent": "Agent: ", "": ""}
_LESSONS = 15


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    for entity in session.entities:
        yield Fact(PageKey.of("topic", entity.name), session.start, entity.name, entity)


def is_worth_writing(page: PageKey, scope: str, facts: FactSource) -> bool:
    """A bare list of the sessions that touched something tells nothing that search does not."""
    said = len(_mentions(facts.occurrences(scope, page, Entity, _SESSIONS_READ)))
    if said >= _LEAST_SAID:
        return True
    lessons = facts.lessons_about(scope, page, _LESSONS)
    return said + sum(_tells_of(lesson, page.key) for lesson in lessons) >= _LEAST_SAID


def _tells_of(lesson: Reference, name: str) -> bool:
    """A decision may only mention it in passing, as an example in the agent's question."""
    return lesson.page.kind != "decision" or name in " ".join([lesson.title, *named_in(lesson.title)]).lower()


def _mentions(sessions: list[tuple[Reference, Entity]]) -> list[tuple[Reference, Mention]]:
    """Newest first. A sentence that returns is given once, with the session that had it last."""
    found: dict[str, tuple[Reference, Mention]] = {}
    for session, entity in reversed(sessions):
        for mention in entity.said:
            found.setdefault(mention.text.replace("`", "").lower(), (session, mention))
    return list(found.values())


def render(page: PageKey, context: PageContext) -> str:
    sessions = context.facts.occurrences(context.scope, page, Entity, _SESSIONS_READ)
    total = context.facts.session_count(context.scope, page)
    lessons = context.facts.lessons_about(context.scope, page, _LESSONS)
    latest_session, entity = sessions[-1]
    blocks = [f"{entity.kind.title()} in {context.project_link}."]
    for kind in LESSON_KINDS:
        of_kind = [lesson for lesson in lessons if lesson.page.kind == kind.name]
        blocks.append(section(kind.folder.title(), context.listing(of_kind)))
    mentions = _mentions(sessions)[:_MENTIONS]
    said = []
    for session, group in groupby(mentions, lambda found: found[0]):
        said.append(f"- {context.dated_link(session)}")
        said += [f"  - {_SPEAKERS[mention.speaker]}{quoted(mention.text)}" for _, mention in group]
    shown = {session.page for session, _ in mentions}
    others = context.listing(session for session, _ in reversed(sessions) if session.page not in shown)[:_OTHERS]
    if more := total - len(shown) - len(others):
        others.append(f"- {count_of(more, 'more session')}")
    blocks += [section("What was said", said), section("Other sessions", others)]
    description = f"{entity.kind.title()} that came up in {count_of(total, 'session')}"
    return render_page(page, entity.name, description, latest_session.date, [entity.name], [entity.kind], blocks)
