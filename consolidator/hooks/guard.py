"""Puts an agent's own write to a memory folder before the gate. It is rare, so it may import the whole store."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

from consolidator.capture.edits import resulting_files
from consolidator.config import Home, load_config
from consolidator.hooks.event import Event
from consolidator.hooks.place import Place
from consolidator.lifecycle.agent_writes import judge_agent_writes
from consolidator.store.store import Mode, Store, open_store


def _open(place: Place, mode: Mode) -> AbstractContextManager[Store]:
    home = Home.from_environment(place.environment)
    return open_store(
        home, load_config(home), mode, datetime.fromtimestamp(place.now, UTC).astimezone(), place.environment
    )


def peek(place: Place) -> AbstractContextManager[Store]:
    return _open(place, "peek")


def index_now(place: Place) -> None:
    """If a run holds the lock, that run or the next command picks the file up."""
    with _open(place, "refresh"):
        pass


def guard(place: Place, event: Event, paths: list[str]) -> dict[str, str]:
    files = [file for file in resulting_files(event.tool, event.arguments, Path(event.cwd)) if str(file.path) in paths]
    with peek(place) as store:
        refusals, advice = judge_agent_writes(store, files)
    said = " ".join(f"[{item.rule}] {item.message}" for item in refusals or advice)[:3000]
    if refusals:
        return {
            "permissionDecision": "deny",
            "permissionDecisionReason": f"consolidator refused this memory write. {said}",
        }
    return {"additionalContext": f"The write is allowed. To make the entry more useful: {said}"} if advice else {}
