"""Makes one entry of two that are one rule."""

from pathlib import Path

from consolidator.entries.moves import Entries, rule_of
from consolidator.errors import RefusedError
from consolidator.model import Note, Refusal, Write
from consolidator.notes import memory_index, merged
from consolidator.notes.entry import Wording, with_block, with_review_mark, with_wording
from consolidator.notes.markdown import literal
from consolidator.store.landing.generated import Generated
from consolidator.store.store import Store
from consolidator.text.prose import fold


def merge_entries(
    store: Store, entries: Entries, kept: Note, spare: Note, wording: Wording | None = None, add_words: bool = True
) -> Path:
    """Moves all that `spare` holds into `kept`, which keeps its state and scope. Refused whole, or done whole.

    `wording` gives a new reminder, and more keywords and triggers. Without `add_words`, those of `spare` are left out.
    """
    _refuse_unless_mergeable(store, entries, kept, spare)
    kept, spare = entries.at(kept.path), entries.at(spare.path)
    changed = _changed_wording(kept, spare if add_words else kept, wording or Wording())
    reworded = with_wording(entries.text(kept), changed)
    text = _with_contents(store, reworded, spare, entries.text(spare))
    for entry in (kept, spare):
        if rule_of(entry) != (changed.reminder or rule_of(kept)):
            text = merged.with_other_wording(text, rule_of(entry), entry.evidence[0].session if entry.evidence else "")
    is_untouched = entries.is_untouched(kept) and entries.is_untouched(spare)
    if kept.state == "proposed" and not is_untouched:
        text = with_review_mark(text)
    generated = store.generated.with_id(kept.id)

    # The gate judges the new wording as the author's. What is only carried over was judged when it was first
    # written, and its sessions may have left the ledger since, so it goes in as restored text.
    carried = Write(kept.path, text, "undo")
    unlisting = [_with_reminder(write, kept, changed.reminder) for write in entries.unlisting(spare)]
    if refusals := entries.update(kept, reworded, carried, Write(spare.path, None, "undo"), *unlisting, report=False):
        raise RefusedError(refusals)

    store.generated.drop(spare.id, spare.scope)
    if kept.id:
        # What we generated must go on differing from an entry that holds the user's edits.
        known = text if is_untouched else next((record.text for record in generated), reworded)
        store.generated.save(Generated(kept.id, kept.scope, kept.path, known))
    return kept.path


def _refuse_unless_mergeable(store: Store, entries: Entries, kept: Note, spare: Note) -> None:
    for entry in (kept, spare):
        if kept.path == spare.path:
            problem = "An entry cannot be merged into itself. Name another one."
        elif entry.kind != "feedback" or not entries.text(entry):
            problem = f"{entry.path} is not a feedback entry."
        elif entry.state == "retired":
            problem = f"{entry.path} is retired. Revive it first."
        elif not entries.is_writable(entry):
            problem = f"{entry.path} is in a folder that is adopted for reading only."
        elif entry is spare and store.enforced.of(spare):
            problem = f"{entry.path} has checks. Merge the other entry into it, or first run `enforce --off` on it."
        else:
            continue
        raise RefusedError([Refusal("merge", problem, str(entry.path))])


def _changed_wording(kept: Note, spare: Note, asked: Wording) -> Wording:
    """Only the fields that change, so that the user's own lines stay as they wrote them."""
    reminder = asked.reminder or kept.reminder or spare.reminder
    keywords = _without_repeats([*kept.keywords, *asked.keywords, *spare.keywords])
    triggers = _without_repeats([*kept.triggers, *asked.triggers, *spare.triggers])
    when = _without_repeats([*kept.when, *asked.when, *spare.when])
    return Wording(
        reminder if reminder != kept.reminder else "",
        keywords if keywords != kept.keywords else [],
        triggers if triggers != kept.triggers else [],
        when if when != kept.when else [],
    )


def _without_repeats(words: list[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for word in words:
        first_spellings.setdefault(fold(word), word)
    return list(first_spellings.values())


def _with_contents(store: Store, text: str, spare: Note, spare_text: str) -> str:
    text = merged.with_quotes_of(text, spare_text)
    if not spare.id and spare.description != rule_of(spare) and spare.description not in spare.body:
        text = with_block(text, literal(spare.description))
    text = merged.with_prose_of(text, spare_text)
    # The ledger files a showing under the entry's identity, or under its path if the entry is gone by then.
    return merged.with_merged_marks(text, store.identity_of(spare), str(spare.path))


def _with_reminder(index: Write, kept: Note, reminder: str) -> Write:
    """An index that loses one entry's line may also hold the other's, which repeats its old reminder."""
    line = memory_index.without_entry(index.text or "", kept.path, index.path)[1]
    old = literal(kept.reminder)
    if not (reminder and index.text and line.endswith(f" — {old}")):
        return index
    return index._replace(text=index.text.replace(line, line.removesuffix(old) + literal(reminder)))
