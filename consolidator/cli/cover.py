"""`consolidator cover`."""

import sys

import click

from consolidator.app.run import ask_model_about_coverage
from consolidator.cli.context import app, json_option
from consolidator.cli.llm import llm_option, print_llm_problems
from consolidator.cli.output import print_json, say
from consolidator.coverage.verdicts import Verdict, verdicts
from consolidator.redact import redact
from consolidator.text.prose import flatten


@click.command("cover")
@llm_option
@json_option
def cover_command(llm: bool | None, as_json: bool) -> None:
    """Say which active entries a managed rule covers. It changes nothing; `run` applies the verdicts."""
    llm_report = None
    with app().open("read") as store:
        found = verdicts(store)
    if store.config.llm_enabled if llm is None else llm:
        llm_report = ask_model_about_coverage(app(), store)
        with app().open("read") as store:
            found = verdicts(store)
    _print(found, as_json)
    if llm_report:
        print_llm_problems(llm_report)
        sys.exit(1 if llm_report.error else 0)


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
