"""`consolidator rebuild`."""

import click

from consolidator.cli.context import app, json_option
from consolidator.cli.output import print_json, say
from consolidator.text.prose import count_of


@click.command("rebuild")
@json_option
def rebuild_command(as_json: bool) -> None:
    """Remake the index from the files. The ledger is kept."""
    with app().open("rebuild") as store:
        count = len(store.index.keys())
    if as_json:
        print_json({"notes": count})
    else:
        say(f"Indexed {count_of(count, 'note')}.")
