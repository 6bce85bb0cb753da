"""The routing snippet and the skill, which tell an agent when to use the memory."""

from pathlib import Path

from consolidator.config import Home
from consolidator.errors import UserError
from consolidator.install import wiring
from consolidator.install.clients import clients


def install_routing(home: Home, client_name: str, directory: Path) -> list[str]:
    """Writes both for one client, or with no name for each that is found, and says what it did."""
    known = clients(home)
    if client_name and client_name not in known:
        raise UserError(f"There is no client {client_name!r}. Name one of: {', '.join(known)}.")
    chosen = [known[client_name]] if client_name else [client for client in known.values() if client.is_present("")]
    if not chosen:
        raise UserError(f"No client was found. Name one: {', '.join(known)}.")
    edits = [edit for client in chosen for edit in wiring.plan_routing(client, home, installing=True)]
    for edit in edits:
        wiring.apply(edit)
    return [f"Added the {edit.about}: {edit.path}" for edit in edits] or ["Nothing to change."]
