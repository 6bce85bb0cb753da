"""Talks to `consolidator mcp` through the SDK's own client."""

import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def _call(self, name, arguments):
        result = self._portal.call(self.client.call_tool, f"memory_{name}", arguments)
        return result.is_error, "".join(block.text for block in result.content)

    def ok(self, name, **arguments):
        failed, text = self._call(name, arguments)
        assert not failed, text
        return text

    def error(self, name, **arguments):
        failed, text = self._call(name, arguments)
        assert failed, text
        return text


@contextmanager
def connected(product, *options, env=None):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "consolidator", "mcp", *options], env=env or product.env, cwd=product.root
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)
    assert not (product.home / "error.log").exists(), (product.home / "error.log").read_text()
