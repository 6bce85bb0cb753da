"""Gathers the stored facts that one page needs, and renders it."""

from collections.abc import Callable

from consolidator.extract.facts import Decision, Entity, Fix, SessionFacts
from consolidator.notes.pages.base import PageContext, PageKey, Reference
from consolidator.notes.pages.project import Overview, decision_page, fix_page, overview_page, topic_page
from consolidator.notes.pages.session import session_page, summary
from consolidator.store.ledger.facts import Facts
from consolidator.store.records import Project

_OCCURRENCES = 10
_TOPIC_SESSIONS = 25
_LISTED = 15


def render(
    facts: Facts,
    project: Project,
    page: PageKey,
    place: PageContext,
    stated: Callable[[], list[Reference]],
    narrated: str,
) -> str:
    """`stated` gives the decisions that the user saved, which no session feeds."""
    scope = project.slug
    if page.kind == "session":
        return session_page(facts.occurrences(scope, page, SessionFacts, 1)[0][1], place, narrated)
    if page.kind == "decision":
        return decision_page(page, facts.occurrences(scope, page, Decision, _OCCURRENCES), place)
    if page.kind == "fix":
        return fix_page(page, facts.occurrences(scope, page, Fix, _OCCURRENCES), place)
    if page.kind == "topic":
        mentions = facts.occurrences(scope, page, Entity, _TOPIC_SESSIONS)
        total = origin.sessions if (origin := facts.origin(scope, page)) else 0
        return topic_page(page, mentions, total, facts.lessons_about(scope, page, _LISTED), place)
    return overview_page(_overview(facts, project, stated()), place)


def _overview(facts: Facts, project: Project, stated: list[Reference]) -> Overview:
    scope = project.slug
    sessions = facts.latest(scope, "session", _LISTED)
    return Overview(
        project_id=project.id,
        session_count=facts.session_count(scope),
        commands=facts.working_commands(scope, for_each_kind=2),
        files=facts.most_changed_files(scope, 8),
        topics=facts.main_topics(scope, 2 * _LISTED),
        decisions=sorted(stated + facts.latest(scope, "decision", _LISTED), key=lambda d: d.date, reverse=True)[
            :_LISTED
        ],
        fixes=facts.latest(scope, "fix", _LISTED),
        sessions=[(s, summary(facts.occurrences(scope, s.page, SessionFacts, 1)[0][1])) for s in sessions],
    )
