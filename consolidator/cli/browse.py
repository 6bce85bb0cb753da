"""`consolidator list` and `show`."""

from itertools import groupby

import click

from consolidator.app.opening import json_option, viewed, working_directory
from consolidator.cli.output import note_json, note_label, print_json, say, warn
from consolidator.files.text import read_text
from consolidator.search.by_name import note_called


@click.command("list")
@click.option("--kind", metavar="K", help="Only this kind: session, decision, fix, topic, overview, feedback, ...")
@click.option("--state", type=click.Choice(["active", "proposed", "retired"]), help="Only this state.")
@json_option
def list_command(kind: str | None, state: str | None, as_json: bool) -> None:
    """List the notes of all projects."""
    with viewed() as store:
        projects, notes = store.projects(), store.index.notes(kind and kind.lower(), state)
        stale = store.flags.reasons()
        if as_json:
            print_json([note_json(note, projects, stale.get(note.path)) for note in notes])
            return
        for scope, group in groupby(notes, lambda note: note.scope):
            say(projects.id_of(scope) or "user scope", bold=True)
            for note in group:
                say(f"  {note_label(note):<9} {note.date:<10}  {note.headline}  ", nl=False)
                say(store.folders.key(note.path) + "  (stale)" * (note.path in stale), dim=True)
        if not notes:
            say("No such notes." if kind or state else "No notes yet. `consolidator run` reads your sessions.")


@click.command("show")
@click.argument("path")
@json_option
def show_command(path: str, as_json: bool) -> None:
    """Print one note.

    PATH is the note's path, the end of it, or a session id.
    """
    with viewed() as store:
        note = note_called(store, path, working_directory())
        text = read_text(note.path) or ""
        stale = store.flags.reasons().get(note.path)
        if as_json:
            print_json({**note_json(note, store.projects(), stale), "text": text})
        else:
            say(text, nl=not text.endswith("\n"))
            if stale:
                warn(f"This may no longer be true: {stale}.")
