"""Printing to the terminal."""

import json
from typing import Any

import click

from consolidator.checkout.team_folder import is_team_rule
from consolidator.model import Note
from consolidator.text.unicode import printable


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def say(text: str = "", **style: Any) -> None:
    """Text from a session or a file never reaches the terminal with its control characters."""
    click.secho(printable(text), **style)


def warn(text: str) -> None:
    say(text, err=True, fg="yellow")


def note_label(note: Note) -> str:
    if is_team_rule(note.path):
        return "team"
    return note.kind if note.state == "active" else f"{note.state} {note.kind}"
