"""All that `install` gives a client."""

import sys

from consolidator.clients.base import Client
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home.config import Home
from consolidator.install.find_clients import choose
from consolidator.install.hook_wiring import hooks_part, installed_commands
from consolidator.install.mcp_wiring import mcp_part
from consolidator.install.parts import InstalledPart
from consolidator.install.plugins import Plugin, can_start, find_plugin
from consolidator.install.routing import routing_parts, snippet_parts


def parts_of(client: Client, home: Home) -> list[InstalledPart]:
    return [hooks_part(client, home), mcp_part(client, home), *routing_parts(client, home)]


def needed_parts(client: Client, home: Home) -> list[InstalledPart]:
    """For a client that was found, and not named. A plugin brings everything but the routing snippet."""
    return snippet_parts(client, home) if is_left_to_plugin(client, home) else parts_of(client, home)


def is_left_to_plugin(client: Client, home: Home) -> bool:
    """Hooks that `install` wrote earlier are kept up to date instead. The plugins' lines are not for PowerShell."""
    if sys.platform == "win32" or not find_plugin(client, home) or not can_start(home):
        return False
    path = client.folder(home) / client.hooks_file
    try:
        return not installed_commands(client, path, read_text(path))
    except (UserError, OSError, AttributeError, TypeError):  # planning the hooks names the cause
        return False


def advice_for(client: Client, home: Home, is_named: bool = False) -> list[str]:
    """What to tell the user after wiring a client. Ask before it is wired."""
    plugin = find_plugin(client, home)
    if plugin and not is_named and is_left_to_plugin(client, home):
        lines = [f"{client.title} gets its hooks, MCP server and skills from the consolidator plugin."]
        return [*lines, client.advice] if plugin.awaits_trust else lines
    lines = [both_present(client, home, plugin)] if plugin else []
    return [*lines, client.advice] if client.advice else lines


def both_present(client: Client, home: Home, plugin: Plugin) -> str:
    twice = ", but whose skills are listed a second time" if plugin.repeats_skills else ""
    situation = f"{client.title} also has the consolidator plugin, whose hooks and MCP server stand aside{twice}."
    advice = f"One is enough: remove the plugin with `{plugin.removal_command}`"
    if can_start(home):  # otherwise the plugin alone would do nothing
        advice += f", or keep it and run `consolidator uninstall {client.name}` and then `consolidator install`"
    return f"{situation} {advice}."


def require_unshared(leaving: list[Client], home: Home, search_path: str) -> None:
    """Refuses to disconnect a client that was not named. One variable moves both Pi and OMP into the same folder."""
    staying = [client for client in choose([], home, search_path) if client not in leaving]
    for client in leaving:
        path = client.folder(home) / client.hooks_file
        for other in staying:
            if other.folder(home) / other.hooks_file == path and installed_commands(client, path, read_text(path)):
                names = " ".join(named.name for named in [*leaving, other])
                raise UserError(
                    f"{client.title} and {other.title} share {client.folder(home)}, so neither can be disconnected "
                    f"alone. Nothing was changed. To disconnect both, run `consolidator uninstall {names}`."
                )


def what_remains(client: Client, home: Home) -> list[str]:
    """What to tell the user after `uninstall`, which leaves a plugin to the client that installed it."""
    if find_plugin(client, home):
        return [f"{client.title} still has the consolidator plugin, which records its sessions until you remove it."]
    return []
