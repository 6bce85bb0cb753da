"""`consolidator cover`."""

import click

from consolidator.capture.secrets import redact
from consolidator.cli.context import json_option, opened
from consolidator.cli.output import print_json, say
from consolidator.lifecycle.coverage import verdicts
from consolidator.text.prose import flatten


@click.command("cover")
@json_option
def cover_command(as_json: bool) -> None:
    """Say which active entries a managed rule covers. It changes nothing; `run` applies the verdicts."""
    with opened("read") as store:
        found = verdicts(store)
    if as_json:
        print_json(
            [
                {
                    "path": verdict.entry.path,
                    "verdict": verdict.match.verdict,
                    "source": verdict.source and verdict.source.path,
                    "quote": redact(verdict.match.quote) or None,
                    "angle": verdict.match.angle or None,
                }
                for verdict in found
            ]
        )
        return
    for verdict in sorted(found, key=lambda verdict: verdict.source is None):
        say(f"{verdict.match.verdict:<8} {verdict.entry.reminder}", bold=verdict.source is not None)
        if verdict.source:
            say(f"         “{redact(flatten(verdict.match.quote))}”\n         {verdict.source.path}")
    if not found:
        say("There are no active entries.")
