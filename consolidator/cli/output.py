"""Printing, and the JSON that programs rely on."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from consolidator.model import Note
from consolidator.text.unicode import printable

if TYPE_CHECKING:
    from consolidator.store.projects import Projects


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def say(text: str = "", **style: Any) -> None:
    """Text from a session or a file never reaches the terminal with its control characters."""
    click.secho(printable(text), **style)


def warn(text: str) -> None:
    say(text, err=True, fg="yellow")


def note_json(note: Note, projects: "Projects", stale: str | None = None) -> dict[str, Any]:
    return {
        "path": str(note.path),
        "kind": note.kind,
        "state": note.state,
        "project": projects.id_of(note.scope),
        "name": note.name,
        "title": note.title,
        "description": note.description,
        "date": note.date or None,
        "entities": note.entities,
        "reminder": note.reminder or None,
        "keywords": note.keywords,
        "triggers": note.triggers,
        "needs_words": note.state == "proposed" and not note.reminder,
        "stale": stale,
        "evidence": [asdict(evidence) for evidence in note.evidence],
        **({"session": note.session} if note.session else {}),
    }


def note_label(note: Note) -> str:
    return note.kind if note.state == "active" else f"{note.state} {note.kind}"
