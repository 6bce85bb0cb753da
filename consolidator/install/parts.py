"""Changes to the user's files: planned in full first, then made one file at a time."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from consolidator.errors import UserError
from consolidator.files.text import read_text, replace_text


@dataclass(frozen=True)
class InstalledPart:
    """One thing of ours in one file. Both functions take the file's text, and None stands for no file."""

    about: str
    path: Path
    added: Callable[[str | None], str | None]
    removed: Callable[[str | None], str | None]


def own_file(about: str, path: Path, text: str) -> InstalledPart:
    """A file that is all ours."""
    return InstalledPart(about, path, lambda _: text, lambda _: None)


@dataclass(frozen=True)
class FileEdit:
    """A planned change to one file. None stands for no file."""

    path: Path
    before: str | None
    after: str | None
    about: str
    needs_backup: bool = False

    @property
    def backup(self) -> Path:
        return backup_of(self.path)


def backup_of(path: Path) -> Path:
    # Beside the file and with its mode: settings can hold keys, which have no place in the store.
    return path.with_name(f"{path.name}.before-consolidator")


def plan(parts: Iterable[InstalledPart], installing: bool) -> list[FileEdit]:
    """One edit for each file that is to change."""
    by_file: dict[Path, list[InstalledPart]] = {}
    for part in parts:
        by_file.setdefault(part.path, []).append(part)
    edits = []
    for path, its_parts in by_file.items():
        before = after = without_us = read_text(path)
        changed = []
        for part in its_parts:
            earlier = after
            after = part.added(earlier) if installing else part.removed(earlier)
            if after != earlier:
                changed.append(part.about)
            without_us = part.removed(without_us)
        # The backup is of the file as it was without us, so one that has our part in it never replaces it.
        needs_backup = without_us is not None and (without_us == before or not backup_of(path).exists())
        if after != before:
            edits.append(FileEdit(path, before, after, " and the ".join(changed), needs_backup))
    return edits


def apply(edit: FileEdit) -> None:
    if read_text(edit.path) != edit.before:
        if read_text(edit.path) == edit.after:  # two clients share the file through a link
            return
        raise UserError(f"{edit.path} changed while it was being edited. Run the command again.")
    if edit.needs_backup:
        shutil.copy2(edit.path, edit.backup)
    if edit.after is not None:
        replace_text(edit.path, edit.after)
        if edit.before is None and edit.path.suffix in (".json", ".toml"):
            edit.path.chmod(0o600)  # its client may go on to keep keys in it
    elif edit.path.is_symlink():
        replace_text(edit.path, "{}\n" if edit.path.suffix.startswith(".json") else "")
    else:
        edit.path.unlink()
        if edit.path.parent.name.startswith("consolidator-"):
            with suppress(OSError):
                edit.path.parent.rmdir()


def append_block(text: str, block: str) -> str:
    """`block` at the end of `text`, after a blank line."""
    if not text:
        return block
    return text + ("\n" if text.endswith("\n") else "\n\n") + block
