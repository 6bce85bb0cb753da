"""`consolidator enforce`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from consolidator.actions import enforce
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.enforcement.checks import ACTS, Check
from consolidator.enforcement.lines import options_of, problem_with
from consolidator.entries.changes import require_entry
from consolidator.errors import UserError
from consolidator.model import Note
from consolidator.search.by_name import note_called
from consolidator.text.prose import count_of, shorten
from consolidator.upkeep.check_preview import Preview, preview

_MOST_SHOWN = 10


@click.command("enforce")
@click.argument("name", metavar="ENTRY")
@click.option("--deny-command", multiple=True, metavar="COMMAND", help="Deny this command, wherever a line runs it.")
@click.option("--protect", multiple=True, metavar="GLOB", help="Deny edits to these paths.")
@click.option("--forbid-text", multiple=True, metavar="TEXT", help="Deny an edit that adds this text.")
@click.option("--in", "globs", multiple=True, metavar="GLOB", help="With --forbid-text: only in these files.")
@click.option("--require", multiple=True, metavar="COMMAND", help="This must have passed since the last edit.")
@click.option("--before", multiple=True, type=click.Choice(list(ACTS)), help="With --require: before which act.")
@click.option("--hold", is_flag=True, help="Deny the first call that the rule is about, and let the retry pass.")
@click.option("--off", is_flag=True, help="Remove the entry's checks.")
@click.option("--yes", is_flag=True, help="Switch the checks on without asking.")
@json_option
def enforce_command(name: str, off: bool, yes: bool, as_json: bool, **options: Any) -> None:
    """Turn an entry into checks that the hook applies to agents' calls.

    With no option it suggests a check. It first shows what the check would have stopped in your stored sessions, and
    switches it on only on your yes. Options may be repeated, and add to the checks that the entry has.
    """
    asked, cwd = _asked_checks(options), working_directory()
    if off:
        if asked:
            raise click.UsageError("--off removes all of the entry's checks, and goes with no other check.")
        _switch_off(name, cwd, as_json)
        return
    with app().open("read") as store:
        entry = note_called(store, name, cwd)
        require_entry(entry, "active", may_be_team_rule=True)
        before = store.enforced.of(entry)
        checks = list(dict.fromkeys([*before, *asked])) if asked else enforce.checks_to_offer(store, entry)
        enforce.require_enforceable(store, entry, checks)
        store.release_lock()
        replayed = preview(store, entry, asked or checks)
    if not as_json:
        _show(entry, checks, before, replayed)
    may_ask = sys.stdin.isatty() and not as_json
    is_confirmed = yes or (may_ask and click.confirm("Switch it on?", err=True))
    if is_confirmed:
        with app().open("write") as store:
            enforce.switch_on(store, note_called(store, str(entry.path), cwd), checks)
    if as_json:
        fields = {"path": entry.path, "checks": list(map(options_of, checks)), "suggested": not asked}
        print_json({**fields, "enforced": is_confirmed or checks == before, **asdict(replayed)})
    elif is_confirmed:
        say(f"Enforced: {entry.path}")
    else:
        warn("Nothing was changed." if checks == before else "Nothing was changed. --yes switches it on.")


def _asked_checks(options: dict[str, Any]) -> list[Check]:
    if bool(options["require"]) != bool(options["before"]):
        raise click.UsageError("--require and --before go together.")
    if options["globs"] and not options["forbid_text"]:
        raise click.UsageError("--in goes with --forbid-text.")
    checks = [Check("deny-command", command.strip()) for command in options["deny_command"]]
    checks += [Check("protect", glob.strip()) for glob in options["protect"]]
    checks += [Check("forbid-text", text, glob) for text in options["forbid_text"] for glob in options["globs"] or [""]]
    checks += [Check("require", command.strip(), act) for command in options["require"] for act in options["before"]]
    checks += [Check("hold")] if options["hold"] else []
    for check in checks:
        if problem := problem_with(check):
            raise click.UsageError(problem)
    return checks


def _switch_off(name: str, cwd: str, as_json: bool) -> None:
    with app().open("write") as store:
        try:
            result = enforce.switch_off(store, note_called(store, name, cwd))
        except UserError:
            if not (without_entry := enforce.switch_off_without_entry(store, name, cwd)):
                raise
            result = without_entry
    if as_json:
        print_json({"path": result.path, "checks": [], "enforced": False})
    else:
        say(f"No longer enforced: {result.path}")


def _show(entry: Note, checks: list[Check], before: list[Check], replayed: Preview) -> None:
    say(entry.reminder, bold=True)
    for check in checks:
        say(f"  {options_of(check)}: {check.describe()}" + (" (on already)" if check in before else ""))
    for check in before:
        if check not in checks:
            say(f"  {options_of(check)}: goes off, since the file no longer states it")
    if not replayed.sessions:
        say("No session is stored yet to try it on.")
        return
    amount = f"{count_of(replayed.calls, 'call')} of {count_of(replayed.sessions, 'session')}"
    say(f"In {amount}, it would have stopped {len(replayed.stopped):,}" + (":" if replayed.stopped else "."))
    for stopped in replayed.stopped[:_MOST_SHOWN]:
        say(f"  {stopped.time[:10]}  {shorten(stopped.text, 100)}")
    if len(replayed.stopped) > _MOST_SHOWN:
        say(f"  and {len(replayed.stopped) - _MOST_SHOWN:,} more, which --json lists")
