"""Puts an agent's own write to a memory folder before the gate."""

from pathlib import Path

from consolidator.capture.edits import resulting_files
from consolidator.hooks.event import Event
from consolidator.hooks.opening import peek
from consolidator.hooks.place import Place
from consolidator.lifecycle.agent_writes import judge_agent_writes


def guard(place: Place, event: Event, cwd: str) -> dict[str, str]:
    files = resulting_files(event.tool, event.arguments, Path(cwd))
    with peek(place) as store:
        refusals, advice = judge_agent_writes(store, files)
    said = " ".join(f"[{item.rule}] {item.message}" for item in refusals or advice)[:3000]
    if refusals:
        return {
            "permissionDecision": "deny",
            "permissionDecisionReason": f"consolidator refused this memory write. {said}",
        }
    return {"additionalContext": f"The write is allowed. To make the entry more useful: {said}"} if advice else {}
