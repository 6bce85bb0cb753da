"""The `consolidator` command, and its one error boundary."""

import gc
import importlib
import io
import os
import sys
from functools import partial
from typing import NoReturn

import click

from consolidator import __version__
from consolidator.errors import RefusedError
from consolidator.files.startup import use_utf_8_names

# Each module is imported only when its command is used.
COMMANDS = {
    "setup": "setup.command",
    "run": "run",
    "demo": "demo",
    "search": "search",
    "list": "browse",
    "show": "browse",
    "status": "status",
    "report": "report",
    "review": "review",
    "why": "why",
    "backtest": "why",
    "remember": "changes",
    "forget": "forget",
    "retire": "changes",
    "promote": "promote",
    "enforce": "enforce",
    "share": "share",
    "undo": "changes",
    "adopt": "adopt",
    "projects": "projects",
    "capture": "capture",
    "sync": "sync",
    "cover": "cover",
    "check": "check",
    "rebuild": "check",
    "install": "install",
    "install-instructions": "install",
    "uninstall": "install",
    "doctor": "install",
    "grant": "install",
    "mcp": "mcp",
    "completion": "completion",
}
_ALIASES = {"consolidate": "run"}
_SAFE_TO_REPEAT = ("run", "search", "list", "show", "status", "report", "why", "backtest", "check", "rebuild")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        cmd_name = _ALIASES.get(cmd_name, cmd_name)
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"consolidator.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from consolidator.cli.help_groups import write_groups

        write_groups(formatter, {name: command for name in COMMANDS if (command := self.get_command(ctx, name))})


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="consolidator")
def cli() -> None:
    """Turns coding-agent sessions into a local Markdown memory.

    It is kept in $CONSOLIDATOR_HOME, by default ~/.consolidator. Start with `consolidator setup`.
    """


def main() -> None:
    use_utf_8_names()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Decoding makes millions of short-lived containers and no cycles; collecting that often costs a tenth of a run.
    gc.set_threshold(50_000)
    try:
        _run()
    except Exception as error:
        _fail(error)
    finally:
        gc.freeze()  # or the interpreter would search everything for cycles once more before it exits


def _run() -> None:
    run_command = partial(cli, prog_name="consolidator")
    if len(sys.argv) > 1 and _ALIASES.get(sys.argv[1], sys.argv[1]) in _SAFE_TO_REPEAT:
        from consolidator.cli.context import app

        app().retry_if_damaged(run_command)
    else:
        run_command()


def _fail(error: Exception) -> NoReturn:
    from dataclasses import asdict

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
