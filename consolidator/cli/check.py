"""`consolidator check`."""

import os
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NoReturn

import click

from consolidator.check.files import advice, differences
from consolidator.checkout import locate
from consolidator.checkout.team_folder import TEAM_FOLDER
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say
from consolidator.store.db import database
from consolidator.store.opening import catch_up
from consolidator.text.prose import count_of

if TYPE_CHECKING:
    from consolidator.check.deep import Examination


@click.command("check")
@click.option("--repair", is_flag=True, help="Remake the index from the files if they differ.")
@click.option("--deep", is_flag=True, help="Also check the database, backup, history, quotes, links and credentials.")
@click.option("--team", is_flag=True, help="Lint this checkout's .consolidator/rules/ instead. It needs no store.")
@json_option
def check_command(repair: bool, deep: bool, team: bool, as_json: bool) -> None:
    """Compare the files and the index, both ways.

    Exits 1 on a difference, or on a problem that --deep finds. Advice on notes that were written by hand does not
    change the exit status.
    """
    if team and (repair or deep):
        raise click.UsageError("--team goes with neither --repair nor --deep.")
    if team:
        _check_team(as_json)
    examination = None
    if deep:
        database.suspect(app().home)
    with app().open("inspect") as store:
        found, repaired = differences(store), []
        if found and repair:
            catch_up(store, "rebuild")
            left = differences(store)
            found, repaired = left, [difference for difference in found if difference not in left]
        hints = advice(store)
        if deep:
            from consolidator.check.deep import examine

            examination = examine(store, repair)
    is_ok = not found and not (examination and examination.problems)
    if as_json:
        lists: dict[str, list[Any]] = {"differences": found, "repaired": repaired, "advice": hints}
        result = {"ok": is_ok, **{name: [asdict(item) for item in items] for name, items in lists.items()}}
        print_json(result | ({"deep": asdict(examination) | {"notices": store.notices}} if examination else {}))
    else:
        for hint in hints:
            say(f"advice: {hint.path}: [{hint.rule}] {hint.message}")
        for difference in repaired:
            say(f"repaired: {difference.path} {difference.problem}")
        for difference in found:
            say(f"{difference.path} {difference.problem}", fg="red")
        mend = "" if repair else " The files are the truth: `consolidator check --repair` remakes the index."
        say(f"{count_of(len(found), 'difference')}.{mend}" if found else "The files and the index agree.")
        if examination:
            _print_examination(examination)
    sys.exit(0 if is_ok else 1)


def _check_team(as_json: bool) -> NoReturn:
    from consolidator.check.team import lint

    checkout = locate(working_directory())[0]
    rules, problems = lint(checkout)
    if as_json:
        print_json({"ok": not problems, "rules": len(rules), "problems": [asdict(problem) for problem in problems]})
    else:
        for problem in problems:
            say(f"{problem.path.removeprefix(checkout + os.sep)}: [{problem.rule}] {problem.message}", fg="red")
        found = count_of(len(problems), "problem") if problems else "no problem"
        say(f"{count_of(len(rules), 'team rule')} in {os.path.join(checkout, TEAM_FOLDER)}, and {found}.")
    sys.exit(1 if problems else 0)


def _print_examination(examination: "Examination") -> None:
    for remark in examination.skipped:
        say(remark)
    for fault in examination.repaired:
        say(f"repaired: [{fault.check}] {fault.path} {fault.problem}")
    for fault in examination.problems:
        say(f"[{fault.check}] {fault.path} {fault.problem}.", fg="red")
        say(f"  {fault.mend}")
    count = len(examination.problems)
    say(f"The deep check found {count_of(count, 'problem') if count else 'no problem'}.")
