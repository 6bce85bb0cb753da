"""All that `install` gives a client."""

from consolidator.clients.base import Client
from consolidator.config import Home
from consolidator.install.edits import Part
from consolidator.install.hook_wiring import hooks_part
from consolidator.install.mcp_wiring import mcp_part
from consolidator.install.routing import routing_parts


def parts_of(client: Client, home: Home) -> list[Part]:
    return [hooks_part(client, home), mcp_part(client, home), *routing_parts(client, home)]
