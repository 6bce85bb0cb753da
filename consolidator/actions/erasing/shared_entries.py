"""Rewords the entries that outlive a forgotten session because another session gave the same rule."""

import re
from dataclasses import replace
from pathlib import Path

from consolidator.entries.moves import Entries, name_for, rule_of
from consolidator.entries.retraction import remove_quotes
from consolidator.extract.corrections.wording import keywords_from, reminder_from, triggers_from
from consolidator.gate.batch import Batch
from consolidator.language.nouns import content_words
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.language.stance import relation
from consolidator.model import Note, Write
from consolidator.notes import entry as entry_format
from consolidator.notes import frontmatter
from consolidator.notes.entry import Wording
from consolidator.notes.markdown import code, link, linked_paths, literal, one_line
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.notes.retirement import index_folders
from consolidator.store.landing.generated import Generated
from consolidator.store.records import Suppression
from consolidator.store.store import Store
from consolidator.text.prose import capitalize, fold, has_cjk, sentences, shorten

_WORDING_LINES = re.compile(r"(?m)^(?:reminder|keywords|triggers): .*\n|^\*\*Drafted by:\*\* .*\n?\n?")
_HOW_TO_APPLY = re.compile(r"(?m)^\*\*How to apply:\*\* Check it before .*\n\n?")
_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\([^()\n]*\)")
_FORGOTTEN_RULE = "a forgotten rule"


def erase_from_entries(store: Store, batch: Batch, session: str) -> None:
    """An entry that only this session gave is deleted. One in its words gets those of the sessions that remain."""
    entries = Entries(store, batch, "user")
    citing = [entry for entry in batch.entries() if any(cited.session == session for cited in entry.evidence)]
    mined = [entry for entry in citing if entry.id and _rests_on_quotes(entry, entries.text(entry))]
    remove_quotes(store, batch, session, None)
    for before in mined:
        now = next((entry for entry in batch.entries() if entry.path == before.path), None)
        if now is None:
            _follow(store, batch, before, None)
        elif entries.is_writable(now) and (moved := _reword(store, batch, before, now, session)):
            _follow(store, batch, before, entries.at(moved))


def _rests_on_quotes(entry: Note, text: str) -> bool:
    """Not so for one that the user saved in their own words, and that sessions have only repeated."""
    for cited in entry.evidence:
        text = entry_format.without_sighting(text, cited.session, None)
    return "**Why:**" not in text


def _words_beyond(text: str, allowed: str) -> set[str]:
    """The telling words of `text` that `allowed` lacks."""
    words = {*content_words(text), *re.findall(r"\b[^\W\d]*+\d\w*", fold(text))}
    if has_cjk(text):
        words.update(re.findall(r"[^\W\x00-\x7f\u3040-\u309f]{2,}", fold(text)))
    return {word for word in words if word not in fold(allowed)}


def _reword(store: Store, batch: Batch, before: Note, entry: Note, session: str) -> Path | None:
    """Returns the entry's new path, or None if it needed no new words."""
    entries = Entries(store, batch, "user")
    text = entries.text(entry)
    remaining = " ".join(cited.quote for cited in entry.evidence)
    own = _words_beyond(" ".join(e.quote for e in before.evidence if e.session == session), remaining)
    if entry_format.credit_in(text) and before.evidence[0].session == session:  # a drafter saw the whole session
        own |= _words_beyond(" ".join([rule_of(entry), *entry.keywords, *entry.triggers]), remaining)

    def is_own(words: str) -> bool:
        return any(word in fold(words) for word in own)

    fields = [entry.reminder, entry.description, entry.name, entry.path.stem, *entry.keywords, *entry.triggers]
    if not entry.evidence or not any(map(is_own, fields)):
        return None
    sentence, is_typed = _best_sentence(entry, text)
    reminder = entry.reminder if not is_own(entry.reminder) else reminder_from(sentence)
    keywords = [word for word in entry.keywords if not is_own(word)]
    triggers = [trigger for trigger in entry.triggers if not is_own(trigger)]
    wording = Wording(
        reminder, keywords or keywords_from(reminder, lambda _: False), triggers or triggers_from(reminder)
    )
    may_be_active = reminder == entry.reminder or (is_typed and not loosens_a_safeguard(reminder))
    if reminder and (may_be_active or entry.state != "active"):
        name = name_for(reminder) if is_own(f"{entry.name} {entry.path.stem}") else ""
        if path := _rewrite(store, batch, entry, _with_words(text, wording, reminder, name), name, entry.path.parent):
            return path
    # Words that may not be active, or that make no valid entry, leave a proposal for the user to word.
    name, text = name_for(reminder or sentence), entry_format.with_activation(text, "")
    folder = entries.free_path(entry.scope, False, name).parent if entry.state == "active" else entry.path.parent
    return _rewrite(store, batch, entry, _with_words(text, Wording(), reminder or sentence, name), name, folder, True)


def _best_sentence(entry: Note, text: str) -> tuple[str, bool]:
    """The sentence of the remaining quotes that states the rule, and whether a person typed it."""
    typed = entry_format.typed_in(text)
    found = [(sentence, cited.session in typed) for cited in entry.evidence for sentence in sentences(cited.quote)]
    rule = rule_of(entry)

    def merit(candidate: tuple[str, bool]) -> tuple[bool, bool, int]:
        sentence, is_typed = candidate
        is_same = relation(rule, reminder_from(sentence) or sentence) == "same"
        return is_typed, is_same, -len(_words_beyond(rule, sentence))

    return max(found, key=merit)


def _with_words(text: str, wording: Wording, description: str, name: str) -> str:
    document = frontmatter.parse(text)
    head = document.head
    for key, value in (("name", name), ("description", shorten(one_line(description), 200))):
        if value and (line := re.search(f"(?m)^{key}: .*$", head)):
            head = f"{head[: line.start()]}{key}: {frontmatter.quote(value)}{head[line.end() :]}"
    applies = f"**How to apply:** Check it before {', '.join(map(code, wording.triggers))}.\n\n"
    body = _HOW_TO_APPLY.sub(lambda _: applies if wording.triggers else "", _WORDING_LINES.sub("", document.body))
    return entry_format.with_wording(head + "\n" + body.strip("\n") + "\n", wording)


def _rewrite(
    store: Store, batch: Batch, entry: Note, text: str, name: str, folder: Path, is_last_try: bool = False
) -> Path | None:
    path, number = folder / (f"feedback_{name}.md" if name else entry.path.name), 1
    while path != entry.path and not batch.is_free(path):
        number += 1
        path = folder / f"feedback_{name}-{number}.md"
    if folder == entry.path.parent:
        listings = _relisted(store, batch, entry, path, frontmatter.parse(text).text("description"))
    else:
        listings = Entries(store, batch, "user").unlisting(entry)
    write = Write(path, text, "undo" if is_last_try else "user", entry.path if path != entry.path else None)
    if batch.propose(write, *listings, report=is_last_try):
        return None
    store.generated.save(Generated(entry.id, entry.scope, path, text))
    return path


def _relisted(store: Store, batch: Batch, entry: Note, path: Path, rule: str) -> list[Write]:
    """The entry's lines keep their place, and whatever else the user wrote in them."""
    holder = store.folder_of(entry.path)
    folders = index_folders(entry.path, holder.path if holder else entry.path.parent)
    writes = []
    for index in (folder / name for folder in folders for name in (INDEX, RETIRED_INDEX)):
        old = batch.listing(index) or ""
        new = "\n".join(_relinked(line, index, entry, path, rule) for line in old.split("\n"))
        if new != old:
            writes.append(Write(index, new, "undo"))
    return writes


def _relinked(line: str, index: Path, entry: Note, path: Path, rule: str) -> str:
    if entry.path not in linked_paths(line, index):
        return line
    if path != entry.path:
        new = link(literal(capitalize(path.stem.removeprefix("feedback_").replace("-", " "))), path, index)
        line = _LINK.sub(lambda old: new if entry.path in linked_paths(old[0], index) else old[0], line)
    return line.replace(literal(shorten(rule_of(entry), 150)), literal(shorten(rule, 150)))


def _follow(store: Store, batch: Batch, old: Note, new: Note | None) -> None:
    """Updates what else repeats an entry's words: its record of retirement, and the entries that it replaced."""
    key = store.folders.key(old.path)
    for cover in store.records.covers():
        if cover.entry == key:
            batch.propose(store.records.dropping_cover(key))
            if new:
                batch.propose(
                    store.records.setting_cover(replace(cover, entry=store.folders.key(new.path), index_line=""))
                )
    retired = [entry.path for entry in batch.entries() if entry.state == "retired"]
    for path in dict.fromkeys([*retired, *(path.with_name(RETIRED_INDEX) for path in retired)]):
        text = before = batch.listing(path) or ""
        for spell in (str, literal):
            successor = f"“{spell(rule_of(new))}”" if new else _FORGOTTEN_RULE
            text = text.replace(f"replaced by “{spell(rule_of(old))}”", f"replaced by {successor}")
        if text != before:
            batch.propose(Write(path, text, "undo"))


def suppressions_without(store: Store, session: str) -> list[Suppression]:
    """A rejected rule is remembered in its own words, which may have been the session's."""
    kept = []
    for record in store.records.forgotten():
        others = [other for other in record.sessions if other != session]
        if others == record.sessions:
            kept.append(record)
        else:  # its id stays, since another machine may still have the entry
            said = [found.correction.sentence for other in others for found in store.sightings.of_session(other)]
            rules = (reminder_from(sentence) or sentence for sentence in said)
            rule = next((rule for rule in rules if relation(rule, record.rule) == "same"), "")
            kept.append(replace(record, rule=rule, sessions=others))
    return kept
