"""Gathers the facts that `policy.decide` needs."""

from dataclasses import replace

from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.policy import ACCEPTED, Grounds, Status, Writer, decide
from consolidator.entries.quotes import quotes_behind, sightings_behind
from consolidator.extract.corrections.scorer import Strength, strength_of
from consolidator.extract.corrections.wording import reminder_problem, route
from consolidator.instructions import opposing_instruction
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.model import Note
from consolidator.notes.entry import activation_in, credit_in
from consolidator.store.ledger.sightings import Sighting
from consolidator.store.store import Store

AGENT_CREDIT = "an agent"


def grounds_for(store: Store, entries: Entries, rule: str, project: str) -> Grounds:
    """What follows from the rule itself. The caller adds what it knows of the user's words."""
    return Grounds(
        project,
        loosens=loosens_a_safeguard(rule),
        opposes_entry=bool(entries.opposed_to(rule, project)),
        opposes_instructions=bool(opposing_instruction(store, project, rule)),
        review_only=store.config.entries_activate == "review",
    )


def has_returned(sightings: list[Sighting]) -> bool:
    """Whether the user gave a rule in two sessions, and it reads as a rule both times."""
    rules = [s for s in sightings if s.correction.source == "own" and strength_of(s.correction) >= Strength.PROPOSED]
    sessions = {sighting.session for sighting in rules}
    prompts = {sighting.correction.template or sighting.key for sighting in rules}
    return len(sessions) > 1 and len(prompts) > 1 and any(strength_of(s.correction) >= Strength.FIRM for s in rules)


def is_accepted(entry: Note) -> bool:
    return activation_in(entry.body) == ACCEPTED or "the user saved this rule" in entry.body


def status_from_quotes(store: Store, entries: Entries, entry: Note, returned: bool = False) -> Status:
    """What the policy makes of everything that an entry quotes, whatever state the entry is in.

    `returned` is for a caller that knows of a repeat which this ledger has not seen.
    """
    own = [said for said in quotes_behind(store, entry) if said.is_own]
    sessions = {said.evidence.session for said in own}
    sightings = [sighting for sighting in sightings_behind(store, entry) if sighting.session in sessions]
    is_drafted = bool(credit_in(entry.body))
    if entry.state == "active" and len(sessions) > 1 and not all(map(store.sessions.get, sessions)):
        returned = True  # another machine's ledger has the repeat
    grounds = replace(
        grounds_for(store, entries, rule_of(entry), entry.scope),
        own_words=bool(own),
        supported=not reminder_problem(entry.reminder),
        standing=any(said.is_standing for said in own),
        # Sightings say how firmly it was given. A drafter's quotes have none, and a lost ledger has lost them.
        returned=returned or (has_returned(sightings) if sightings and not is_drafted else len(sessions) > 1),
        universal=any(route(said.evidence.quote)[0] for said in own),
    )
    writer: Writer = "agent" if credit_in(entry.body) == AGENT_CREDIT else "miner"
    return decide(Status("proposed", entry.scope), grounds, writer)
