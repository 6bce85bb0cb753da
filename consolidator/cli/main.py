"""The `consolidator` command, and its one error boundary."""

import gc
import io
import os
import sys

from consolidator.errors import RefusedError
from consolidator.files.startup import use_utf_8_names

_SAFE_TO_REPEAT = ("run", "search", "list", "show", "status", "report", "why", "backtest", "check", "rebuild")


def main() -> None:
    use_utf_8_names()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Imports and decoding make many containers and few cycles; collecting as often as usual costs a tenth of a run.
    gc.set_threshold(500_000)
    try:
        _run()
    except Exception as error:
        _fail(error)
    finally:
        gc.freeze()  # or the interpreter would search everything for cycles once more before it exits


def _run() -> None:
    from functools import partial

    from consolidator.cli.commands import ALIASES, cli

    run_command = partial(cli, prog_name="consolidator")
    if len(sys.argv) > 1 and ALIASES.get(sys.argv[1], sys.argv[1]) in _SAFE_TO_REPEAT:
        from consolidator.cli.context import app

        app().retry_if_damaged(run_command)
    else:
        run_command()


def _fail(error: Exception) -> None:
    from dataclasses import asdict

    import click

    from consolidator.app.failures import explain
    from consolidator.cli.output import print_json
    from consolidator.home.config import Home
    from consolidator.redact import redact

    message = redact(explain(error, Home.from_environment(os.environ)))
    if "--json" in sys.argv:
        refused = error.refusals if isinstance(error, RefusedError) else []
        print_json({"refused": [asdict(refusal) for refusal in refused]} if refused else {"error": message})
    click.echo(f"Error: {message}", err=True)
    sys.exit(1)
