"""Notes and search results as the JSON that programs rely on."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from consolidator.checkout.team_folder import is_team_rule
from consolidator.model import Note
from consolidator.moments.table import general
from consolidator.store.team import listed_notes

if TYPE_CHECKING:
    from consolidator.search.ranking import Result
    from consolidator.store.projects import Projects
    from consolidator.store.view import View


def note_json(note: Note, projects: "Projects", stale: str | None = None) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "path": str(note.path),
        "kind": note.kind,
        "state": note.state,
        "project": projects.id_of(note.scope),
        "team": is_team_rule(note.path),
        "name": note.name,
        "title": note.title,
        "description": note.description,
        "date": note.date or None,
        "entities": note.entities,
        "reminder": note.reminder or None,
        "keywords": note.keywords,
        "triggers": note.triggers,
        "when": general(note.moments),
        "needs_words": note.state == "proposed" and not note.reminder,
        "stale": stale,
        "evidence": [asdict(evidence) for evidence in note.evidence],
    }
    if note.session:
        fields["session"] = note.session
    return fields


def notes_json(store: "View", kind: str | None, state: str | None) -> list[dict[str, Any]]:
    projects, stale = store.projects(), store.stale_flags.reasons()
    return [note_json(note, projects, stale.get(note.path)) for note in listed_notes(store, kind, state)]


def result_json(result: "Result", projects: "Projects", explain: bool = False) -> dict[str, Any]:
    fields = {**note_json(result.note, projects, result.stale), "score": result.score, "snippet": result.snippet}
    if result.around:
        fields["around"] = result.around
    if explain:
        fields["explain"] = asdict(result.explanation)
    return fields
