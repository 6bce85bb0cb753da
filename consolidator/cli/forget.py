"""`consolidator forget`: a note, a session or a value."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from consolidator.actions.erase_session import erase_session
from consolidator.actions.erase_value import ErasedValue, erase_value
from consolidator.actions.erasing.eligibility import require_distinctive
from consolidator.app.opening import App
from consolidator.cli.changes import report
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.entries import changes
from consolidator.errors import UserError
from consolidator.files.text import decode
from consolidator.privacy.known_value import KnownValue
from consolidator.search.by_name import note_called
from consolidator.sync.forgetting import discard_fetched, what_the_remote_keeps
from consolidator.sync.state import SyncState
from consolidator.text.prose import count_of

_YES = ("y", "yes")
_NO = ("n", "no")


@click.command("forget")
@click.argument("path", required=False)
@click.option("--session", metavar="ID", help="Forget this whole session: its id, or six characters of it or more.")
@click.option("--text", is_flag=True, help="Remove a value, such as a password. It is asked for, or read from stdin.")
@click.option("--history", is_flag=True, help="With --text, rewrite the memory's git history too.")
@click.option("--yes", "-y", is_flag=True, help="Rewrite the history without asking.")
@json_option
def forget_command(path: str | None, session: str | None, text: bool, history: bool, yes: bool, as_json: bool) -> None:
    """Delete a note, a whole session or a leaked value, so that it does not come back."""
    if text and path is not None:
        raise click.UsageError(
            "--text takes no value, since that would stay in your shell's history. Give --text alone, and it asks."
        )
    if [path is not None, session is not None, text].count(True) != 1:
        raise click.UsageError("Give either a note's PATH, --session ID or --text.")
    if history and not text:
        raise click.UsageError("--history goes with --text.")
    if path is not None:
        with app().open("write") as store:
            report(store, changes.forget(store, note_called(store, path, working_directory())), as_json)
    elif session is not None:
        _forget_session(session, as_json)
    else:
        _forget_value(history, yes, as_json)


def _forget_session(session: str, as_json: bool) -> None:
    with app().open("write") as store:
        discard_fetched(store.home)
        erased = erase_session(store, session)
    caveat = f"The git history in {store.home.memory} keeps the old pages, and the client keeps its own transcript."
    if remote := SyncState.load(store.home).remote:
        caveat += f"\n{what_the_remote_keeps(remote)}"
    if as_json:
        print_json({**asdict(erased), "notice": caveat})
    else:
        removed = f"{count_of(erased.observations, 'observation')} and {count_of(len(erased.removed), 'note')}"
        say(f"Forgot session {erased.session}: removed {removed}. It will not be read again.\n{caveat}")


def _forget_value(history: bool, yes: bool, as_json: bool) -> None:
    home = app().home
    value, answer = _read_value()
    require_distinctive(value)
    if history and not yes and not _agrees_to_rewrite(home.memory, answer):
        raise UserError("Nothing was changed. Rewriting the history needs a yes: answer `y`, or pass --yes.")
    known = KnownValue(value)
    try:
        with App(home, lambda notice: warn(known.redact(notice))).open("write") as store:
            discard_fetched(home)
            erased = erase_value(store, value, history)
    except Exception as error:
        if known.is_in(str(error)):  # in a file's name, say. The message would be printed, and perhaps logged.
            raise UserError(known.redact(str(error))) from None
        raise
    notice = _elsewhere(erased, home.memory, history)
    if remote := SyncState.load(home).remote:
        notice += f"\n{what_the_remote_keeps(remote)}"
    if as_json:
        print_json({**asdict(erased), "notice": notice})
    else:
        say(_summary(erased))
        for place in erased.remaining:
            say(f"It may still be in {place.path}: {place.reason}")
        say(notice)
    if history and erased.in_history:
        sys.exit(1)


def _read_value() -> tuple[str, str]:
    """The value, and any answer that follows it on standard input."""
    if sys.stdin and sys.stdin.isatty():
        return click.prompt("The value to forget (not shown)", hide_input=True, err=True).strip(), ""
    given = decode(sys.stdin.buffer.read()) if sys.stdin else ""
    value, *rest = [line.strip() for line in given.strip().split("\n")]
    rest = [line for line in rest if line and line != value]
    if len(rest) > 1 or (rest and rest[0].lower() not in (*_YES, *_NO)):
        raise UserError(
            "Standard input must hold the value on one line, and after it at most `y` or `n`. Nothing was changed. "
            "Forget a value of several lines one line at a time."
        )
    return value, "".join(rest)


def _agrees_to_rewrite(memory: Path, answer: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return answer.lower() in _YES
    question = f"Rewrite the git history in {memory}? Commits get new ids, and this cannot be undone."
    return click.confirm(question, err=True)


def _summary(erased: ErasedValue) -> str:
    files = len(erased.updated) + len(erased.removed)
    if not (erased.observations or files or erased.commits):
        return "Nothing that can be changed held the value. It will be redacted from any input that has it."
    places = [count_of(erased.observations, "observation"), count_of(files, "file")]
    if erased.commits:
        places.append(count_of(erased.commits, "commit"))
    return f"Removed the value from {', '.join(places[:-1])} and {places[-1]}. It will be redacted from new input too."


def _elsewhere(erased: ErasedValue, memory: Path, rewritten: bool) -> str:
    lines = []
    if erased.in_history and rewritten:
        lines.append(f"The git history in {memory} still holds it, in objects that git keeps, as in a `.keep` pack.")
    elif erased.in_history:
        lines.append(f"The git history in {memory} still holds it. `consolidator forget --text --history` rewrites it.")
    if rewritten or erased.in_history:
        lines.append("Any remote, clone or backup of the memory keeps the old history, and a pull would bring it back.")
    if rewritten and erased.remotes:
        pushes = " and ".join(f"`git push --force {remote} --all`" for remote in erased.remotes)
        lines.append(f"Replace it with {pushes}, push your tags likewise, and make each clone afresh.")
    lines.append("The clients' own transcripts are not changed, and may hold it. If it is a secret, revoke it.")
    return "\n".join(lines)
