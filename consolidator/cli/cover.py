"""`consolidator cover`."""

import sys

import click

from consolidator.app.opening import json_option, opened
from consolidator.cli.llm import enrich, llm_option, print_setbacks
from consolidator.cli.output import print_json, say
from consolidator.coverage.verdicts import Verdict, verdicts
from consolidator.redact import redact
from consolidator.text.prose import flatten


@click.command("cover")
@llm_option
@json_option
def cover_command(llm: bool | None, as_json: bool) -> None:
    """Say which active entries a managed rule covers. It changes nothing; `run` applies the verdicts."""
    with opened("read") as store:
        found, enriched = verdicts(store), None
    if store.config.llm_enabled if llm is None else llm:
        enriched = enrich(store, lambda: opened("write"), jobs=("cover",))
        with opened("read") as store:
            found = verdicts(store)
    _print(found, as_json)
    if enriched:
        print_setbacks(enriched)
        sys.exit(1 if enriched.error else 0)


def _print(found: list[Verdict], as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {
                    "path": verdict.entry.path,
                    "verdict": verdict.match.verdict,
                    "source": verdict.source and verdict.source.path,
                    "quote": redact(verdict.match.quote) or None,
                    "angle": verdict.match.angle or None,
                    "drafted_by": verdict.claim and verdict.claim.credit.replace("`", ""),
                }
                for verdict in found
            ]
        )
        return
    for verdict in sorted(found, key=lambda verdict: verdict.source is None):
        say(f"{verdict.match.verdict:<8} {verdict.entry.reminder}", bold=verdict.source is not None)
        if verdict.source:
            say(f"         “{redact(flatten(verdict.match.quote))}”\n         {verdict.source.path}")
        if verdict.claim:
            say(f"         according to {verdict.claim.credit}", dim=True)
    if not found:
        say("There are no active entries.")
