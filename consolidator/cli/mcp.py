"""`consolidator mcp`."""

import os

import click

from consolidator.app.opening import opened, working_directory
from consolidator.cli.failures import explain
from consolidator.home.config import Home


@click.command("mcp")
@click.option("--home", "root", metavar="DIR", help="The store, for a client that drops CONSOLIDATOR_HOME.")
def mcp_command(root: str | None) -> None:
    """Serve the memory to an agent over MCP, on standard input and output."""
    from consolidator.mcp.server import serve
    from consolidator.mcp.tools import Tools

    home = Home.from_environment({**os.environ, **({"CONSOLIDATOR_HOME": root} if root else {})})
    tools = Tools(lambda mode: opened(mode, home, "agent"), working_directory())
    serve(tools, lambda error: explain(error, home))
