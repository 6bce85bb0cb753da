"""One folder for each client: its hook payloads, its transcripts, and where it keeps its files.

Each folder here is a client, and its `__init__.py` names a `base.Client` as `CLIENT`. The files beside the folders are
shared code. A hook imports only the client that called it, so no `__init__.py` may import anything slow at its top.
"""

import os

from consolidator.clients.base import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_FOLDER = os.path.dirname(__file__)


def all_clients() -> list[Client]:
    """In the alphabetical order of their folders."""
    return [_load(name) for name in sorted(os.listdir(_FOLDER)) if _is_client(name)]


def find_client(name: str) -> Client | None:
    """By its name or an alias, in any case, and with `-`, `_` or a space between words."""
    words = name.lower().replace("_", " ").replace("-", " ").split()
    if _is_client("_".join(words)):
        return _load("_".join(words))
    for client in all_clients():
        if "-".join(words) in client.aliases:
            return client
    return None


def guarded_folders(environment: "Mapping[str, str]", user: str) -> list[str]:
    """Those of all clients, with links resolved: one client's agent may write to another's memory."""
    folders = [folder for client in all_clients() for folder in client.guarded_folders(environment, user)]
    return list(dict.fromkeys(map(os.path.realpath, folders)))


def _is_client(folder: str) -> bool:
    return folder.isidentifier() and os.path.isfile(os.path.join(_FOLDER, folder, "__init__.py"))


def _load(folder: str) -> Client:
    client: Client = __import__(f"{__name__}.{folder}", fromlist=["CLIENT"]).CLIENT
    return client
