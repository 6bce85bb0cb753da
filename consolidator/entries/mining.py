"""From sightings of corrections to entries: new proposals, repeats, activation and promotion."""

from dataclasses import replace

from consolidator.entries.gathering import Gathering, IndexedEntries
from consolidator.entries.gathering import rule_in as rule_in
from consolidator.entries.grounds import grounds_for, has_returned
from consolidator.entries.moves import name_for, new_id, rule_of
from consolidator.entries.policy import Grounds, Status, decide
from consolidator.entries.quotes import evidence_of, quotes_behind, sightings_behind
from consolidator.entries.retraction import retract
from consolidator.entries.rewording import reword, wording_of
from consolidator.extract.corrections.grounding import is_faithful, overlap
from consolidator.extract.corrections.scorer import Strength, strength_of
from consolidator.extract.corrections.wording import reminder_from, route
from consolidator.gate.batch import Batch
from consolidator.language.paraphrase import share_a_usual_rule
from consolidator.language.stance import relation
from consolidator.model import Evidence, Note
from consolidator.notes import entry as entry_format
from consolidator.notes.markdown import one_line
from consolidator.scopes import is_shared, scope_name
from consolidator.store.ledger.sightings import Fate, Sighting
from consolidator.store.store import Store

SECOND_PROJECT = "user, because it came up in more than one project."
_ENOUGH_QUOTES = 30
"""Beyond these, an entry gains one quote a month."""


def plan_entries(store: Store, batch: Batch) -> None:
    retract(store, batch, store.sightings.with_fate("gone"))
    open_sightings = store.sightings.with_fate("waiting") + store.sightings.with_fate("new")
    if open_sightings:
        miner = _Miner(store, IndexedEntries(store, batch))
        for sighting in open_sightings:
            store.sightings.settle(sighting.key, miner.take(sighting))


def note_relapse(store: Store, entry: Note, session: str, time: str) -> None:
    """A repeat tells against an entry only if the entry had landed as active, and so could have been shown."""
    landed = store.index.at(entry.path)
    if landed and landed.state == "active" and entry.state == "active":
        store.outcomes.add_relapse(store.identity_of(entry), session, time)


def _is_copy(one: Sighting, other: Sighting) -> bool:
    return bool(one.correction.template) and one.correction.template == other.correction.template


def _is_worth_proposing(weak: Sighting, earlier: list[Sighting]) -> bool:
    """A sentence that hardly reads as a rule must surely have returned, and have words to offer."""
    rule = reminder_from(weak.correction.sentence)
    others = [rule_in(other) for other in earlier if other.session != weak.session and not _is_copy(other, weak)]
    return bool(rule) and any(relation(rule, other) == "same" or share_a_usual_rule(rule, other) for other in others)


def _is_same(evidence: Evidence, cited: Evidence, entry: Note) -> bool:
    """A drafter may have quoted more or less of the prompt than mining does."""
    same_day = (evidence.session, evidence.date) == (cited.session, cited.date)
    may_overlap = same_day and bool(entry_format.credit_in(entry.body))
    return evidence == cited or (may_overlap and overlap(evidence.quote, cited.quote))


def _has_enough_quotes(entry: Note, evidence: Evidence) -> bool:
    """A rule that is typed into every session must not grow without end. A proposal may still gain by other words."""
    if len(entry.evidence) < _ENOUGH_QUOTES:
        return False
    has_that_month = any(cited.date[:7] == evidence.date[:7] for cited in entry.evidence)
    has_these_words = any(cited.quote == evidence.quote for cited in entry.evidence)
    return has_that_month and (entry.state != "proposed" or has_these_words)


class _Miner:
    """Turns each sighting into a new entry, a repeat of one, or nothing yet."""

    def __init__(self, store: Store, entries: IndexedEntries) -> None:
        self._store = store
        self._entries = entries
        self._gathering = Gathering(store, entries)
        self._frequencies = store.ledger.frequencies()

    def take(self, sighting: Sighting) -> Fate:
        gathering, rule = self._gathering, rule_in(sighting)
        gathering.count(sighting)
        entry = self._entries.same_as(rule, sighting.scope)
        if sighting.correction.source != "own":
            return self._take_doubtful(sighting, rule, entry)
        if entry and self._entries.is_visible(entry, sighting.scope):
            return self._repeat(entry, sighting)
        if gathering.was_refused(sighting):
            return "done"
        if entry := entry or gathering.paraphrased(sighting):
            return self._repeat(entry, sighting)
        earlier = gathering.held_like(sighting)
        if strength_of(sighting.correction) < Strength.PROPOSED and not _is_worth_proposing(sighting, earlier):
            gathering.hold(sighting)
            return "weak"
        self._create(sighting, rule)
        for weak in earlier:
            if made := self._entries.same_as(rule, sighting.scope):
                gathering.release(weak)
                self._store.sightings.settle(weak.key, self._repeat(made, weak))
        return "done"

    def _take_doubtful(self, sighting: Sighting, rule: str, entry: Note | None) -> Fate:
        """Words that may not be the user's make at most one proposal, and repeat nothing."""
        is_weak = strength_of(sighting.correction) < Strength.PROPOSED
        if entry is None and not is_weak and not self._gathering.was_refused(sighting):
            self._create(sighting, rule)
        return "done"

    def _grounds(self, sighting: Sighting, rule: str) -> Grounds:
        correction = sighting.correction
        return replace(
            grounds_for(self._store, self._entries, rule, sighting.scope),
            own_words=correction.source == "own",
            standing=correction.standing,
            universal=route(correction.sentence)[0],
        )

    def _create(self, sighting: Sighting, rule: str) -> None:
        correction, wording = sighting.correction, wording_of(self._frequencies, sighting)
        grounds = replace(self._grounds(sighting, rule), supported=bool(wording.reminder))
        status = decide(None, grounds, "miner")
        name, evidence = name_for(rule), evidence_of(sighting)
        reason = route(correction.sentence)[1] if grounds.own_words else "the words may not be the user's own"
        text = entry_format.render_entry(
            new_id(rule, status.scope, sighting.session),
            name,
            wording,
            one_line(correction.sentence),
            [entry_format.sighting(evidence, correction.source, first=True)],
            f"{scope_name(status.scope)}, because {reason}.",
            evidence.date,
        )
        _, refusals = self._entries.create(name, text, status, report=status.state == "proposed")
        if refusals and status.state == "active":  # the gate holds an active entry to more rules
            self._entries.create(name, text, Status("proposed", status.scope))

    def _repeat(self, entry: Note, sighting: Sighting) -> Fate:
        entries, evidence = self._entries, evidence_of(sighting)
        if any(_is_same(evidence, cited, entry) for cited in entry.evidence):
            return "done"
        earlier = sightings_behind(self._store, entry)
        if any(_is_copy(other, sighting) for other in earlier if other.correction.source == "own"):
            return "done"
        is_visible = entries.is_visible(entry, sighting.scope)
        if is_visible:
            note_relapse(self._store, entry, sighting.session, sighting.correction.time)
            if _has_enough_quotes(entry, evidence):
                return "done"
        if not entries.is_writable(entry):
            return "waiting"
        may_reword = entry.state == "proposed" and entries.can_reword(entry)
        text, is_supported = self._with_repeat(entry, sighting)
        if entries.update(entry, text):
            return "done"
        entry = entries.at(entry.path)
        if may_reword:
            entry = reword(self._store, entries, entry, [*earlier, sighting])
        grounds = replace(
            self._grounds(sighting, rule_of(entry)),
            supported=is_supported and bool(entry.reminder),
            returned=has_returned([*earlier, sighting]) or self._follows_unscored_quote(entry, earlier, sighting),
            other_project=not is_visible,
        )
        status = decide(Status(entry.state, entry.scope), grounds, "miner")
        if status != Status(entry.state, entry.scope):
            entries.move(
                entry, with_new_scope(entries.text(entry), entry, status), status, report=entry.state == "active"
            )
        return "done"

    def _follows_unscored_quote(self, entry: Note, earlier: list[Sighting], latest: Sighting) -> bool:
        """A drafter took the first quote for a rule, or the ledger that scored it was lost."""
        scored = {sighting.session for sighting in (*earlier, latest)}
        others = [said for said in quotes_behind(self._store, entry) if said.evidence.session not in scored]
        return strength_of(latest.correction) >= Strength.FIRM and any(said.is_own for said in others)

    def _with_repeat(self, entry: Note, sighting: Sighting) -> tuple[str, bool]:
        """The entry's text with the new quote, and whether the user's own words bear its reminder out."""
        evidence, before = evidence_of(sighting), self._entries.text(entry)
        text = entry_format.with_block(before, entry_format.sighting(evidence, "own", first=False))
        if entry.state != "proposed":
            return text, True
        own = [said.evidence.quote for said in quotes_behind(self._store, entry) if said.is_own]
        is_users_wording = entry_format.was_reviewed(text) or (own and not entry_format.credit_in(text))
        is_supported = bool(is_users_wording) or is_faithful(entry.reminder, [evidence.quote, *own])
        needs_words = not entry.reminder and not self._entries.can_reword(entry)
        if needs_words or (not is_supported and sighting.correction.standing):
            wording = wording_of(self._frequencies, sighting)
            if wording.reminder:
                return entry_format.with_wording(text, wording), True
        return text, is_supported


def with_new_scope(text: str, entry: Note, status: Status) -> str:
    """Says why an entry moves to another scope by itself."""
    if status.scope == entry.scope:
        return text
    if not is_shared(status.scope):
        return entry_format.with_scope(text, "project, until it comes up elsewhere.")
    return entry_format.with_scope(text, SECOND_PROJECT if entry.state == "active" else "user, as it was given.")
