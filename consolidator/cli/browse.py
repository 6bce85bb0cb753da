"""`consolidator list` and `show`."""

from itertools import groupby

import click

from consolidator.app.results import note_json, notes_json
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import note_label, print_json, say, warn
from consolidator.model import Note
from consolidator.search.by_name import note_called
from consolidator.store.team import listed_notes
from consolidator.store.view import View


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
        projects, notes, stale = store.projects(), listed_notes(store, kind, state), store.stale_flags.reasons()
        for scope, group in groupby(notes, lambda note: note.scope):
            say(projects.id_of(scope) or "user scope", bold=True)
            for note in group:
                say(f"  {note_label(note):<9} {note.date:<10}  {note.headline}  ", nl=False)
                say(store.folders.key(note.path) + ("  (stale)" if note.path in stale else ""), dim=True)
        if not notes:
            say("No such notes." if kind or state else "No notes yet. `consolidator run` reads your sessions.")


@click.command("show")
@click.argument("path")
@click.option("--around", metavar="TEXT", help="Print the session's conversation around this text instead.")
@click.option("--match", type=click.IntRange(min=1), metavar="N", help="With --around: the Nth message that matches.")
@json_option
def show_command(path: str, around: str | None, match: int | None, as_json: bool) -> None:
    """Print one note, or part of a session's conversation.

    PATH is the note's path, the end of it, or a session id.
    """
    if match and around is None:
        raise click.UsageError("--match needs --around.")
    with app().view() as store:
        note = note_called(store, path, working_directory())
        if around is not None:
            _show_around(store, note, around, match or 1, as_json)
            return
        text = store.text_of(note)
        stale = store.stale_flags.reasons().get(note.path)
        if as_json:
            print_json({**note_json(note, store.projects(), stale), "text": text})
        else:
            say(text, nl=not text.endswith("\n"))
            if stale:
                warn(f"This may no longer be true: {stale}.")


def _show_around(store: View, note: Note, text: str, match: int, as_json: bool) -> None:
    from consolidator.search.around import passage_around

    passage = passage_around(store, note, text, match)
    if as_json:
        messages = [
            {**message._asdict(), "is_match": place == passage.found} for place, message in enumerate(passage.messages)
        ]
        found = {"text": passage.text, "messages": messages, "match": match, "matches": passage.matches}
        print_json({**note_json(note, store.projects()), **found})
        return
    say(passage.text)
    if match < passage.matches:
        say(f"\nMatch {match} of {passage.matches}. For the next, add --match {match + 1}.", dim=True)
