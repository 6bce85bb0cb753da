"""A choice that the user made, in their own words."""

import re
from collections.abc import Iterator

from consolidator.extract.facts import Decision, SessionFacts
from consolidator.language.dates import pin_dates
from consolidator.model import Evidence, Note
from consolidator.notes import frontmatter
from consolidator.notes.entry import credit_in, credit_line
from consolidator.notes.evidence import cited
from consolidator.notes.markdown import literal, quoted, unescape
from consolidator.notes.pages.base import Fact, PageContext, render_page, words
from consolidator.notes.pages.kinds import PageKey
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

_OCCURRENCES = 10
_ASKED = "The agent asked"
_CHOSEN = "Chosen, in the agent's words"
_REASON = "Reason"
_AGENT_REASON = "The agent said of it"
_OFFERED = "The agent also offered"
_ALTERNATIVES = "Alternatives"
_LABELLED_LINE = lazy(r"(?m)^\*\*([\w ,']{1,40}):\*\* (.+)$")


def page_of(decision: Decision) -> PageKey:
    return PageKey("decision", decision.page) if decision.page else PageKey.of("decision", decision.title)


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    for decision in session.decisions:
        yield Fact(page_of(decision), decision.time, decision.title, decision)


def render(page: PageKey, context: PageContext) -> str:
    occurrences = context.facts.occurrences(context.scope, page, Decision, _OCCURRENCES)
    first = occurrences[0][1]
    reason = next((decision.reason for _, decision in occurrences if decision.reason), "")
    blocks = [_labelled(_ASKED, first.question)]
    for session, decision in occurrences:
        day, where = decision.time[:10], context.link(session.page, words(session.title))
        did = "picked this from the agent's options" if decision.form == "menu" else "said"
        blocks.append(
            f"On {day}, in {where}, the user {did}:\n{cited(Evidence(decision.quote, session.page.key, day))}"
        )
    blocks += [
        _labelled(_CHOSEN, first.context),
        _labelled(_REASON, reason),
        _labelled(_AGENT_REASON, first.agent_reason),
        _labelled(_ALTERNATIVES if first.credit else _OFFERED, *first.alternatives),
        credit_line(first.credit) if first.credit else "",
        f"Project: {context.project_link}",
    ]
    description = pin_dates(reason or _gist(first), first.time)
    return render_page(page, first.title, description, first.time[:10], first.entities, [], blocks)


def _labelled(label: str, *texts: str) -> str:
    shown = [quoted(text) for text in texts if text]
    return f"**{label}:** {', '.join(shown)}" if shown else ""


def _gist(decision: Decision) -> str:
    """`yes` and `option B` describe nothing."""
    if decision.agent_reason:
        return shorten(f"The agent said: {decision.agent_reason}", 150)
    return shorten(decision.quote, 150) if decision.form in ("", "stated") else decision.title


def decision_on(page: Note, quote: Evidence) -> Decision:
    """Reads a decision back from its page."""
    said = {
        label: [unescape(text) for text in re.findall("“([^“”]*)”", line)]
        for label, line in _LABELLED_LINE.findall(page.body)
    }

    def one(label: str) -> str:
        return "".join(said.get(label, [])[:1])

    return Decision(
        page.title,
        quote.quote,
        f"{quote.date}T00:00:00.000Z",
        reason=one(_REASON),
        context=one(_CHOSEN),
        entities=page.entities,
        credit=credit_in(page.body),
        question=one(_ASKED),
        agent_reason=one(_AGENT_REASON),
        alternatives=said.get(_ALTERNATIVES) or said.get(_OFFERED, []),
        form="stated",
        page=PageKey.from_id(page.id).key,
    )


def stated_decision_page(page: PageKey, title: str, reason: str, day: str, entities: list[str]) -> str:
    """A decision that the user saved by command. It is their prose, so the gate judges it as it stands."""
    fields: dict[str, frontmatter.Value] = {"title": title, "type": "decision", "description": reason or title}
    fields |= {"date": day, "entities": list(dict.fromkeys(entities)), "tags": ["decision"], "id": page.id}
    blocks = [f"# {literal(title)}", f"Settled by the user on {day}."]
    if reason:
        blocks.append(f"**Reason:** {literal(reason)}")
    return frontmatter.render(fields) + "\n" + "\n\n".join(blocks) + "\n"
