"""Takes words out of the entries that quote them, once they turn out not to be the user's own in that session."""

from consolidator.entries.grounds import is_accepted, status_from_quotes
from consolidator.entries.moves import Entries
from consolidator.entries.quotes import Said, evidence_of, sightings_behind
from consolidator.entries.rewording import reword
from consolidator.extract.corrections.wording import reminder_from
from consolidator.gate.batch import Batch
from consolidator.model import Note
from consolidator.notes import entry as entry_format
from consolidator.store.ledger.sightings import Sighting
from consolidator.store.store import Store


def retract(store: Store, batch: Batch, sightings: list[Sighting]) -> None:
    """The prompt was rewound, or a script sent it, or it was a fork's copy of another session's."""
    entries, sessions = Entries(store, batch, "extractor"), set()
    for sighting in sightings:
        store.sightings.drop(sighting.key)
        said = Said.find(sighting.correction.sentence, store.ledger.prompts_of(sighting.session))
        if said and said.is_own and sighting.correction.source == "own":
            continue  # the words stand, and only score less than they did
        sessions.add(sighting.session)
        store.outcomes.retract(sighting.session, sighting.correction.time)
        for entry in _citing(batch, {sighting.session}):
            if _is_ours_to_change(entry):
                has_its_words = entry.reminder == reminder_from(sighting.correction.sentence)
                needs_other_words = has_its_words and entry.state != "retired" and entries.can_reword(entry)
                _remove_quote(store, batch, entry, sighting.session, evidence_of(sighting).quote)
                left = [other for other in batch.entries() if other.path == entry.path]
                if needs_other_words:
                    left = [reword(store, entries, other, sightings_behind(store, other)) for other in left]
                _reconsider(store, entries, left)
    # A rule that was typed in place of a withdrawn one may have waited only because it opposed that.
    _reconsider(store, entries, [entry for entry in _citing(batch, sessions) if entry.state == "proposed"])


def _citing(batch: Batch, sessions: set[str]) -> list[Note]:
    return [entry for entry in batch.entries() if any(cited.session in sessions for cited in entry.evidence)]


def _is_ours_to_change(entry: Note) -> bool:
    """An entry that the user accepted stays. One that does not say why it is active comes up in `review` instead."""
    return entry.state == "proposed" or (bool(entry_format.activation_in(entry.body)) and not is_accepted(entry))


def _reconsider(store: Store, entries: Entries, candidates: list[Note]) -> None:
    for entry in candidates:
        if entry.state != "retired" and entries.is_untouched(entry) and not entry_format.credit_in(entry.body):
            status = status_from_quotes(store, entries, entry)
            if status.state != entry.state:
                entries.move(entry, entries.text(entry), status, report=False)


def remove_quotes(store: Store, batch: Batch, session: str, quote: str | None) -> None:
    """With no `quote`, all of the session's."""
    for entry in _citing(batch, {session}):
        _remove_quote(store, batch, entry, session, quote)


def _remove_quote(store: Store, batch: Batch, entry: Note, session: str, quote: str | None) -> None:
    """An entry that was made of those words alone goes with them. With no `quote`, even if it was edited since."""
    entries = Entries(store, batch, "user")
    before = entries.text(entry)
    text = entry_format.without_sighting(before, session, quote)
    if text == before:
        return
    if entry.id and "**Why:**" not in text and (quote is None or entries.is_untouched(entry)):
        entries.delete(entry, None)
    else:
        entries.update(entry, text)
