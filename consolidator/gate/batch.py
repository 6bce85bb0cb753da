"""The gate itself: writes are proposed to a batch, and only what it approved can land."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.checkout.team_folder import is_team_rule
from consolidator.files.text import decode, encode, read_bytes
from consolidator.gate.change import Change
from consolidator.gate.feedback import RULES_FOR_ENTRIES
from consolidator.gate.paths import NamesInUse, path_problem
from consolidator.gate.rules import RULES_FOR_ALL
from consolidator.gate.subject import StoreQueries, Subject
from consolidator.model import Author, Folder, Note, Refusal, State, Write
from consolidator.notes.parse import is_note, parse_note
from consolidator.notes.retirement import state_of
from consolidator.redact import redact

_SEAL = object()


@dataclass(frozen=True)
class Approved:
    """The changes that passed the gate. The landing takes nothing else, and only `Batch.approve` can make one."""

    changes: tuple[Change, ...]
    seal: object

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("only the gate approves writes")


RULES = RULES_FOR_ALL | RULES_FOR_ENTRIES
_RULES_FOR_OLD_TEXT = {"undo": ("secret", "contradiction"), "sync": ("secret",)}


def judge(subject: Subject) -> list[Refusal]:
    refusals = []
    for name in _RULES_FOR_OLD_TEXT.get(subject.author, RULES):
        if message := RULES[name](subject):
            refusals.append(Refusal(name, redact(message), redact(str(subject.path))))
    return refusals


class Batch:
    """The memory folders as they will be once the writes accepted so far have landed."""

    def __init__(self, context: StoreQueries, unlanded: dict[Path, bytes | None] | None = None) -> None:
        """`unlanded` holds the earlier batches of a dry run, which never reach the disk."""
        self.refusals: list[Refusal] = []
        self._authors: dict[Path, set[Author]] = {}
        self._context = context
        self._original: dict[Path, bytes | None] = dict(unlanded or {})
        self._accepted: dict[Path, bytes | None] = {}
        self._moves: dict[Path, Path] = {}
        self._names = NamesInUse()
        self._entries: dict[Path, Note] | None = None

    def _bytes(self, path: Path) -> bytes | None:
        if path not in self._original:
            self._original[path] = read_bytes(path)
        return self._accepted.get(path, self._original[path])

    def read(self, path: Path) -> str | None:
        """The first reading counts as what the plan saw, so an edit made after it is noticed on landing."""
        data = self._bytes(path)
        return None if data is None else decode(data)

    def listing(self, index: Path) -> str | None:
        """An index that cannot be read lists nothing. A write to it is refused, and the rest of the batch lands."""
        try:
            return self.read(index)
        except OSError:
            return ""

    @property
    def by_user(self) -> set[Path]:
        """The files that nothing wrote but the user's own command, or the undoing of one."""
        return {path for path, authors in self._authors.items() if authors <= {"user", "undo"}}

    def is_free(self, path: Path) -> bool:
        """Whether no file has this name, in any letter case, on disk or earlier in the batch."""
        return not self._names.spellings(path) and self._original.get(path) is None

    def frees(self, path: Path) -> bool:
        """Whether the batch deletes this file, or moves it away."""
        return self._original.get(path) is not None and self._bytes(path) is None

    def entries(self) -> list[Note]:
        if self._entries is None:
            self._entries = {entry.path: entry for entry in self._context.entries()}
            self._update_entries(list(self._accepted))
        return list(self._entries.values())

    def _update_entries(self, paths: list[Path]) -> None:
        if self._entries is None:
            return
        for path in paths:
            text, folder = self.read(path), self._context.folder_of(path)
            note = parse_note(path, folder.scope, text) if text is not None and folder and is_note(path) else None
            self._entries.pop(path, None)
            if note and folder and note.kind == "feedback" and not is_team_rule(path):
                note.state = self._state(path, folder) or "active"
                self._entries[path] = note

    def _state(self, path: Path, folder: Folder | None) -> State | None:
        text = self.read(path) if is_note(path) else None
        return None if text is None or folder is None else state_of(path, text, folder.path, self.listing)

    def propose(self, *writes: Write, report: bool = True) -> list[Refusal]:
        """Accepts all of the writes or, if any is refused, none. Each is judged as things stand after all of them."""
        refusals = [refusal for write in writes for refusal in self._misplaced(write)] or self._try(writes)
        if report:
            self.refusals += refusals
        return refusals

    def _misplaced(self, write: Write) -> list[Refusal]:
        for path in (write.moved_from, write.path):
            if path is None:
                continue
            problem = path_problem(path, self._context.folder_of(path), self._names, write.author == "agent")
            try:
                if not problem and self.read(path) is not None and write.moved_from and path == write.path:
                    problem = f"{path} exists already. Choose another name."
            except OSError as error:
                problem = f"{path} cannot be read: {error.strerror}."
            if problem:
                return [Refusal("path", redact(problem), redact(str(path)))]
        return []

    def _try(self, writes: tuple[Write, ...]) -> list[Refusal]:
        """Applies the writes, judges them, and takes them back if any is refused."""
        folder_of = self._context.folder_of
        sources = [write.moved_from or write.path for write in writes]
        before = [(self.read(source), self._state(source, folder_of(source))) for source in sources]
        touched = [*sources, *(write.path for write in writes)]
        saved_contents = {path: self._accepted[path] for path in touched if path in self._accepted}
        saved_moves = dict(self._moves)
        for write in writes:
            self._apply(write)
        self._update_entries(touched)
        refusals = []
        for write, (text, state) in zip(writes, before, strict=True):
            if write.text is not None and (folder := folder_of(write.path)):
                now = self._state(write.path, folder) or "active"
                subject = Subject(write.path, folder, write.author, text, write.text, self._context, now, state)
                subject.moved, subject.entries = write.moved_from is not None, self.entries
                refusals += judge(subject)
        if refusals:
            self._accepted = {path: data for path, data in self._accepted.items() if path not in touched}
            self._accepted |= saved_contents
            self._moves = saved_moves
            self._update_entries(touched)
        else:
            for write in writes:
                self._names.add(write.path, folder_of(write.path))
                self._authors.setdefault(write.path, set()).add(write.author)
        return refusals

    def _apply(self, write: Write) -> None:
        like = self._bytes(write.moved_from or write.path)
        self._accepted[write.path] = None if write.text is None else encode(write.text, write.style or like)
        if write.moved_from:
            self._accepted[write.moved_from] = None
            self._moves[write.path] = self._moves.pop(write.moved_from, write.moved_from)

    def approve(self) -> Approved:
        moves = {
            target: source
            for target, source in self._moves.items()
            if self._original[source] is not None
            and self._accepted[source] is None
            and self._accepted[target] is not None
        }
        changes = (
            Change(path, self._original[moves.get(path, path)], after, moves.get(path))
            for path, after in self._accepted.items()
            if path not in moves.values()
        )
        return Approved(
            tuple(change for change in changes if change.moved_from or change.before != change.after), _SEAL
        )
