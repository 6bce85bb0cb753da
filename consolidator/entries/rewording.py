"""Words a mined entry from the best of the sightings behind it."""

from dataclasses import replace

from consolidator.entries.moves import Entries, name_for
from consolidator.extract.corrections.wording import keywords_from, reminder_from, triggers_from
from consolidator.language.stance import relation
from consolidator.model import Note
from consolidator.notes import entry as entry_format
from consolidator.notes.entry import Wording
from consolidator.store.ledger.frequencies import Frequencies
from consolidator.store.ledger.sightings import Sighting
from consolidator.store.store import Store

_CHARACTERS_FOR_A_POINT = 20


def wording_of(frequencies: Frequencies, sighting: Sighting) -> Wording:
    sentence = sighting.correction.sentence
    reminder = reminder_from(sentence)
    keywords = keywords_from(reminder or sentence, lambda word: frequencies.is_frequent(word, sighting.session))
    return Wording(reminder if keywords else "", keywords, triggers_from(reminder) if reminder else [])


def with_triggers(wording: Wording) -> Wording:
    """Adds those that its reminder names, unless its writer has said when it is needed."""
    if wording.triggers or wording.when:
        return wording
    return replace(wording, triggers=triggers_from(wording.reminder))


def _merit(sighting: Sighting) -> tuple[bool, float]:
    """What a longer wording adds is most often about the task of that day."""
    correction = sighting.correction
    return correction.standing, correction.score - len(reminder_from(correction.sentence)) / _CHARACTERS_FOR_A_POINT


def reword(store: Store, entries: Entries, entry: Note, sightings: list[Sighting]) -> Note:
    """Gives the entry as it is afterwards. It keeps its words if the best sighting only says the same."""
    worded = [s for s in sightings if s.correction.source == "own" and reminder_from(s.correction.sentence)]
    if not worded or not entries.can_reword(entry):
        return entry
    best = max(worded, key=_merit)
    if entry.reminder and relation(entry.reminder, reminder_from(best.correction.sentence)) == "same":
        return entry
    wording = wording_of(store.ledger.frequencies(), best)
    if not wording.reminder:
        return entry
    name = name_for(wording.reminder)
    quotes = [entry_format.sighting(said, "own", first=at == 0) for at, said in enumerate(entry.evidence)]
    text = entry_format.render_entry(entry.id, name, wording, "", quotes, entry_format.scope_reason(entry.body), "")
    path, refusals = entries.rename(
        entry, entry_format.with_activation(text, entry_format.activation_in(entry.body)), name
    )
    return entry if refusals else entries.at(path)
