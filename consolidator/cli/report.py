"""`consolidator report`."""

from dataclasses import asdict
from pathlib import Path

import click

from consolidator.cli.context import app, json_option
from consolidator.cli.output import print_json, say
from consolidator.upkeep.staleness import flag_stale_notes_if_unlocked


@click.command("report")
@click.option(
    "--out",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Where to write it. By default, report.html in the store.",
)
@json_option
def report_command(out: Path | None, as_json: bool) -> None:
    """Write the memory as one HTML file, and print its path.

    It needs no server and makes no request. Only you can read the file.
    """
    from consolidator.report.contents import gather
    from consolidator.report.rendering import render
    from consolidator.report.saving import destination, save

    with app().open("read") as store:
        path = destination(store, out)
        flag_stale_notes_if_unlocked(store)
        store.take_in_refusals()
        contents, projects = gather(store), store.projects()
        save(path, render(contents))
    if not as_json:
        say(str(path))
        return
    refusals = [asdict(refused) for refused in contents.refusals]
    for refused in refusals:
        scope = refused.pop("scope")
        refused["project"] = projects.id_of(scope) if scope else None
    print_json({"path": path, "bytes": path.stat().st_size, **contents.counts, "refusals": refusals})
