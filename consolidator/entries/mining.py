"""From sightings of corrections to entries: new proposals, repeats, activation and promotion."""

from consolidator.entries.moves import Entries, name_for, new_id
from consolidator.entries.policy import Grounds, Status, decide
from consolidator.extract.corrections.grounding import is_faithful, overlap
from consolidator.extract.corrections.scorer import Strength, strength_of
from consolidator.extract.corrections.wording import keywords_from, reminder_from, route, triggers_from
from consolidator.gate.batch import Batch
from consolidator.language.stance import relation
from consolidator.model import Evidence, Note
from consolidator.notes import entry as entry_format
from consolidator.notes.entry import Wording
from consolidator.notes.markdown import one_line
from consolidator.scopes import scope_name, visible_from
from consolidator.store.ledger.sightings import Fate, Sighting
from consolidator.store.store import Store

_WEAK_SIGHTINGS_SEARCHED = 2000
SECOND_PROJECT = "user, because it came up in more than one project."


def plan_entries(store: Store, batch: Batch) -> None:
    entries = Entries(store, batch, "extractor")
    for sighting in store.sightings.with_fate("gone"):
        _retract(store, batch, sighting)
    open_sightings = store.sightings.with_fate("waiting") + store.sightings.with_fate("new")
    if open_sightings:
        miner = _Miner(store, entries)
        for sighting in open_sightings:
            store.sightings.settle(sighting.key, miner.take(sighting))


def _retract(store: Store, batch: Batch, sighting: Sighting) -> None:
    """The words turned out to be a fork's copy of another session's."""
    remove_quotes(store, batch, sighting.session, one_line(sighting.correction.quote))
    store.outcomes.retract(sighting.session, sighting.correction.time)
    store.sightings.drop(sighting.key)


def remove_quotes(store: Store, batch: Batch, session: str, quote: str | None) -> None:
    """An entry that was made of those words alone goes with them. With no `quote`, even if it was edited since."""
    entries = Entries(store, batch, "user")
    for entry in [entry for entry in batch.entries() if any(cited.session == session for cited in entry.evidence)]:
        before = entries.text(entry)
        text = entry_format.without_sighting(before, session, quote)
        is_ours = quote is None or any(written.text == before for written in store.generated.with_id(entry.id))
        if text != before and entry.id and "**Why:**" not in text and is_ours:
            entries.delete(entry, None)
        elif text != before:
            entries.update(entry, text)


def note_relapse(store: Store, entry: Note, session: str, time: str) -> None:
    """A repeat tells against an entry only if the entry had landed as active, and so could have been shown."""
    landed = store.index.at(entry.path)
    if landed and landed.state == "active" and entry.state == "active":
        store.outcomes.add_relapse(store.identity_of(entry), session, time)


def rule_in(sighting: Sighting) -> str:
    return reminder_from(sighting.correction.sentence) or sighting.correction.sentence


def evidence_of(sighting: Sighting) -> Evidence:
    return Evidence(one_line(sighting.correction.quote), sighting.session, sighting.correction.time[:10])


def sightings_behind(store: Store, entry: Note) -> list[Sighting]:
    sessions = dict.fromkeys(evidence.session for evidence in entry.evidence)
    found = (sighting for session in sessions for sighting in store.sightings.of_session(session))
    return [sighting for sighting in found if evidence_of(sighting) in entry.evidence]


def _is_same(evidence: Evidence, cited: Evidence, entry: Note) -> bool:
    """A drafter may have quoted more or less of the prompt than mining does."""
    same_day = (evidence.session, evidence.date) == (cited.session, cited.date)
    is_drafted = bool(entry_format.credit_in(entry.body))
    return evidence == cited or (is_drafted and same_day and overlap(evidence.quote, cited.quote))


class _Miner:
    """Turns each sighting into a new entry, a repeat of one, or nothing yet."""

    def __init__(self, store: Store, entries: Entries) -> None:
        self._store = store
        self._entries = entries
        self._weak = {s.key: (s, rule_in(s)) for s in store.sightings.with_fate("weak", _WEAK_SIGHTINGS_SEARCHED)}
        self._forgotten = [record for record in store.records.forgotten() if record.rule]

    def take(self, sighting: Sighting) -> Fate:
        rule = rule_in(sighting)
        entry = self._entries.same_as(rule, sighting.scope)
        if entry and self._entries.is_visible(entry, sighting.scope):
            return self._repeat(entry, sighting)
        if self._was_refused(rule, sighting.scope):
            return "done"
        if entry and not sighting.correction.headless:
            return self._repeat(entry, sighting)
        earlier = [weak for weak, its_rule in self._weak.values() if relation(rule, its_rule) == "same"]
        is_weak = strength_of(sighting.correction) < Strength.PROPOSED
        if is_weak and all(weak.session == sighting.session for weak in earlier):
            self._weak[sighting.key] = sighting, rule
            return "weak"
        self._create(sighting, rule)
        for weak in earlier:
            del self._weak[weak.key]
            if made := self._entries.same_as(rule, sighting.scope):
                self._store.sightings.settle(weak.key, self._repeat(made, weak))
        return "done"

    def _was_refused(self, rule: str, scope: str) -> bool:
        scopes = visible_from(self._store.scopes_of(scope))
        return any(record.scope in scopes and relation(rule, record.rule) == "same" for record in self._forgotten)

    def _wording(self, sighting: Sighting) -> Wording:
        sentence = sighting.correction.sentence
        reminder = reminder_from(sentence)
        keywords = keywords_from(
            reminder or sentence, lambda word: self._store.ledger.is_frequent(word, sighting.session)
        )
        return Wording(reminder if keywords else "", keywords, triggers_from(reminder) if reminder else [])

    def _create(self, sighting: Sighting, rule: str) -> None:
        correction, entries = sighting.correction, self._entries
        is_universal, reason = route(correction.sentence)
        grounds = Grounds(
            sighting.scope,
            own_words=not correction.headless,
            supported=True,
            standing=correction.standing,
            universal=is_universal,
        )
        state, scope = decide(None, grounds, "miner")
        name, evidence = name_for(rule), evidence_of(sighting)
        text = entry_format.render_entry(
            new_id(rule, scope, sighting.session),
            name,
            self._wording(sighting),
            one_line(correction.sentence),
            [entry_format.sighting(evidence, correction.headless, first=True)],
            f"{scope_name(scope)}, because {reason}.",
            evidence.date,
        )
        if state == "active":
            refusals = entries.create(entries.free_path(scope, True, f"feedback_{name}"), text, report=False)
            if not refusals:
                return
        # One that the gate refuses as an active entry, say for opposing another, waits as a proposal.
        entries.create(entries.free_path(scope, False, f"feedback_{name}"), text)

    def _repeat(self, entry: Note, sighting: Sighting) -> Fate:
        entries, correction, evidence = self._entries, sighting.correction, evidence_of(sighting)
        if any(_is_same(evidence, cited, entry) for cited in entry.evidence):
            return "done"
        is_visible = entries.is_visible(entry, sighting.scope)
        if is_visible and not correction.headless:
            note_relapse(self._store, entry, sighting.session, correction.time)
        if not entries.is_writable(entry):
            return "waiting"
        text, is_supported = self._with_repeat(entry, sighting)
        if entries.update(entry, text):
            return "done"
        entry = entries.at(entry.path)
        grounds = Grounds(
            sighting.scope,
            own_words=not correction.headless,
            supported=is_supported,
            standing=correction.standing,
            returned=self._has_returned(entry, sighting, text),
            other_project=not is_visible,
        )
        self._move(entry, text, decide(Status(entry.state, entry.scope), grounds, "miner"))
        return "done"

    def _with_repeat(self, entry: Note, sighting: Sighting) -> tuple[str, bool]:
        """The entry's text with the new quote, and whether the user's words bear its reminder out."""
        correction, evidence = sighting.correction, evidence_of(sighting)
        block = entry_format.sighting(evidence, correction.headless, first=False)
        text = entry_format.with_block(self._entries.text(entry), block)
        quotes = [evidence.quote, *(cited.quote for cited in entry.evidence)]
        is_supported = not entry_format.credit_in(text) or is_faithful(entry.reminder, quotes)
        needs_words = not entry.reminder or (not is_supported and correction.standing and not correction.headless)
        if entry.state == "proposed" and needs_words:
            wording = self._wording(sighting)
            if wording.reminder:
                return entry_format.with_wording(text, wording), True
        return text, is_supported

    def _move(self, entry: Note, text: str, status: Status) -> None:
        if status == (entry.state, entry.scope):
            return
        if status.scope != entry.scope:
            text = entry_format.with_scope(text, SECOND_PROJECT)
        if status.state == "active":
            _, refusals = self._entries.move(entry, text, status.scope, active=True, report=entry.state == "active")
            if not refusals:
                return
        if entry.state == "proposed" and status.scope != entry.scope:
            self._entries.move(entry, text, status.scope, active=False)

    def _has_returned(self, entry: Note, latest: Sighting, text: str) -> bool:
        if len(entry_format.typed_in(text)) < 2:
            return False
        sightings = (latest, *sightings_behind(self._store, entry))
        return any(strength_of(sighting.correction) >= Strength.FIRM for sighting in sightings)
