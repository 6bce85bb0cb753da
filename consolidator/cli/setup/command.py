"""The steps of `setup`, in order. Each is saved as it ends, so the command can be stopped and run again."""

import os
import sys
from typing import Any

import click

from consolidator.cli.context import app, json_option
from consolidator.cli.output import print_json, warn
from consolidator.cli.setup.dialog import Dialog
from consolidator.errors import UserError

_INTERRUPTED = 130


@click.command("setup")
@click.option("--yes", is_flag=True, help="Ask nothing and take the defaults, which use no model.")
@json_option
def setup_command(yes: bool, as_json: bool) -> None:
    """Import your past sessions and connect your agents, step by step.

    It offers to leave projects out, to adopt your agents' own memory and to use a model. It can be stopped with Ctrl-C
    and run again at any time.
    """
    if not yes and (as_json or not (sys.stdin.isatty() and sys.stdout.isatty())):
        cause = "cannot with --json" if as_json else "there is no terminal"
        raise UserError(
            f"`setup` asks questions, and {cause}. Nothing was changed. `consolidator setup --yes` takes the defaults: "
            "it imports every project, adopts memory folders for reading, uses no model and connects every agent."
        )
    try:
        result = _set_up(Dialog(asks=not yes, prints=not as_json))
    except (KeyboardInterrupt, click.Abort):
        warn("\nStopped. Nothing is lost, and `consolidator setup` goes on from what is done.")
        sys.exit(_INTERRUPTED)
    if as_json:
        print_json(result)
    sys.exit(0 if result["ok"] else 1)


def _set_up(dialog: Dialog) -> dict[str, Any]:
    # Imported here, since `--help` and shell completion load this module.
    from consolidator.cli.setup import folders, histories, importing, model, wiring
    from consolidator.install.find_clients import choose

    clients = choose([], app().home, os.environ.get("PATH", ""))
    if dialog.asks:
        dialog.explain("Enter takes the answer in brackets. Ctrl-C stops, and loses nothing.")
    found = histories.find_histories(dialog, clients)
    result: dict[str, Any] = {
        "clients": [{"client": client.name, "sessions": found.sessions_by_client[client.name]} for client in clients]
    }
    result["projects"] = histories.leave_projects_out(dialog, found.projects)
    result["memory_folders"] = folders.adopt_folders(dialog, found.projects)
    dialog.heading("Importing")
    result["run"] = importing.import_sessions(dialog)
    result["model"] = model.choose_model(dialog)  # after the import, so that its estimate is of the real requests
    result["proposals"] = importing.review_best(dialog)
    result["install"] = wiring.connect(dialog, clients)
    result["doctor"] = wiring.run_doctor(dialog, clients)
    result["ok"] = result["doctor"]["ok"] and not result["install"]["failed"]
    _say_what_is_next(dialog, result)
    return result


def _say_what_is_next(dialog: Dialog, result: dict[str, Any]) -> None:
    dialog.heading("Next")
    if not result["ok"]:
        dialog.line("Mend what is reported above, and run `consolidator setup` again.")
    elif result["install"]["clients"]:
        dialog.line("Start a new session in your agent. From then on, the memory keeps itself up to date.")
    else:
        dialog.line("No agent is connected, so new sessions are read only when you call `consolidator run`.")
    dialog.line("  consolidator search --all-projects WORDS   find a decision or a fix")
    dialog.line("  consolidator report                        see the whole memory on one page")
    if result["proposals"]:
        dialog.line("  consolidator review                        accept or reject the proposed rules")
