"""Makes several changes to the user's files, or none of them."""

import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from consolidator.errors import UserError
from consolidator.files.atomic import write_atomically
from consolidator.files.text import read_bytes
from consolidator.install.parts import FileEdit, apply


@dataclass(frozen=True)
class _Saved:
    """A file as it was, behind any link. None stands for no file."""

    path: Path
    data: bytes | None
    mode: int | None
    missing_folders: list[Path]


def apply_all(edits: list[FileEdit]) -> None:
    saved: list[_Saved] = []
    for edit in edits:
        try:
            saved += [_save(path) for path in (edit.backup, edit.path)]
            apply(edit)
        except OSError as error:
            link = f" (a link to {edit.path.resolve()})" if edit.path.is_symlink() else ""
            cause = f"{edit.path}{link} could not be changed: {error.strerror or error}."
            raise UserError(f"{cause} {_restore_all(saved)}") from None
        except UserError as error:  # somebody else has changed this file, and their change stays
            raise UserError(f"{error} {_restore_all(saved[:-2])}") from None
        except KeyboardInterrupt:
            _restore_all(saved)
            raise


def _save(path: Path) -> _Saved:
    target = path.resolve()
    data = read_bytes(target)
    mode = None if data is None else stat.S_IMODE(target.stat().st_mode)
    return _Saved(target, data, mode, [folder for folder in target.parents if not folder.exists()])


def _restore_all(saved: list[_Saved]) -> str:
    """Says how it went."""
    stuck = []
    for file in reversed(saved):
        try:
            _restore(file)
        except OSError:
            stuck.append(str(file.path))
    return f"These could not be put back as they were: {', '.join(stuck)}." if stuck else "Every file is as it was."


def _restore(file: _Saved) -> None:
    if read_bytes(file.path) != file.data:
        if file.data is None:
            file.path.unlink()
        else:
            file.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file.path, [file.data], file.mode)
    for folder in file.missing_folders:
        with suppress(OSError):
            folder.rmdir()
