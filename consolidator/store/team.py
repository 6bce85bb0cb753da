"""Which of the team rules that the user has accepted hold now: those whose file is in the checkout, unchanged."""

from contextlib import suppress
from pathlib import Path

from consolidator.checkout import git_directory
from consolidator.checkout.team_folder import accepted_version, versions_in
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.model import Note
from consolidator.scopes import visible_from
from consolidator.store.index.team_relations import TeamRelations
from consolidator.store.projects import project_at
from consolidator.store.view import View


def checkouts_for(store: View, scope: str) -> list[str]:
    """The one that the user is in, if it is the project's. Otherwise its main checkouts on this machine."""
    projects = store.projects()

    def is_the_projects(folder: str) -> bool:
        found = projects.find(project_at(folder))
        return found is not None and found.slug == projects.get(scope).slug

    if store.cwd and is_the_projects(store.cwd):
        return [project_at(store.cwd).root]
    return [folder for folder in projects.whole(scope).folders if git_directory(folder) and is_the_projects(folder)]


def team_rules_in_force(store: View, scopes: list[str] | None = None, checkout: str = "") -> list[Note]:
    """Of some scopes or of all, in `checkout` or else in `checkouts_for` each."""
    accepted = [note for note in store.index.team_rules() if scopes is None or note.scope in scopes]
    versions = {}
    for scope in {note.scope for note in accepted}:
        checkouts = [checkout] if checkout else checkouts_for(store, scope)
        versions[scope] = {version for folder in checkouts for version in versions_in(folder)}
    return [note for note in accepted if accepted_version(str(note.path)) in versions[note.scope]]


def team_rules_out_of_force(store: View) -> set[Path]:
    accepted = {note.path for note in store.index.team_rules()}
    return accepted and accepted - {note.path for note in team_rules_in_force(store)}


def listed_notes(store: View, kind: str | None, state: str | None) -> list[Note]:
    """The user's own notes and the team's rules, by scope."""
    team = team_rules_in_force(store) if kind in (None, "feedback") else []
    notes = store.index.notes(kind, state) + [note for note in team if state in (None, note.state)]
    return sorted(notes, key=lambda note: (note.scope, note.kind))


def note_team_relations(store: View) -> None:
    """Compares the accepted rules with the entries beside which a hook may show them."""
    accepted = store.index.team_rules()
    if not accepted:
        return
    scopes = [part for scope in {note.scope for note in accepted} for part in store.scopes_of(scope)]
    own = store.index.active_reminders("feedback", visible_from(scopes))
    relations = TeamRelations(str(store.home.root))
    if data := relations.updated_for({note.reminder for note in accepted}, own):
        path = Path(relations.path)
        with suppress(OSError):  # without it, a hook is only slower
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, [data], OWNER_ONLY)
