"""Saves a decision that a model or the session's agent has worded. It must rest on the user's own words."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from consolidator.actions.remember import tidy
from consolidator.entries.changes import raise_if_refused
from consolidator.entries.drafts import listed
from consolidator.entries.quotes import Said, context_of
from consolidator.errors import RefusedError
from consolidator.extract.corrections.grounding import is_mostly_in, new_words, unfounded_names
from consolidator.extract.decisions.offers import plain_text
from consolidator.extract.facts import Decision
from consolidator.extract.titles import as_title
from consolidator.language.names import named_in
from consolidator.language.provenance import source_of
from consolidator.model import Refusal
from consolidator.notes.markdown import one_line
from consolidator.notes.pages.decision import page_of
from consolidator.pages.decisions import is_same
from consolidator.pages.facts import extract_facts, plan_pages
from consolidator.store.store import Store
from consolidator.text.prose import digest, flatten, shorten, weight
from consolidator.workers import Workers

_MOST_ALTERNATIVES = 4
_UNMISTAKABLE_QUOTE = 40


@dataclass(frozen=True)
class DraftedChoice:
    """A drafter's words for a decision."""

    title: str
    credit: str
    reason: str = ""
    alternatives: list[str] = field(default_factory=list)


def save_drafted(store: Store, choice: DraftedChoice, said: Said) -> Decision:
    """It takes the place of an earlier draft of the same decision. The caller plans the pages."""
    decision, session = _grounded(store, choice, said), said.evidence.session
    findings = store.llm_findings
    for key, other in findings.all(Decision, session).items():
        if is_same(decision, other):
            findings.drop(Decision, key)
    if weight(decision.quote) >= _UNMISTAKABLE_QUOTE:  # the same prompt, sent again in another session
        same = (other for other in findings.all(Decision).values() if other.quote == decision.quote)
        decision = next((replace(decision, title=other.title) for other in same), decision)
    findings.save(digest(session, decision.quote, decision.time), decision, session)
    return decision


def _grounded(store: Store, choice: DraftedChoice, said: Said) -> Decision:
    """A title that says too much is refused. A reason or an alternative that nobody gave is left out."""
    quote, time = said.evidence.quote, said.prompt.time
    title = as_title(one_line(tidy(choice.title)), time)
    if not title:
        raise RefusedError([Refusal("format", "The decision has no title. Name the choice.")])
    if said.source in ("quoted", "pasted", "rewound"):
        message = "The user pasted those words or took them back. Quote the ones that they typed."
        raise RefusedError([Refusal("trust", message)])
    # A title reaches agents in the brief. The user may have picked from what the agent had just offered.
    context = f"{said.prompt.text}\n{context_of(store, said)}"
    if words := unfounded_names(title, [quote], context) or new_words(title, context):
        message = f"With {listed(words)}, the title says more than the user did. Build it from their words."
        raise RefusedError([Refusal("trust", message)])
    reason = one_line(tidy(choice.reason)).rstrip(".。")
    is_users = bool(reason) and reason.lower() in flatten(said.prompt.text).lower()
    is_agents = not is_users and _bare(reason) in _bare(_reply_before(store, said))
    alternatives = [shorten(one_line(tidy(name)), 100) for name in choice.alternatives if name.strip()]
    alternatives = [name for name in alternatives if is_mostly_in(name, context)]
    return Decision(
        title,
        quote,
        time,
        reason=shorten(reason, 240) if is_users and source_of(reason, said.prompt.text) == "own" else "",
        entities=named_in(f"{title} {quote}")[:8],
        credit=choice.credit,
        agent_reason=shorten(reason, 240) if is_agents else "",
        alternatives=[name for name in alternatives if not unfounded_names(name, [quote], context)][
            :_MOST_ALTERNATIVES
        ],
        form="stated",
    )


def _bare(text: str) -> str:
    return plain_text(text).replace("`", "").lower()


def _reply_before(store: Store, said: Said) -> str:
    return "\n".join(store.ledger.replies_before(said.evidence.session, said.prompt.time))


def decide_for_agent(store: Store, choice: DraftedChoice, quote: str, cwd: str) -> tuple[Path, Decision]:
    said = _typed_here(store, tidy(quote), cwd)
    session = store.sessions.get(said.evidence.session)
    assert session is not None  # it holds the prompt
    with store.landing("Save an agent's decision") as plan:
        drafted = save_drafted(store, choice, said)
        plan_pages(store, plan.batch, extract_facts(store, [session], Workers()))
        raise_if_refused(plan.batch.refusals)
        saved = next(one for one in store.facts.decisions_of(session.id) if one.title == drafted.title)
        if store.is_forgotten(session.scope, page_of(saved).id):
            raise RefusedError([Refusal("forgotten", "The user deleted this decision's page. Leave it out.")])
    scopes = store.scopes_of(session.scope)
    return next(path for scope, path in store.index.paths_with_id(page_of(saved).id) if scope in scopes), saved


def _typed_here(store: Store, quote: str, cwd: str) -> Said:
    """The latest prompt of this project that holds the quote."""
    scopes = store.projects().scopes_at(cwd)
    words = (word.strip('"“”「」….。') for word in quote.replace("’", " ").replace("'", " ").split())
    longest = max(words, key=len, default="")
    prompts = (
        prompt
        for prompt in (store.ledger.prompts_holding(longest) if longest else ())
        if (session := store.sessions.get(prompt.session)) and session.scope in scopes
    )
    if said := Said.find(quote, prompts):
        return said
    message = (
        "The user did not type that quote in this project. Copy their sentence word for word, or all of a short "
        "message. What they pick in a multiple-choice question is recorded without this tool."
    )
    raise RefusedError([Refusal("evidence", message)])
