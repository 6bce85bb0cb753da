"""What the clients declare, gathered from all of them. It imports every client, so ordinary hook events avoid it."""

import os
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
    """The folders of `[coverage] managed`, or if that is not set, each client's own policy folder.

    A client's own folder stays its own when it is listed, as it must be to keep it beside another.
    """
    own = []
    for client in all_clients():
        if policy := client.policy_folder(platform):
            own.append(ManagedFolder(Path(policy), client.name))
    if config.coverage_managed is None:
        return tuple(own)
    folders = []
    for name in config.coverage_managed:
        path = home.root / expand(name, home.user)
        owner = next((folder.client for folder in own if _is_same_folder(path, folder.path)), "")
        folders.append(ManagedFolder(path, owner))
    return tuple(folders)


def _is_same_folder(listed: Path, own: Path) -> bool:
    """Also through a link to it, or above it: on macOS, `/etc` is one."""
    real = os.path.realpath(listed)
    return own.name in (listed.name, os.path.basename(real)) and real == os.path.realpath(own)


def clients_that_omit_headless() -> list[str]:
    """The names of those whose hooks know better than their transcripts that a script sent a prompt."""
    return [client.name for client in all_clients() if client.transcript_omits_headless]


def user_instructions(promote_target: str, home: Home) -> Path:
    """The file that `promote` appends an entry of the user scope to."""
    for client in all_clients():
        if client.promote_target == promote_target and (path := client.instructions(home)):
            return path
    raise LookupError(f"no client has the instruction file for {promote_target}")
