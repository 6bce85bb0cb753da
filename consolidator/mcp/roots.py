"""Asks the client for its project, when it has started the server in a folder that is none."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp.server.mcpserver import Context, ListRoots
from mcp.server.mcpserver.resolve import Resolve
from mcp.shared.exceptions import MCPError
from mcp.types import ListRootsRequest, ListRootsResult

_WAIT_SECONDS = 3
_ASKS_IN_RESULTS_SINCE = "2026-07-28"
"""From this version of the protocol on, a server sends no requests of its own, and the SDK asks for it."""


def is_no_project(cwd: str, user: Path) -> bool:
    """Desktop apps start their servers in the home folder, or at the root of the disk."""
    return user.resolve().is_relative_to(Path(cwd).resolve())


def following_roots(tool: Callable[..., str], move_to: Callable[[str | None], None]) -> Callable[..., str]:
    """`tool`, which first passes on the client's folder. It asks each time, since one server may serve many windows."""

    @functools.wraps(tool)
    def call(*, roots: ListRootsResult | None, **named: Any) -> str:
        move_to(_first_folder(roots))
        return tool(**named)

    # The SDK fills a parameter that is marked `Resolve`, and hides it from the agent.
    marked = Annotated[ListRootsResult | None, Resolve(_ask_for_roots)]
    signature = inspect.signature(tool)
    added = inspect.Parameter("roots", inspect.Parameter.KEYWORD_ONLY, annotation=marked)
    call.__signature__ = signature.replace(parameters=[*signature.parameters.values(), added])  # type: ignore[attr-defined]
    call.__annotations__ = {**tool.__annotations__, "roots": marked}
    return call


async def _ask_for_roots(context: Context) -> ListRoots | ListRootsResult | None:
    if context.client_capabilities is None or context.client_capabilities.roots is None:
        return None
    if (context.protocol_version or "") >= _ASKS_IN_RESULTS_SINCE:
        return ListRoots()
    # A client that offers roots and then fails to give them must not cost the agent its tools.
    try:
        with anyio.fail_after(_WAIT_SECONDS):
            answer: ListRootsResult = await context.session.send_request(ListRootsRequest(), ListRootsResult)
            return answer
    except (MCPError, TimeoutError, ValueError):
        return None


def _first_folder(answer: ListRootsResult | None) -> str | None:
    paths = (Path(url2pathname(urlsplit(str(root.uri)).path)) for root in (answer.roots if answer else []))
    return next((str(path.resolve()) for path in paths if path.is_dir()), None)
