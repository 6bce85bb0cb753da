"""Finds the entries that a client is told by a checkout's own instruction files, and so need not be reminded of."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from consolidator.clients import all_clients, find_client
from consolidator.clients.base import Client
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.instructions.files import instruction_files
from consolidator.instructions.project import LoadedRules, checkouts_of
from consolidator.model import Note
from consolidator.recall import stated_cache
from consolidator.scopes import visible_from
from consolidator.store.store import Store


def without_stated(store: Store, entries: list[Note], checkout: str, client_name: str) -> list[Note]:
    """It also leaves its findings for the hooks of that client's prompts."""
    client = find_client(client_name) if client_name else None
    if client is None or not os.path.isabs(checkout):
        return entries
    stated = _stated(store, {entry.reminder for entry in entries}, checkout, client)
    return [entry for entry in entries if entry.reminder not in stated]


def note_stated(store: Store, scopes: Collection[str] | None) -> None:
    """For the sessions that are under way in these projects, or in all. A new session looks for itself."""
    if not store.can_land:
        return
    entries = [entry for entry in store.entries() if entry.state != "proposed"]
    for scope in scopes or [project.slug for project in store.records.projects() if not project.merged_into]:
        visible = visible_from(store.scopes_of(scope))
        reminders = {entry.reminder for entry in entries if entry.scope in visible}
        for checkout in checkouts_of(store, scope) if reminders else []:
            for client in all_clients():
                _stated(store, reminders, str(checkout), client)


def _stated(store: Store, reminders: set[str], checkout: str, client: Client) -> set[str]:
    files = instruction_files(Path(checkout), client) if reminders else []
    if not files:
        return set()
    # A file that does not exist yet may come to hide one that does.
    names = [name for group in client.project_instructions for name in group if "*" not in name]
    names += [os.path.relpath(file.path, checkout) for file in files]
    stamps = {name: stated_cache.stamp(checkout, name) for name in names}
    known_stamps, known = stated_cache.load(str(store.home.root), checkout, client.name)
    verdicts = dict(known) if known_stamps == stamps else {}
    if unjudged := [reminder for reminder in reminders if stated_cache.checksum(reminder) not in verdicts]:
        rules = LoadedRules(files)
        verdicts |= {stated_cache.checksum(reminder): rules.state(reminder) for reminder in unjudged}
        # A file that changed before it was stamped would leave its old verdicts in the cache.
        if files == instruction_files(Path(checkout), client):
            _save(store, checkout, client, stated_cache.encode(stamps, verdicts))
    return {reminder for reminder in reminders if verdicts[stated_cache.checksum(reminder)]}


def _save(store: Store, checkout: str, client: Client, data: bytes) -> None:
    path = Path(stated_cache.cache_file(str(store.home.root), checkout, client.name))
    with suppress(OSError):  # without it, a reminder is only shown once too often
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [data], OWNER_ONLY)
