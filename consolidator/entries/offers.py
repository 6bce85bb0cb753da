"""What a model offers for an entry that is the user's own. It changes nothing until they accept it."""

from dataclasses import replace

from consolidator.entries.changes import raise_if_refused
from consolidator.entries.drafts import judge_wording
from consolidator.entries.moves import Entries
from consolidator.model import Note
from consolidator.notes import entry as entry_format
from consolidator.notes.entry import Wording
from consolidator.store.ledger.llm_findings import Offer
from consolidator.store.store import Store
from consolidator.text.prose import digest


def basis_of(entry: Note) -> str:
    """Changes with the entry's own words, and not when a repeat or a footer is added."""
    return digest(entry.description, entry.reminder, entry.keywords)


def lacks_words(entry: Note) -> bool:
    """With no keywords, it is matched by whatever words its description has."""
    return entry.state == "active" and not entry.id and not entry.keywords


def offer_words(store: Store, entry: Note, wording: Wording, credit: str) -> None:
    judge_wording(wording, [])
    key = store.folders.key(entry.path)
    wording = replace(wording, triggers=[] if entry.triggers else wording.triggers)
    wording = replace(wording, when=[] if entry.when else wording.when)
    store.llm_findings.save(digest(key), Offer(key, credit, basis_of(entry), wording))


def open_offers(store: Store) -> list[tuple[str, Offer, Note]]:
    """Each with its key and its entry."""
    found = []
    for key, offer in store.llm_findings.all(Offer).items():
        entry = store.index.at(store.folders.path(offer.entry))
        is_open = entry and (offer.evidence not in entry.evidence if offer.evidence else offer.basis == basis_of(entry))
        if entry and entry.state != "retired" and is_open:
            found.append((key, offer, entry))
    return found


def accept_offer(entries: Entries, offer: Offer, entry: Note, changes: Wording) -> None:
    text = entries.text(entry)
    if offer.evidence:
        text = entry_format.with_block(
            text, entry_format.sighting(offer.evidence, "script" if offer.headless else "own", first=False)
        )
    if offer.wording:
        text = entry_format.with_credit(entry_format.with_wording(text, offer.wording), offer.credit)
    raise_if_refused(entries.update(entry, entry_format.with_wording(text, changes)))
