"""Checks an agent's own write to a memory folder against the gate's rules, before it happens."""

from contextlib import suppress
from pathlib import Path

import msgspec

from consolidator.actions.guard import judge_agent_writes
from consolidator.clients.base import Event
from consolidator.hooks.opening import open_read_only
from consolidator.hooks.state import HookState
from consolidator.model import Refusal
from consolidator.privacy.policy import Privacy
from consolidator.store.store import Store
from consolidator.tool_calls.edits import ResultingFile, resulting_files


def guard(state: HookState, event: Event, cwd: str) -> tuple[str, str]:
    """The reason for denying the write, and advice on one that is allowed. At most one is not empty."""
    files = resulting_files(event.tool, event.arguments, Path(cwd))
    with open_read_only(state) as store:
        refusals, advice = judge_agent_writes(store, files)
        if refusals and not Privacy(store.home, store.config, client_patterns=()).excludes(event.cwd):
            _record_refusals(state, store, refusals, files)
    messages = " ".join(f"[{item.rule}] {item.message}" for item in refusals or advice)[:3000]
    if refusals:
        return f"consolidator refused this memory write. {messages}", ""
    return "", f"The write is allowed. To make the entry more useful: {messages}" if advice else ""


def _record_refusals(state: HookState, store: Store, refusals: list[Refusal], files: list[ResultingFile]) -> None:
    # A refusal quotes single lines, so it could show private text without the tags that mark it.
    is_private = any("<private>" in (file.text or "").lower() for file in files)
    refused = store.refusals.storable(refusals, "agent", state.time, withhold=is_private)
    with suppress(OSError):  # the write is denied even if that cannot be recorded
        state.write(str(store.refusals.inbox / f"{state.spool_name()}.json"), msgspec.json.encode(refused))
