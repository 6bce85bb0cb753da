"""Gives the agent an error's message, which the SDK would drop."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from mcp.server.mcpserver.exceptions import ToolError

from consolidator.redact import redact
from consolidator.text.unicode import printable

P = ParamSpec("P")
T = TypeVar("T")


class Guard:
    """A decorator. `explain` words an error for the caller."""

    def __init__(self, explain: Callable[[Exception], str]) -> None:
        self._explain = explain

    def __call__(self, function: Callable[P, T]) -> Callable[P, T]:
        @functools.wraps(function)
        def call(*arguments: P.args, **named: P.kwargs) -> T:
            try:
                return function(*arguments, **named)
            except Exception as error:
                raise ToolError(redact(printable(self._explain(error)))) from None

        return call
