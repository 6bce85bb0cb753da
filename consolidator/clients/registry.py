"""What the clients declare, gathered from all of them. It imports every client, so ordinary hook events avoid it."""

import sys
from pathlib import Path

from consolidator.clients import all_clients
from consolidator.home.config import Config, Home, ManagedFolder, expand


def private_patterns() -> tuple[str, ...]:
    """Gitignore patterns for the clients' credentials and their own memory, which `privacy` adds to its defaults."""
    patterns: list[str] = []
    for client in all_clients():
        patterns += client.credential_patterns + client.memory_patterns
    return tuple(patterns)


def managed_folders(config: Config, home: Home, platform: str = sys.platform) -> tuple[ManagedFolder, ...]:
    """The folders of `[coverage] managed`, or if that is not set, each client's own policy folder."""
    if config.coverage_managed is not None:
        return tuple(ManagedFolder(home.root / expand(folder, home.user)) for folder in config.coverage_managed)
    folders = []
    for client in all_clients():
        if folder := client.policy_folder(platform):
            folders.append(ManagedFolder(Path(folder), client.name))
    return tuple(folders)


def clients_that_omit_headless() -> list[str]:
    """The names of those whose hooks know better than their transcripts that a script sent a prompt."""
    return [client.name for client in all_clients() if client.transcript_omits_headless]


def user_instructions(promote_target: str, home: Home) -> Path:
    """The file that `promote` appends an entry of the user scope to."""
    for client in all_clients():
        if client.promote_target == promote_target and (path := client.instructions(home)):
            return path
    raise LookupError(f"no client has the instruction file for {promote_target}")
