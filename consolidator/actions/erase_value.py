"""Forgets a value, such as a password that redaction missed, wherever the store holds it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from consolidator.actions.erasing import places
from consolidator.actions.erasing.eligibility import require_removable
from consolidator.actions.erasing.value_eraser import ValueEraser
from consolidator.errors import UserError
from consolidator.extract.facts import Decision
from consolidator.files.atomic import write_atomically
from consolidator.files.text import decode, encode
from consolidator.gate.batch import Batch
from consolidator.home import paths
from consolidator.model import Write
from consolidator.pages.facts import extract_facts, plan_pages
from consolidator.privacy.forgotten_values import ForgottenValues
from consolidator.privacy.known_value import KnownValue
from consolidator.redact import redact
from consolidator.store import housekeeping
from consolidator.store.landing.git import GitError
from consolidator.store.landing.history import History
from consolidator.store.ledger import rewriting
from consolidator.store.store import Store
from consolidator.text.prose import digest
from consolidator.workers import Workers


@dataclass(frozen=True)
class Remaining:
    """A place that still holds the value. Its path is without the value."""

    path: str
    reason: str


@dataclass
class ErasedValue:
    """What forgetting a value changed, and what it could not."""

    observations: int = 0
    removed: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    commits: int = 0
    """How many were rewritten."""
    in_history: bool = False
    remotes: list[str] = field(default_factory=list)
    remaining: list[Remaining] = field(default_factory=list)


def erase_value(store: Store, value: str, rewrite_history: bool) -> ErasedValue:
    known = KnownValue(value)
    require_removable(store, value, known)
    assert store.git is not None  # the store is open for writing
    history, eraser, erased = History(store.git), ValueEraser(known), ErasedValue()
    names = [(path.name, places.text_of(path) or "") for path in places.memory_files(store)]
    eraser.learn_names([*names, *_files_in(history, eraser, rewrite_history)])

    unfinished = store.home.root / paths.FORGETTING_VALUE
    unfinished.touch()
    housekeeping.promise_scrub(store)
    ForgottenValues(store.home.root).add(value)
    erased.updated += map(str, _clean_working_files(store, eraser))
    with store.landing("Forget a value", undoable=False) as plan:
        erased.observations = _clean_ledger(store, plan.batch, eraser)
        refused = _clean_notes(store, plan.batch, eraser)
    for change in plan.changes:
        (erased.removed if change.after is None else erased.updated).append(eraser.new_string(str(change.path)))
    housekeeping.scrub(store)

    erased.remaining = _remaining(store, eraser, refused)
    _finish_history(store, history, eraser, erased, rewrite_history)
    unfinished.unlink()
    return erased


def _files_in(history: History, eraser: ValueEraser, will_rewrite: bool) -> list[tuple[str, str]]:
    if not history.exists():
        return []
    try:
        if will_rewrite:
            history.require_rewritable()
        return list(history.files_holding(eraser))
    except GitError as error:
        if will_rewrite:
            raise UserError(f"The history cannot be read: {error}. Nothing was changed.") from None
        return []


def _clean_working_files(store: Store, eraser: ValueEraser) -> list[Path]:
    changed = []
    for path in list(places.working_files(store)):
        try:
            data = path.read_bytes()
        except (FileNotFoundError, PermissionError):  # a hook took it, or it is reported as remaining
            continue
        text, target = decode(data), path.with_name(eraser.new_name(path.name))
        new = eraser.new_text(text)
        if (new, target) == (text, path):
            continue
        if path == store.home.root / paths.HOOK_SETTINGS:  # not text, and the next hook makes it again
            path.unlink()
            continue
        write_atomically(path, [encode(new, data)])
        while target != path and target.exists():
            target = target.with_stem(f"{target.stem}-2")
        changed.append(path.rename(target))
    return changed


def _clean_ledger(store: Store, batch: Batch, eraser: ValueEraser) -> int:
    """Draws the pages again, so that their names, titles and topics are what they would have been without the value."""
    _clean_drafted_decisions(store, eraser)
    store.checkpoints.clear()  # they also hold what is known of a session, such as its branch
    count, changed = rewriting.rewrite_ledger(store.db, eraser.new_string)
    for name in changed:  # a reply that is still to come could repeat the value
        store.llm_tasks.forget(name)
    store.stale_flags.forget()
    store.refusals.forget()
    sessions = [session for name in sorted(changed) if (session := store.sessions.get(name)) and session.scope]
    fates = rewriting.sighting_fates(store.db, changed)
    touched = extract_facts(store, sessions, Workers())
    rewriting.restore_fates(store.db, fates)
    rewriting.rewrite_facts(store.db, eraser.new_string)
    plan_pages(store, batch, touched)
    return count


def _clean_drafted_decisions(store: Store, eraser: ValueEraser) -> None:
    """Their keys are made of their quotes. Under the old key, `rebuild` would take one from its page a second time."""
    for session in store.sessions.ids(""):
        for key, decision in store.llm_findings.all(Decision, session).items():
            if (quote := eraser.new_string(decision.quote)) != decision.quote:
                store.llm_findings.drop(Decision, key)
                store.llm_findings.save(digest(session, quote), replace(decision, quote=quote), session)


def _clean_notes(store: Store, batch: Batch, eraser: ValueEraser) -> dict[Path, str]:
    """For entries, index files, records and whatever the user wrote. Returns the gate's refusals by file."""
    refused = {}
    planned = [change.path for change in batch.approve().changes]
    for path in dict.fromkeys([*places.memory_files(store), *planned]):
        if _belongs_to_another_tool(store, path) or places.text_of(path) is None:
            continue
        text, target = batch.read(path), path.with_name(eraser.new_name(path.name))
        if text is None or ("\0" in text and path.suffix != ".md"):
            continue
        new = _cleaned(text, eraser)
        # The wording is not new, so it is not judged again.
        write = Write(target, new, "undo", moved_from=path if target != path else None)
        if (new, target) != (text, path) and (refusals := batch.propose(write, report=False)):
            refused[path] = refusals[0].message

    def generated(key: str, text: str) -> tuple[str, str]:
        folder, slash, name = key.rpartition("/")
        return folder + slash + eraser.new_name(name), _cleaned(text, eraser)

    rewriting.rewrite_generated(store.db, generated)
    return refused


def _cleaned(text: str, eraser: ValueEraser) -> str:
    """The gate would refuse a changed line that holds a second secret, so that one goes too."""
    new = eraser.new_text(text)
    if new == text:
        return text
    unchanged = set(text.split("\n"))
    return "\n".join(line if line in unchanged else redact(line) for line in new.split("\n"))


def _belongs_to_another_tool(store: Store, path: Path) -> bool:
    """Such as Obsidian's settings and trash. Landing a change would commit the file to git."""
    folder = store.folder_of(path)
    top = folder.path if folder and folder.adopted else store.home.memory
    return any(part.startswith(".") and part != paths.RECORDS_FOLDER for part in path.relative_to(top).parts)


def _remaining(store: Store, eraser: ValueEraser, refused: dict[Path, str]) -> list[Remaining]:
    """Looks at the disk again, and does not trust that the changes did their job."""
    found = []
    git_settings = places.files_under(store.home.memory / ".git" / "config")
    for path in [
        *places.memory_files(store),
        *places.working_files(store),
        *places.settings_files(store),
        *git_settings,
    ]:
        text = places.text_of(path)
        if text is None:
            found.append((path, "It cannot be read, so it was not searched."))
        elif eraser.is_in(str(path)) or eraser.new_text(text) != text:
            found.append((path, refused.get(path) or "Edit, rename or delete it yourself."))
    # The database's own file is not opened, since closing it would release SQLite's locks.
    log = Path(f"{store.home.database}-wal")
    if eraser.is_in(places.text_of(log) or ""):
        found.append((log, "Another program is reading the database. Close it, and forget the value again."))
    if store.undo_log.pending_paths():
        found.append(
            (store.home.database, "Changes wait there for an adopted folder. Forget it again when that is back.")
        )
    found += [(f.path, "It is missing, so it was not searched.") for f in store.folders.adopted if not f.path.is_dir()]
    return [Remaining(eraser.new_string(str(path)), eraser.new_string(reason)) for path, reason in found]


def _finish_history(store: Store, history: History, eraser: ValueEraser, erased: ErasedValue, rewrite: bool) -> None:
    if not history.exists():
        return
    try:
        erased.remotes = list(map(eraser.new_string, history.remotes()))
        if rewrite:
            erased.commits = history.rewrite(eraser)
        erased.in_history = history.holds(eraser)
    except GitError as error:
        if rewrite:
            raise UserError(
                f"The value is gone from the notes and the database, but not from the history: {error}. "
                "Nothing was lost. Mend that, and run `consolidator forget --text --history` again."
            ) from None
        erased.in_history = True
        store.notices.append(f"The history could not be searched: {error}.")
