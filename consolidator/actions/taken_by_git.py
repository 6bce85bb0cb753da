"""Puts back the notes that a switch of branch or a reset took away. Nobody deleted them, and their input is used up."""

from pathlib import Path

from consolidator.entries.moves import Entries
from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.model import Note, Write
from consolidator.notes.pages.kinds import PageKey
from consolidator.notes.parse import parse_note
from consolidator.notes.retirement import RETIRED_FOOTER
from consolidator.store.landing.generated import Generated
from consolidator.store.landing.git import GitError, GitRepository, Version
from consolidator.store.records import Records
from consolidator.store.store import Store
from consolidator.text.prose import count_of


def taken_by_git(store: Store, missing: list[Generated]) -> dict[Generated, Version]:
    """Those that git has, but that the current branch never had. One that a commit of the branch removed is deleted."""
    by_key = {store.folders.key(note.path): note for note in missing if note.path.is_relative_to(store.home.memory)}
    try:
        versions = _repository(store).left_behind(list(by_key))
    except GitError:
        return {}
    return {by_key[key]: version for key, version in versions.items()}


def put_back(store: Store, batch: Batch, taken: dict[Generated, Version]) -> None:
    git = _repository(store)
    _register_projects(store, batch, taken)
    restored = 0
    for known, version in taken.items():
        text = git.text_in(version.commit, store.folders.key(known.path))
        text = known.text if text is None else text
        note = parse_note(known.path, known.scope, text)
        if note.kind == "feedback" and not RETIRED_FOOTER.search(text):
            is_back = _put_back_entry(store, batch, note, text, version)
        else:
            is_back = not batch.propose(Write(known.path, text, "undo"), report=False)
        if is_back:
            restored += 1
        else:
            store.generated.drop(known.id, known.scope)
            store.notices.append(f"{known.path} could not be put back. It is in the commit {version.commit[:12]}.")
        if note.is_page:  # the pages that link to it are drawn again
            store.sessions.mark_dirty(store.facts.sessions_of(known.scope, PageKey.from_id(known.id)))
    if restored:
        store.notices.append(
            f"Put back {count_of(restored, 'note')} that git had taken away. To be rid of a note, delete its file."
        )


def _put_back_entry(store: Store, batch: Batch, entry: Note, text: str, version: Version) -> bool:
    """A reset may have been meant to be rid of the rule, so one that no branch has waits for the user."""
    entries = Entries(store, batch, "undo")
    if version.is_on_a_branch and not batch.propose(Write(entry.path, text, "undo"), report=False):
        entries.relist(entries.at(entry.path), entry.path)
        return True
    proposal = entries.free_path(entry.scope, False, entry.path.name)
    if batch.propose(Write(proposal, text, "undo"), report=False):
        return False
    store.generated.save(Generated(entry.id, entry.scope, proposal, text))
    store.notices.append(f"{entry.path.name}, which git had taken away, waits in `consolidator review`.")
    return True


def _register_projects(store: Store, batch: Batch, taken: dict[Generated, Version]) -> None:
    """A project's line in the register goes away with its first notes."""
    git = _repository(store)
    for scope, commit in {known.scope: version.commit for known, version in taken.items()}.items():
        projects = store.records.projects()
        if any(project.slug == scope for project in projects):
            continue

        def read(path: Path, commit: str = commit) -> str | None:
            return git.text_in(commit, store.folders.key(path))

        try:
            lost = [project for project in Records(store.home.memory, read).projects() if project.slug == scope]
        except UserError:  # the project's next session registers it again
            continue
        if lost:
            batch.propose(store.records.saving_projects([*projects, *lost]))


def _repository(store: Store) -> GitRepository:
    return GitRepository(store.home.memory, store.environment)
