"""`consolidator check` and `rebuild`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from consolidator.cli.context import json_option, opened
from consolidator.cli.output import print_json, say
from consolidator.lifecycle.checking import advice, differences
from consolidator.text.prose import count_of


@click.command("check")
@click.option("--repair", is_flag=True, help="Remake the index from the files if they differ.")
@json_option
def check_command(repair: bool, as_json: bool) -> None:
    """Compare the files and the index, both ways.

    Exits 1 on a difference. Advice on notes that were written by hand does not change the exit status.
    """
    with opened("inspect") as store:
        found, repaired = differences(store), []
        if found and repair:
            store.catch_up("rebuild")
            left = differences(store)
            found, repaired = left, [difference for difference in found if difference not in left]
        hints = advice(store)
    if as_json:
        lists: dict[str, list[Any]] = {"differences": found, "repaired": repaired, "advice": hints}
        print_json({"ok": not found, **{name: [asdict(item) for item in items] for name, items in lists.items()}})
    else:
        for hint in hints:
            say(f"advice: {hint.path}: [{hint.rule}] {hint.message}")
        for difference in repaired:
            say(f"repaired: {difference.path} {difference.problem}")
        for difference in found:
            say(f"{difference.path} {difference.problem}", fg="red")
        mend = "" if repair else " The files are the truth: `consolidator check --repair` remakes the index."
        say(f"{count_of(len(found), 'difference')}.{mend}" if found else "The files and the index agree.")
    sys.exit(1 if found else 0)


@click.command("rebuild")
@json_option
def rebuild_command(as_json: bool) -> None:
    """Remake the index from the files. The ledger is kept."""
    with opened("rebuild") as store:
        count = len(store.index.keys())
    if as_json:
        print_json({"notes": count})
    else:
        say(f"Indexed {count_of(count, 'note')}.")
