"""Which clients a command is about."""

import shutil
from collections.abc import Iterable

from consolidator.clients import all_clients, find_client
from consolidator.clients.base import Client
from consolidator.errors import UserError
from consolidator.home.config import Home


def client_names() -> str:
    return ", ".join(client.name for client in all_clients())


def is_present(client: Client, home: Home, search_path: str) -> bool:
    return client.has_been_used(home) or any(shutil.which(name, path=search_path) for name in client.programs)


def choose(names: Iterable[str], home: Home, search_path: str) -> list[Client]:
    """Those named, or with no name each that is found."""
    named = {}
    for name in names:
        if (client := find_client(name)) is None:
            raise UserError(f"There is no client {name!r}. Name one of: {client_names()}.")
        named[client.name] = client
    return list(named.values()) or [client for client in all_clients() if is_present(client, home, search_path)]
