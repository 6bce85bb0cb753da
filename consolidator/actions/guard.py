"""Judges what an agent is about to write to a memory folder, and keeps the grants that strict mode asks for."""

from datetime import datetime, timedelta
from pathlib import Path
from shlex import quote

from consolidator.actions.guarded_memory import GuardedMemory
from consolidator.errors import RefusedError
from consolidator.gate.batch import Batch
from consolidator.home import paths
from consolidator.home.commands import cli_command
from consolidator.model import Refusal, Write
from consolidator.notes.parse import is_note
from consolidator.store.store import Store
from consolidator.text.prose import digest
from consolidator.tool_calls.edits import ResultingFile

_GRANT_LASTS = timedelta(hours=1)
# Outside strict mode, so that a client's own auto-memory keeps working in its folder.
_ONLY_ADVICE = ("reminder", "keywords", "date")


def _in_memory(memory: GuardedMemory, path: Path) -> Path:
    """A memory folder may be reached through a link."""
    return next(
        (form for form in (path, path.parent.resolve() / path.name, path.resolve()) if memory.folder_of(form)), path
    )


def _is_guarded(memory: GuardedMemory, path: Path) -> bool:
    return is_note(path) and memory.folder_of(_in_memory(memory, path)) is not None


def judge_agent_writes(store: Store, files: list[ResultingFile]) -> tuple[list[Refusal], list[Refusal]]:
    """The refusals, and the advice. In strict mode, a write that passes uses up its grant."""
    memory = GuardedMemory(store)
    is_strict, batch = store.config.gate_mode == "strict", Batch(memory)
    refusals: list[Refusal] = []
    advice: list[Refusal] = []
    # Moving a note out of the memory deletes it.
    leaving = [
        ResultingFile(f.moved_from, None, False) for f in files if f.moved_from and not _is_guarded(memory, f.path)
    ]
    judged = [(file, _in_memory(memory, file.path)) for file in files + leaving if _is_guarded(memory, file.path)]
    for file, path in judged:
        source = _in_memory(memory, file.moved_from) if file.moved_from else None
        if is_strict and not file.is_whole:
            refusals.append(
                Refusal("strict", "Strict mode takes no partial edits. Write the whole file, with a grant.")
            )
        elif is_strict and not _has_grant(store, path):
            command = f"{cli_command(store.home)} grant {quote(str(path))}"
            refusals.append(Refusal("strict", f"Strict mode needs a grant: run `{command}`, then write."))
        for refusal in batch.propose(
            Write(path, file.text, "agent", source if source and memory.folder_of(source) else None)
        ):
            is_advice = not is_strict and memory.is_a_clients(path) and refusal.rule in _ONLY_ADVICE
            (advice if is_advice else refusals).append(refusal)
    if is_strict and not refusals:
        refusals = _use_grants(store, [path for _, path in judged])
    return refusals, advice


def _use_grants(store: Store, granted: list[Path]) -> list[Refusal]:
    refusals = []
    for path in granted:
        try:
            _grant_file(store, path).unlink()
        except FileNotFoundError:
            refusals.append(Refusal("strict", "Another write has just used this grant. Ask for a new one."))
    return refusals


def _grant_file(store: Store, path: Path) -> Path:
    return store.home.root / paths.GRANTS / digest(path)


def _has_grant(store: Store, path: Path) -> bool:
    file = _grant_file(store, path)
    return file.exists() and -5 <= store.now.timestamp() - file.stat().st_mtime < _GRANT_LASTS.total_seconds()


def grant(store: Store, path: Path) -> tuple[Path, datetime]:
    """Allows one Write to `path`, and says until when."""
    memory = GuardedMemory(store)
    path = _in_memory(memory, path)
    if not _is_guarded(memory, path):
        raise RefusedError(
            [Refusal("path", f"{path} is not a note in a memory folder, so it needs no grant.", str(path))]
        )
    file = _grant_file(store, path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    return path, store.now + _GRANT_LASTS
