"""`consolidator mcp`."""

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
    from consolidator.mcp.server import serve
    from consolidator.mcp.tools import Tools
    from consolidator.review.consent import Consent

    home = Home.from_environment({**os.environ, "CONSOLIDATOR_HOME": root}) if root else app().home
    cwd = working_directory()
    agents_app = App(home, warn, "agent", cwd)
    consent = Consent(cwd)
    serve(
        Tools(agents_app, cwd, consent),
        Reviewing(agents_app, cwd, consent),
        CatchingUp(agents_app),
        lambda error: explain(error, home),
    )
