"""How to call our own commands from a client, whose PATH and environment may not be the user's."""

import os
import shlex
import shutil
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
    return _home_variable(home) + shlex.join(program("consolidator", "consolidator"))


def typed_command(home: Home) -> str:
    """For the user's own shell: just the name, if their PATH has it."""
    is_on_path = shutil.which("consolidator", path=dict(home.variables).get("PATH", ""))
    return _home_variable(home) + "consolidator" if is_on_path else cli_command(home)


def _home_variable(home: Home) -> str:
    return "" if _is_default(home) else f"CONSOLIDATOR_HOME={shlex.quote(str(home.root))} "


def _is_default(home: Home) -> bool:
    return home.root == expand(paths.DEFAULT_HOME, home.user).resolve()
