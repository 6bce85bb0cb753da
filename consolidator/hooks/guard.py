"""Puts an agent's own write to a memory folder before the gate."""

from pathlib import Path

from consolidator.capture.edits import resulting_files
from consolidator.clients.base import Event
from consolidator.hooks.opening import peek
from consolidator.hooks.place import Place
from consolidator.lifecycle.agent_writes import judge_agent_writes


def guard(place: Place, event: Event, cwd: str) -> tuple[str, str]:
    """Why the write is denied, or else any advice on it."""
    files = resulting_files(event.tool, event.arguments, Path(cwd))
    with peek(place) as store:
        refusals, advice = judge_agent_writes(store, files)
    said = " ".join(f"[{item.rule}] {item.message}" for item in refusals or advice)[:3000]
    if refusals:
        return f"consolidator refused this memory write. {said}", ""
    return "", f"The write is allowed. To make the entry more useful: {said}" if advice else ""
