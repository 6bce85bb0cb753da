"""Joins a session's mined decisions with the drafted ones and with its earlier pages, so that each has one page."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from consolidator.extract.corrections.grounding import overlap
from consolidator.extract.facts import Decision, SessionFacts
from consolidator.gate.rules import pieces_of
from consolidator.model import Session
from consolidator.notes.pages.decision import decision_on, page_of
from consolidator.store.store import Store
from consolidator.text.prose import digest, weight

_TELLING_QUOTE = 20
"""A shorter one, such as `yes`, can stand for several decisions of one session."""


def unconfirmed_key(session: str, decision: Decision) -> str:
    """Marks a mined decision whose prompt a model has read without finding it there."""
    return digest("unconfirmed", session, decision.quote, decision.title)


def is_same(one: Decision, other: Decision) -> bool:
    if "menu" in (one.form, other.form) or not overlap(one.quote, other.quote):
        return False
    return one.time == other.time or min(weight(one.quote), weight(other.quote)) >= _TELLING_QUOTE


class DecisionPages:
    """Settles which decisions each session has, and the page of each."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._orphans: dict[str, dict[str, list[Decision]]] = {}

    def settle(self, session: Session, facts: SessionFacts) -> list[Decision]:
        """Call it while the store still has the session's earlier facts."""
        earlier = [*self._store.facts.decisions_of(session.id), *self._without_facts(session)]
        drafted = self._store.llm_findings.all(Decision, session.id).values()
        chosen = [
            _completed(decision, facts.decisions)
            for decision in sorted(drafted, key=lambda decision: (decision.time, decision.title))
            if self._is_still_said(session, decision)
        ]
        # What an earlier release found stays, even if the rules would not find it now.
        released = [old for old in earlier if not old.form and not old.credit and self._is_still_said(session, old)]
        for decision in facts.decisions:
            if not any(other.credit and is_same(decision, other) for other in chosen):
                chosen.append(decision)
        chosen = _on_earlier_pages(chosen, earlier)
        taken = set(map(page_of, chosen))
        chosen += [old for old in released if page_of(old) not in taken and not any(is_same(old, d) for d in chosen)]
        is_done = self._store.llm_tasks.is_done
        return [one for one in chosen if one.credit or not is_done(unconfirmed_key(session.id, one))]

    def _is_still_said(self, session: Session, decision: Decision) -> bool:
        return self._store.was_said(session.id, pieces_of(decision.quote), by_user=True)

    def _without_facts(self, session: Session) -> list[Decision]:
        """What the pages say that cite this session and have no facts, as after the database was lost."""
        if session.scope not in self._orphans:
            by_session = self._orphans[session.scope] = defaultdict(list)
            for page in self._store.index.pages_without_facts("decision", self._store.scopes_of(session.scope)):
                for cited in page.evidence:
                    by_session[cited.session].append(decision_on(page, cited))
        return self._orphans[session.scope].get(session.id, [])


def _completed(drafted: Decision, mined: list[Decision]) -> Decision:
    """The drafter's words, with what the rules read of the agent's offer."""
    same = next((decision for decision in mined if is_same(drafted, decision)), None)
    if same is None:
        return drafted
    return replace(
        drafted,
        context=drafted.context or same.context,
        question=drafted.question or same.question,
        reason=drafted.reason or same.reason,
    )


def _on_earlier_pages(decisions: list[Decision], earlier: list[Decision]) -> list[Decision]:
    """A decision that has a new title keeps its page, so that the user's edit or deletion of it still holds."""
    tests: list[Callable[[Decision, Decision], bool]] = [
        lambda new, old: new.title == old.title or page_of(new) == page_of(old),
        is_same,
        lambda new, old: new.quote == old.quote and new.form != "menu" and new.time[:10] == old.time[:10],
        lambda new, old: new.time == old.time and "menu" not in (new.form, old.form),
    ]
    result, waiting, free = list(decisions), list(range(len(decisions))), list(earlier)
    for matches in tests:
        for index in list(waiting):
            if old := next((old for old in free if matches(decisions[index], old)), None):
                free.remove(old)
                waiting.remove(index)
                if page_of(old) != page_of(decisions[index]):
                    result[index] = replace(decisions[index], page=page_of(old).key)
    return result
