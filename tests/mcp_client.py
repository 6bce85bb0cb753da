"""Talks to `consolidator mcp` through the SDK's own client."""

import math
import os
import sys
from contextlib import asynccontextmanager, contextmanager

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter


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


@asynccontextmanager
async def _forked_server(product, options):
    """The SDK's transport over standard input and output, for a server that is a fork."""
    their_end, our_end = os.pipe()
    with open(their_end) as stdin:
        server = product.fork("mcp", *options, stdin=stdin)
    answers_in, answers = anyio.create_memory_object_stream(math.inf)
    requests, requests_out = anyio.create_memory_object_stream(math.inf)

    async def write():
        with open(our_end, "w", encoding="utf-8") as pipe, requests_out:
            async for request in requests_out:
                print(request.message.model_dump_json(by_alias=True, exclude_unset=True), file=pipe, flush=True)

    async def read():
        with answers_in:
            async for line in anyio.wrap_file(server.stdout):
                await answers_in.send(SessionMessage(jsonrpc_message_adapter.validate_json(line)))

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(write)
        tasks.start_soon(read)
        with requests, answers:
            yield answers, requests
    done = server.wait()
    assert done.returncode == 0, done.stderr


@contextmanager
def connected(product, *options, env=None, **client_options):
    """With `env`, the SDK starts the server as a client does, in a new interpreter with those variables."""
    if env:
        arguments = ["-m", "consolidator", "mcp", *options]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=env, cwd=product.root)
    else:
        server = _forked_server(product, options)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **client_options)) as client,
    ):
        yield Agent(portal, client)
    assert not (product.home / "error.log").exists(), (product.home / "error.log").read_text()
