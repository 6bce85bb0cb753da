"""`re` and the caches of `functools` for code that hooks run. Importing those would slow a hook by a third."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable
    from functools import cached_property
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

__all__ = ["cached", "cached_property", "re"]

_MISSING = object()


def cached(maxsize: int = 1024) -> "Callable[[Function], Function]":
    """Remembers a function's results by its positional arguments. It holds at most `maxsize`."""
    if "functools" in sys.modules:  # every command has imported it already, and its cache is quicker
        from functools import lru_cache

        return lru_cache(maxsize)  # type: ignore[return-value]

    def decorate(function: "Function") -> "Function":
        results: dict[object, object] = {}

        def remembering(*arguments: object) -> object:
            result = results.get(arguments, _MISSING)
            if result is _MISSING:
                if len(results) >= maxsize:
                    results.clear()
                result = results[arguments] = function(*arguments)
            return result

        return remembering  # type: ignore[return-value]

    return decorate


if not TYPE_CHECKING:

    class _ImportedOnFirstUse:
        def __getattr__(self, name):
            import re

            value = self.__dict__[name] = getattr(re, name)
            return value

    re = _ImportedOnFirstUse()

    class cached_property:
        def __init__(self, method):
            self._method = method

        def __get__(self, instance, owner):
            if instance is None:
                return self
            value = instance.__dict__[self._method.__name__] = self._method(instance)
            return value
