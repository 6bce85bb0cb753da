"""How to call our own commands from a client, whose PATH and environment may not be the user's."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from consolidator.home import paths
from consolidator.home.config import Home, expand


def program(name: str, module: str) -> list[str]:
    """The installed script of that name, or else this Python running `module`."""
    script = Path(sysconfig.get_path("scripts"), f"{name}.exe" if os.name == "nt" else name)
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", module]


def hook_command(client: str, home: Home) -> list[str]:
    return [*program("consolidator-hook", "consolidator.hooks"), client, *_home_option(home)]


def mcp_command(home: Home) -> list[str]:
    return [*program("consolidator", "consolidator"), "mcp", *_home_option(home)]


def _home_option(home: Home) -> list[str]:
    """Not a variable, since some clients strip a server's environment."""
    return [] if _is_default(home) else ["--home", str(home.root)]


def cli_command(home: Home) -> str:
    variable = "" if _is_default(home) else f"CONSOLIDATOR_HOME={shlex.quote(str(home.root))} "
    return variable + shlex.join(program("consolidator", "consolidator"))


def _is_default(home: Home) -> bool:
    return home.root == expand(paths.DEFAULT_HOME, home.user).resolve()
