"""Makes the briefs that `prepared.py` describes, and keeps those that were lately used up to date."""

import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from consolidator.checkout import locate
from consolidator.checkout.matching import scopes_at
from consolidator.checkout.team_folder import TEAM_FOLDER, team_files
from consolidator.clients import find_client
from consolidator.files import quickjson
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.home import paths
from consolidator.instructions.files import imported_by, instruction_files
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.forgotten_values import ForgottenValues
from consolidator.privacy.policy import exclusions
from consolidator.recall.brief import brief, subagent_brief
from consolidator.recall.prepared import Audience, load, stamp, still_holds
from consolidator.recall.stated_cache import cache_file
from consolidator.redact import redact
from consolidator.scopes import visible_from
from consolidator.store.db.revision import revision_for
from consolidator.store.projects import have_other_histories
from consolidator.store.store import Store

_MOST_KEPT = 8
_SECONDS_KEPT = 14 * 24 * 3600
_NEW_SESSION = "a session that the store does not know"


def prepare(store: Store, audience: Audience, revision: int) -> dict[str, Any]:
    """The brief for a new session, when the spool has no news. Files are stamped before the brief reads them."""
    stamps = {path: stamp(path) for path in _files_behind(store, audience)}
    folders = {path: os.path.isdir(path) for path in _folders_of_similar_projects(store, audience.scope)}
    basis = audience.basis(str(store.home.root), revision)
    if audience.for_subagent:
        lines, rules = subagent_brief(store, audience.scope, audience.client, audience.checkout)
    else:
        lines, rules = brief(store, audience.scope, _NEW_SESSION, audience.client, [], audience.checkout)
    # Making the brief also leaves this for the hooks of prompts, so the brief is made again when it is gone.
    stated = cache_file(str(store.home.root), audience.checkout, audience.client)
    return {
        "audience": [audience.client, audience.checkout, audience.for_subagent],
        "basis": basis,
        "stamps": stamps | {path: stamp(path) for path in [stated, *map(str, rules)]},
        "folders": folders,
        "lines": lines,
        "rules": list(map(str, rules)),
    }


def save(store: Store, audience: Audience, prepared: dict[str, Any]) -> None:
    """Not if a rule's file is ahead of the index, or it names an excluded project, a secret or a forgotten value."""
    file = Path(audience.file(str(store.home.root)))
    names = "\n".join([audience.checkout, *prepared["stamps"]])
    is_excluded = ExcludedProjects(exclusions(store.config, store.home)).has(*locate(audience.checkout)[:3])
    is_private = is_excluded or ForgottenValues(store.home.root).redact(redact(names)) != names
    with suppress(OSError):  # without it, a hook is only slower
        if is_private or not store.index.is_current(map(Path, prepared["rules"])):
            file.unlink(missing_ok=True)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, [quickjson.dumps(prepared).encode()], OWNER_ONLY)


def renew_briefs(store: Store) -> None:
    """A file's time is that of its last use, by which the few worth keeping are chosen."""
    home, revision = str(store.home.root), revision_for(store.db, _NEW_SESSION)
    if not store.can_land or revision is None:
        return
    last_used = {}
    for file in store.home.root.glob(f"{paths.BRIEFS}/*"):
        with suppress(OSError):
            last_used[file] = file.stat().st_mtime
    for place, file in enumerate(sorted(last_used, key=lambda file: -last_used[file])):
        saved, used = load(str(file)), last_used[file]
        is_in_use = place < _MOST_KEPT and abs(store.now.timestamp() - used) < _SECONDS_KEPT
        audience = _audience_now(store, saved) if is_in_use else None
        if audience is None or audience.file(home) != str(file):
            file.unlink(missing_ok=True)
        elif not still_holds(saved, audience.basis(home, revision)):
            save(store, audience, prepare(store, audience, revision))
            with suppress(OSError):
                os.utime(file, (used, used))


def _audience_now(store: Store, saved: dict[str, Any]) -> Audience | None:
    """The project is looked up again, since its first run gives it a scope."""
    match saved.get("audience"):
        case [str(client), str(checkout), bool(for_subagent)] if os.path.isdir(checkout):
            _, folder, url, _ = locate(checkout)
            scopes = scopes_at(list(map(asdict, store.records.projects())), folder, url)
            return Audience(client, checkout, scopes[0] if scopes else None, for_subagent)
    return None


def _files_behind(store: Store, audience: Audience) -> list[str]:
    """Also those that are missing, and the folders in which a new one would appear."""
    root, checkout = store.home.root, Path(audience.checkout)
    records = store.home.memory / paths.RECORDS_FOLDER
    found = [root / paths.CONFIG, root / paths.CAPTURE_OFF, records, *records.glob("*")]
    found += [checkout / TEAM_FOLDER, (checkout / TEAM_FOLDER).parent]
    found += [Path(file.path) for file in team_files(audience.checkout)]
    # A rule whose file is deleted is left out at once, before the index knows.
    visible = visible_from(store.scopes_of(audience.scope) if audience.scope else [])
    for entry in [*store.entries(), *store.index.team_rules()]:
        if entry.scope in visible:
            found.append(entry.path if entry.path.is_symlink() else entry.path.parent)
    if client := find_client(audience.client):
        for pattern in (pattern for group in client.project_instructions for pattern in group):
            top = checkout / pattern.partition("*")[0]
            found += [top, *top.rglob("*")] if "*" in pattern else [top]
        for file in instruction_files(checkout, client):
            found += [file.path, *(imported_by(file.path, file.text) if client.follows_imports else ())]
    return list(map(str, found))


def _folders_of_similar_projects(store: Store, scope: str | None) -> list[str]:
    """Whether the brief asks if two projects are one depends on which of their folders are still there."""
    if not scope:
        return []
    projects = store.projects()
    wholes = [projects.whole(project.slug) for project in projects.current()]
    roots = next((project.roots for project in wholes if project.slug == scope), [])
    return [folder for other in wholes if not have_other_histories(roots, other.roots) for folder in other.folders]
