"""`consolidator list` and `show`."""

from itertools import groupby

import click

from consolidator.app.results import note_json, notes_json
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import note_label, print_json, say, warn
from consolidator.search.by_name import note_called


@click.command("list")
@click.option("--kind", metavar="K", help="Only this kind: session, decision, fix, topic, overview, feedback, ...")
@click.option("--state", type=click.Choice(["active", "proposed", "retired"]), help="Only this state.")
@json_option
def list_command(kind: str | None, state: str | None, as_json: bool) -> None:
    """List the notes of all projects."""
    kind = kind and kind.lower()
    with app().view() as store:
        if as_json:
            print_json(notes_json(store, kind, state))
            return
        projects, notes, stale = store.projects(), store.index.notes(kind, state), store.stale_flags.reasons()
        for scope, group in groupby(notes, lambda note: note.scope):
            say(projects.id_of(scope) or "user scope", bold=True)
            for note in group:
                say(f"  {note_label(note):<9} {note.date:<10}  {note.headline}  ", nl=False)
                say(store.folders.key(note.path) + ("  (stale)" if note.path in stale else ""), dim=True)
        if not notes:
            say("No such notes." if kind or state else "No notes yet. `consolidator run` reads your sessions.")


@click.command("show")
@click.argument("path")
@json_option
def show_command(path: str, as_json: bool) -> None:
    """Print one note.

    PATH is the note's path, the end of it, or a session id.
    """
    with app().view() as store:
        note = note_called(store, path, working_directory())
        text = store.text_of(note)
        stale = store.stale_flags.reasons().get(note.path)
        if as_json:
            print_json({**note_json(note, store.projects(), stale), "text": text})
        else:
            say(text, nl=not text.endswith("\n"))
            if stale:
                warn(f"This may no longer be true: {stale}.")
