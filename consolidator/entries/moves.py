"""The moves that a feedback entry can make. Each keeps the entry and both index files in step, or does nothing."""

from collections.abc import Iterable
from pathlib import Path

from consolidator.enforcement.lines import stated_lines
from consolidator.entries.policy import ACCEPTED, Status
from consolidator.gate.batch import Batch
from consolidator.language.dates import pin_dates
from consolidator.language.headline import LONGEST_HEADLINE, headline
from consolidator.language.lexicon import language_of
from consolidator.language.stance import Relation, relation
from consolidator.model import Author, Note, Refusal, Write
from consolidator.notes import memory_index
from consolidator.notes.entry import (
    Wording,
    credit_in,
    typed_in,
    was_reviewed,
    with_activation,
    with_block,
    without_line,
)
from consolidator.notes.markdown import literal
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.notes.merged import merged_marks, other_wordings
from consolidator.notes.names import slug
from consolidator.notes.parse import parse_note
from consolidator.notes.retirement import PROPOSED, RETIRED_FOOTER, index_folders, retired_footer, retired_remark
from consolidator.scopes import is_shared, visible_from
from consolidator.store.landing.generated import Generated
from consolidator.store.records import Suppression
from consolidator.store.store import Store
from consolidator.text.prose import capitalize, digest, fold, sentences, shorten


def rule_of(entry: Note) -> str:
    """A proposal that needs words has the user's sentence as its description."""
    return entry.reminder or entry.description


def wordings_of(entry: Note) -> list[str]:
    """The user may have reworded the reminder, and still repeat what they first said."""
    return [rule_of(entry), *(said.quote for said in entry.evidence[:5] if len(sentences(said.quote)) == 1)]


def name_for(rule: str) -> str:
    return slug(headline(rule) or rule, LONGEST_HEADLINE)


def new_keywords(entry: Note, wording: Wording) -> list[str]:
    known = {fold(keyword) for keyword in entry.keywords}
    return [keyword for keyword in wording.keywords if fold(keyword) not in known]


def in_order(entries: Iterable[Note]) -> list[Note]:
    """Active ones first, and then by path."""
    return sorted(entries, key=lambda entry: (entry.state, entry.path.parts))


class Entries:
    """Finds and changes the entries of one landing, as one author."""

    def __init__(self, store: Store, batch: Batch, author: Author) -> None:
        self._store = store
        self._batch = batch
        self._author = author

    def text(self, entry: Note) -> str:
        return self._batch.read(entry.path) or ""

    def at(self, path: Path) -> Note:
        # The batch lists last the entry that was written last.
        return next(entry for entry in reversed(self._batch.entries()) if entry.path == path)

    def is_writable(self, entry: Note) -> bool:
        folder = self._store.folder_of(entry.path)
        return folder is not None and folder.writable

    def is_visible(self, entry: Note, scope: str) -> bool:
        return entry.scope in visible_from(self._store.scopes_of(scope))

    def near(self, rule: str, wanted: Relation | None = None) -> list[Note]:
        """The entries that are worth comparing with a rule, in every scope and in no order.

        With `wanted`, those that cannot be so related to it may be left out.
        """
        return self._batch.entries()

    def related(self, rule: str, wanted: Relation) -> list[Note]:
        """In every scope; active entries first."""
        entries = in_order(self.near(rule, wanted))
        found = [entry for entry in entries if relation(rule, rule_of(entry)) == wanted]
        if wanted == "same":  # also as an entry that was merged into it had the rule
            found = found or [entry for entry in entries if _was_worded_so(entry, rule)]
        if found or wanted == "opposite":
            return found
        return [
            entry
            for entry in entries
            if relation(rule, rule_of(entry)) != "opposite"
            and any(relation(rule, quote) == "same" for quote in wordings_of(entry)[1:])
        ]

    def same_as(self, rule: str, scope: str) -> Note | None:
        """The entry for a rule: one that this scope sees, or else another project's that is not retired."""
        found = self.related(rule, "same")
        for entry in found:
            if self.is_visible(entry, scope):
                return entry
        for entry in found:
            if entry.state != "retired" and self.is_writable(entry):
                return entry
        return None

    def opposed_to(self, rule: str, scope: str) -> list[Note]:
        active = (entry for entry in self.near(rule, "opposite") if entry.state == "active")
        opposed = (entry for entry in active if relation(rule, rule_of(entry)) == "opposite")
        return in_order(entry for entry in opposed if is_shared(scope) or self.is_visible(entry, scope))

    def free_path(self, scope: str, active: bool, file_name: str) -> Path:
        """Free in `proposed/` and beside it, so that accepting a proposal keeps its name."""
        folder, stem = self._store.landing_folder(scope), file_name.removesuffix(".md")
        name, number = f"{stem}.md", 1
        while not (self._is_free(folder / name) and self._is_free(folder / PROPOSED / name)):
            number += 1
            name = f"{stem}-{number}.md"
        return folder / name if active else folder / PROPOSED / name

    def _is_free(self, path: Path) -> bool:
        return self._batch.is_free(path) or self._batch.frees(path)

    def create(self, name: str, text: str, status: Status, report: bool = True) -> tuple[Path, list[Refusal]]:
        is_active = status.state == "active"
        path = self.free_path(status.scope, is_active, f"feedback_{name}")
        if is_active:
            text = with_activation(text, status.reason)
        return path, self._propose(None, path, text, self._listing(path, text), report)

    def is_untouched(self, entry: Note) -> bool:
        """Whether it is one of ours that the user has not changed, by hand or in `review`."""
        text = self.text(entry)
        if was_reviewed(text) or stated_lines(text):
            return False
        return any(known.text == text for known in self._store.generated.with_id(entry.id))

    def can_reword(self, entry: Note) -> bool:
        """Whether it holds nothing but what mining made of the user's own words."""
        typed = typed_in(f"{entry.body}\n")
        is_all_typed = all(said.session in typed for said in entry.evidence)
        has_other_author = bool(credit_in(entry.body) or merged_marks(entry.body))
        return bool(typed) and is_all_typed and not has_other_author and self.is_untouched(entry)

    def rename(self, entry: Note, text: str, name: str) -> tuple[Path, list[Refusal]]:
        """Writes `text` under the file name that goes with `name`."""
        path = entry.path
        if name != entry.name:
            path = self.free_path(entry.scope, entry.state == "active", f"feedback_{name}")
        if path == entry.path:
            return path, self.update(entry, text)
        return path, self._propose(entry, path, text, self._relisting(entry, path, text))

    def _relisting(self, entry: Note, path: Path, text: str) -> list[Write]:
        """Both edits may be to one index, so the second starts from the first."""
        unlisted, listed = self._unlisting(entry, INDEX)[0], self._listing(path, text)
        without_old = [
            Write(write.path, memory_index.without_entry(write.text or "", entry.path, write.path)[0], write.author)
            for write in listed
        ]
        return [write for write in unlisted if all(write.path != other.path for other in listed)] + without_old

    def update(self, entry: Note, text: str, *others: Write, report: bool = True) -> list[Refusal]:
        """If the reminder changes, so does a line in `MEMORY.md` that repeats it."""
        old, new = literal(entry.reminder), literal(parse_note(entry.path, entry.scope, text).reminder)
        edits = self._reworded_index_lines(entry, old, new) if old and old != new else []
        return self._propose(entry, entry.path, text, [*edits, *others], report)

    def _reworded_index_lines(self, entry: Note, old: str, new: str) -> list[Write]:
        edits = []
        for index in self._indexes(entry.path, INDEX):
            listing = self._batch.read(index) or ""
            line = memory_index.without_entry(listing, entry.path, index)[1]
            if line.endswith(f" — {old}"):
                edits.append(Write(index, listing.replace(line, line.removesuffix(old) + new), self._author))
        return edits

    def move(self, entry: Note, text: str, status: Status, report: bool = True) -> tuple[Path, list[Refusal]]:
        """To another scope, or into or out of `proposed/`."""
        folder, is_active = self._store.landing_folder(status.scope), status.state == "active"
        path = folder / entry.path.name if is_active else folder / PROPOSED / entry.path.name
        if path != entry.path and not self._batch.is_free(path):
            path = self.free_path(status.scope, is_active, entry.path.name)
        if status.state != entry.state or status.reason == ACCEPTED:
            text = with_activation(text, status.reason if is_active else "")
        writes = [] if path == entry.path else self._unlisting(entry, INDEX)[0] + self._listing(path, text)
        return path, self._propose(entry, path, text, writes, report)

    def retire(self, entry: Note, kind: str, detail: str, *others: Write) -> list[Refusal]:
        """`kind` is `user`, with their reason, or the kind of a managed source, with its path."""
        language, day = language_of(rule_of(entry)), self._store.today
        text = with_block(self.text(entry), retired_footer(None if kind == "user" else detail, detail, day, language))
        indexes = self._indexes(entry.path, INDEX)
        old = next((i for i in indexes if self._batch.read(i) is not None), indexes[-1]).with_name(RETIRED_INDEX)
        remark = retired_remark(kind, literal(detail) if kind == "user" else detail, day, language)
        line = memory_index.entry_line(_title(entry), entry.path, old, remark)
        listing = Write(old, memory_index.with_line(self._batch.read(old) or "", line), self._author)
        return self._propose(entry, entry.path, text, [*self._unlisting(entry, INDEX)[0], listing, *others])

    def index_line(self, entry: Note) -> str:
        return self._unlisting(entry, INDEX)[1]

    def revive(self, entry: Note, line: str, *others: Write) -> list[Refusal]:
        """`line` is the entry's old line in `MEMORY.md`, if that is known."""
        text = without_line(self.text(entry), RETIRED_FOOTER)
        writes = self._unlisting(entry, RETIRED_INDEX)[0] + self._listing(entry.path, text, line)
        return self._propose(entry, entry.path, text, [*writes, *others])

    def delete(self, entry: Note, how: str | None) -> list[Refusal]:
        """With a `how`, the rule is never mined again."""
        writes = [Write(entry.path, None, self._author), *self.unlisting(entry)]
        if how:
            writes.append(self._store.records.adding_forgotten(tombstone(entry, how, self._store.today)))
        refusals = self._batch.propose(*writes)
        if not refusals:
            self._store.generated.drop(entry.id, entry.scope)
        return refusals

    def unlisting(self, entry: Note) -> list[Write]:
        return self._unlisting(entry, INDEX)[0] + self._unlisting(entry, RETIRED_INDEX)[0]

    def relist(self, entry: Note, old_path: Path) -> None:
        """Follows an entry that the user moved by hand."""
        stale = self._unlisting(Note(old_path, entry.scope, entry.kind), INDEX)[0]
        self._batch.propose(*stale)
        if entry.state == "active":
            self._batch.propose(*self._listing(entry.path, self.text(entry)))

    def _indexes(self, path: Path, name: str) -> list[Path]:
        folder = self._store.folder_of(path)
        return [parent / name for parent in index_folders(path, folder.path if folder else path.parent)]

    def _unlisting(self, entry: Note, name: str) -> tuple[list[Write], str]:
        writes, first = [], ""
        for index in self._indexes(entry.path, name):
            text, taken = memory_index.without_entry(self._batch.read(index) or "", entry.path, index)
            if taken:
                writes.append(Write(index, text, self._author))
                first = first or taken
        return writes, first

    def _listing(self, path: Path, text: str, line: str = "") -> list[Write]:
        indexes = self._indexes(path, INDEX)
        if path.parent.name == PROPOSED or any(
            memory_index.is_listed(path, self._batch.listing(i) or "", i) for i in indexes
        ):
            return []
        index = next((index for index in indexes if self._batch.listing(index) is not None), indexes[-1])
        if path not in memory_index.listed(line, index) or line.lstrip().startswith("|"):
            entry = parse_note(path, "", text)
            line = memory_index.entry_line(_title(entry), path, index, f"— {literal(shorten(rule_of(entry), 150))}")
            author: Author = self._author if entry.id else "undo"  # someone else's summary is not our prose
        else:
            author = "undo"
        return [Write(index, memory_index.with_line(self._batch.listing(index) or "", line), author)]

    def _propose(
        self, old: Note | None, path: Path, text: str, others: list[Write], report: bool = True
    ) -> list[Refusal]:
        moved_from = old.path if old and old.path != path else None
        stays_edited = old is not None and self._author == "extractor" and self._was_edited(old)
        refusals = self._batch.propose(Write(path, text, self._author, moved_from), *others, report=report)
        if not refusals:
            entry = self.at(path)
            if entry.id:
                self._store.generated.drop(entry.id, old.scope if old else entry.scope)
                # Adding a quote does not make the user's edits ours, so the record must go on differing from the file.
                self._store.generated.save(
                    Generated(entry.id, entry.scope, path, f"{text}\n" if stays_edited else text)
                )
        return refusals

    def _was_edited(self, entry: Note) -> bool:
        return bool(self._store.generated.with_id(entry.id)) and not self.is_untouched(entry)


def _was_worded_so(entry: Note, rule: str) -> bool:
    is_same = any(relation(rule, wording) == "same" for wording in other_wordings(entry.body))
    return is_same and relation(rule, rule_of(entry)) != "opposite"


def _title(entry: Note) -> str:
    title = entry.name if " " in entry.name else entry.name.replace("-", " ").replace("_", " ")
    if entry.id and entry.name == name_for(rule_of(entry)):
        title = headline(rule_of(entry))  # the same words, as the user spelled them
    return literal(pin_dates(capitalize(shorten(title, LONGEST_HEADLINE)), ""))


def new_id(rule: str, scope: str, salt: str) -> str:
    return f"feedback:{digest(rule, scope, salt)[:12]}"


def tombstone(note: Note, how: str, day: str) -> Suppression:
    """The record that keeps a note from being mined again."""
    rule = rule_of(note) if note.kind == "feedback" else ""
    return Suppression(
        note.id, note.scope, how, day, rule, sorted({e.session for e in note.evidence} - {""}) if rule else []
    )
