"""One module for each client: its hook payloads, its answers, and where its settings are.

A module is found by being here, and names its client as `CLIENT`. A hook imports only the one that called it, so none
may import anything slow at its top.
"""

import os

from consolidator.clients.base import Client

_SHARED_CODE = ("base", "lines", "plugins", "reader", "typed_text")


def _modules() -> list[str]:
    names = (name.removesuffix(".py") for name in os.listdir(os.path.dirname(__file__)))
    return sorted(name for name in names if name.isidentifier() and name[0] != "_" and name not in _SHARED_CODE)


def _load(module: str) -> Client:
    client: Client = __import__(f"{__name__}.{module}", fromlist=["CLIENT"]).CLIENT
    return client


def all_clients() -> list[Client]:
    return [_load(module) for module in _modules()]


def find_client(name: str) -> Client | None:
    """By its name or an alias, in any case, and with `-`, `_` or a space between words."""
    words = name.lower().replace("_", " ").replace("-", " ").split()
    if "_".join(words) in _modules():
        return _load("_".join(words))
    return next((client for client in all_clients() if "-".join(words) in client.aliases), None)
