"""Puts an agent's own write to a memory folder before the gate."""

from contextlib import suppress
from pathlib import Path

import msgspec

from consolidator.actions.guard import judge_agent_writes
from consolidator.clients.base import Event
from consolidator.hooks.opening import peek
from consolidator.hooks.state import HookState
from consolidator.model import Refusal
from consolidator.privacy.policy import Privacy
from consolidator.store.store import Store
from consolidator.tool_calls.edits import ResultingFile, resulting_files


def guard(place: HookState, event: Event, cwd: str) -> tuple[str, str]:
    """Why the write is denied, or else any advice on it."""
    files = resulting_files(event.tool, event.arguments, Path(cwd))
    with peek(place) as store:
        refusals, advice = judge_agent_writes(store, files)
        if refusals and not Privacy(store.home, store.config, client_patterns=()).excludes(event.cwd):
            _leave_for_the_store(place, store, refusals, files)
    said = " ".join(f"[{item.rule}] {item.message}" for item in refusals or advice)[:3000]
    if refusals:
        return f"consolidator refused this memory write. {said}", ""
    return "", f"The write is allowed. To make the entry more useful: {said}" if advice else ""


def _leave_for_the_store(place: HookState, store: Store, refusals: list[Refusal], files: list[ResultingFile]) -> None:
    # A message quotes single lines, without the tags around them.
    is_private = any("<private>" in (file.text or "").lower() for file in files)
    refused = store.refusals.storable(refusals, "agent", place.time, withhold=is_private)
    with suppress(OSError):  # the write is denied even if that cannot be recorded
        place.write(str(store.refusals.inbox / f"{place.spool_name()}.json"), msgspec.json.encode(refused))
