"""The `consolidator` command, and its one error boundary."""

import gc
import importlib
import io
import os
import sys
from dataclasses import asdict
from typing import NoReturn

import click

from consolidator import __version__
from consolidator.errors import RefusedError, UserError
from consolidator.text.startup import use_utf_8_names

# Each module is imported only when its command is used.
COMMANDS = {
    "run": "run",
    "demo": "demo",
    "search": "search",
    "list": "browse",
    "show": "browse",
    "status": "browse",
    "review": "review",
    "remember": "rulings",
    "forget": "rulings",
    "retire": "rulings",
    "promote": "promote",
    "undo": "rulings",
    "adopt": "adopt",
    "cover": "cover",
    "check": "check",
    "rebuild": "check",
    "install": "install",
    "uninstall": "install",
    "doctor": "install",
    "grant": "install",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"consolidator.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="consolidator")
def cli() -> None:
    """Turns coding-agent sessions into a local Markdown memory.

    It is kept in $CONSOLIDATOR_HOME, by default ~/.consolidator. Try `consolidator demo` first.
    """


def main() -> None:
    use_utf_8_names()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Decoding makes millions of short-lived containers and no cycles; collecting that often costs a tenth of a run.
    gc.set_threshold(50_000)
    try:
        cli(prog_name="consolidator")
    except RefusedError as error:
        _fail(str(error), {"refused": [asdict(refusal) for refusal in error.refusals]})
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    except Exception as error:
        from consolidator.store.database import DatabaseError, explain

        _fail(explain(error) if isinstance(error, DatabaseError) else _log_bug(error))


def _fail(message: str, as_json: object = None) -> NoReturn:
    from consolidator.capture.secrets import redact
    from consolidator.cli.output import print_json

    message = redact(message)
    if "--json" in sys.argv:
        print_json(as_json or {"error": message})
    click.echo(f"Error: {message}", err=True)
    sys.exit(1)


def _log_bug(error: Exception) -> str:
    import traceback

    from consolidator.capture.secrets import redact
    from consolidator.config import Home

    message = f"Something unexpected went wrong ({type(error).__name__})."
    log = Home.from_environment(os.environ).root / "error.log"
    try:
        log.write_text(redact("".join(traceback.format_exception(error))), "utf-8", "replace")
    except OSError:
        return f"{message} {error}"
    return f"{message} The details are in {log}."
