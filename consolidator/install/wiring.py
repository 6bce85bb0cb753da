"""All that `install` gives a client."""

from consolidator.clients.base import Client
from consolidator.home.config import Home
from consolidator.install.hook_wiring import hooks_part
from consolidator.install.mcp_wiring import mcp_part
from consolidator.install.parts import InstalledPart
from consolidator.install.routing import routing_parts


def parts_of(client: Client, home: Home) -> list[InstalledPart]:
    return [hooks_part(client, home), mcp_part(client, home), *routing_parts(client, home)]
