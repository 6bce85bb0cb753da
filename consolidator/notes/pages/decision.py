"""A choice that the user made, in their own words."""

from collections.abc import Iterator

from consolidator.extract.facts import Decision, SessionFacts
from consolidator.language.dates import pin_dates
from consolidator.model import Evidence
from consolidator.notes import frontmatter
from consolidator.notes.entry import credit_line
from consolidator.notes.evidence import cited
from consolidator.notes.markdown import literal, quoted
from consolidator.notes.pages.base import Fact, PageContext, render_page, words
from consolidator.notes.pages.kinds import PageKey
from consolidator.text.prose import shorten

_OCCURRENCES = 10


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    for decision in session.decisions:
        yield Fact(PageKey.of("decision", decision.title), decision.time, decision.title, decision)


def render(page: PageKey, context: PageContext) -> str:
    occurrences = context.facts.occurrences(context.scope, page, Decision, _OCCURRENCES)
    blocks = []
    for session, decision in occurrences:
        day, where = decision.time[:10], context.link(session.page, words(session.title))
        blocks.append(f"On {day}, in {where}, the user said:\n{cited(Evidence(decision.quote, session.page.key, day))}")
    first = occurrences[0][1]
    reason = next((decision.reason for _, decision in occurrences if decision.reason), "")
    if first.context:
        blocks.append(f"**Chosen option:** {quoted(first.context)}")
    if reason or not first.credit:
        blocks.append(f"**Reason:** {quoted(reason) if reason else 'none was given in that message.'}")
    if first.credit:
        blocks.append(credit_line(first.credit))
    blocks.append(f"Project: {context.project_link}")
    description = pin_dates(reason or shorten(first.quote, 150), first.time)
    return render_page(page, first.title, description, first.time[:10], first.entities, [], blocks)


def stated_decision_page(page: PageKey, title: str, reason: str, day: str, entities: list[str]) -> str:
    """A decision that the user saved by command. It is their prose, so the gate judges it as it stands."""
    fields: dict[str, frontmatter.Value] = {"title": title, "type": "decision", "description": reason or title}
    fields |= {"date": day, "entities": list(dict.fromkeys(entities)), "tags": ["decision"], "id": page.id}
    blocks = [f"# {literal(title)}", f"Settled by the user on {day}."]
    if reason:
        blocks.append(f"**Reason:** {literal(reason)}")
    return frontmatter.render(fields) + "\n" + "\n\n".join(blocks) + "\n"
