"""`consolidator mcp`."""

import gc
import os

import click

from consolidator.app.failures import explain
from consolidator.app.opening import App
from consolidator.cli.context import app, working_directory
from consolidator.cli.output import warn
from consolidator.home.config import Home


@click.command("mcp")
@click.option("--home", "root", metavar="DIR", help="The store, for a client that drops CONSOLIDATOR_HOME.")
def mcp_command(root: str | None) -> None:
    """Serve the memory to an agent over MCP, on standard input and output."""
    from consolidator.mcp.catching_up import CatchingUp
    from consolidator.mcp.reviewing import Reviewing
    from consolidator.mcp.roots import is_no_project
    from consolidator.mcp.server import serve
    from consolidator.mcp.tools import Tools
    from consolidator.review.consent import Consent

    gc.set_threshold(50_000)  # each call leaves cycles, and a server lives too long to collect as rarely as a command
    home = Home.from_environment({**os.environ, "CONSOLIDATOR_HOME": root}) if root else app().home
    cwd = working_directory()
    agents_app = App(home, warn, "agent", cwd)
    consent = Consent(cwd)
    tools, reviewing = Tools(agents_app, cwd, consent), Reviewing(agents_app, cwd, consent)

    def move_to(folder: str | None) -> None:
        agents_app.cwd = consent.cwd = tools.cwd = reviewing.cwd = folder or cwd

    serve(
        tools,
        reviewing,
        CatchingUp(agents_app),
        lambda error: explain(error, home),
        move_to if is_no_project(cwd, home.user) else None,
    )
