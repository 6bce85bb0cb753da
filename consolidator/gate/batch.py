"""The gate itself: writes are proposed to a batch, and only what it approved can land."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.capture.secrets import redact
from consolidator.gate.paths import Names, path_problem
from consolidator.gate.rules import RULES_FOR_ALL
from consolidator.gate.subject import Context, Subject
from consolidator.model import Refusal, Write
from consolidator.text.files import decode, encode, read_bytes

_SEAL = object()


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    before: bytes | None
    """The content that the change was planned on. For a move, that of `moved_from`."""
    after: bytes | None
    moved_from: Path | None = None


@dataclass(frozen=True)
class Approved:
    changes: tuple[Change, ...]
    seal: object

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("only the gate approves writes")


def judge(subject: Subject) -> list[Refusal]:
    verdicts = ((name, rule(subject)) for name, rule in RULES_FOR_ALL.items())
    return [Refusal(name, message, redact(str(subject.path))) for name, message in verdicts if message]


class Batch:
    """The memory folders as they will be once the writes accepted so far have landed."""

    def __init__(self, context: Context, unlanded: dict[Path, bytes | None] | None = None) -> None:
        """`unlanded` holds the earlier batches of a dry run, which never reach the disk."""
        self.refusals: list[Refusal] = []
        self._context = context
        self._original: dict[Path, bytes | None] = dict(unlanded or {})
        self._accepted: dict[Path, bytes | None] = {}
        self._moves: dict[Path, Path] = {}
        self._names = Names()

    def _bytes(self, path: Path) -> bytes | None:
        if path not in self._original:
            self._original[path] = read_bytes(path)
        return self._accepted.get(path, self._original[path])

    def read(self, path: Path) -> str | None:
        """The first reading counts as what the plan saw, so an edit made after it is noticed on landing."""
        data = self._bytes(path)
        return None if data is None else decode(data)

    def is_free(self, path: Path) -> bool:
        return not self._names.spellings(path) and self._original.get(path) is None

    def frees(self, path: Path) -> bool:
        return self._original.get(path) is not None and self._bytes(path) is None

    def propose(self, *writes: Write) -> list[Refusal]:
        """Accepts all of the writes or, if any is refused, none."""
        refusals = [refusal for write in writes for refusal in self._judge(write)]
        self.refusals += refusals
        for write in [] if refusals else writes:
            self._accept(write)
        return refusals

    def _judge(self, write: Write) -> list[Refusal]:
        for path in filter(None, (write.moved_from, write.path)):
            folder = self._context.folder_of(path)
            if problem := path_problem(path, folder, self._names):
                return [Refusal("path", problem, str(path))]
        assert folder is not None
        try:
            before = self.read(write.moved_from or write.path)
            if write.moved_from and self.read(write.path) is not None:
                return [Refusal("path", f"{write.path} exists already. Choose another name.", str(write.path))]
        except OSError as error:
            return [Refusal("path", f"{error.filename} cannot be read: {error.strerror}.", str(write.path))]
        if write.text is None:
            return []
        return judge(Subject(write.path, folder, write.author, before, write.text, self._context))

    def _accept(self, write: Write) -> None:
        like = self._bytes(write.moved_from or write.path)
        self._accepted[write.path] = None if write.text is None else encode(write.text, like)
        if write.moved_from:
            self._accepted[write.moved_from] = None
            self._moves[write.path] = self._moves.pop(write.moved_from, write.moved_from)
        folder = self._context.folder_of(write.path)
        assert folder is not None
        self._names.add(write.path, folder)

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
