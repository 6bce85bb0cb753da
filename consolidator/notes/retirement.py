"""How retirement is written down, in English or Japanese, and how an entry's state is read from its folder."""

import re
from collections.abc import Callable
from pathlib import Path

from consolidator.model import State
from consolidator.notes.markdown import literal
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX, listed

PROPOSED = "proposed"
RETIRED_FOOTER = re.compile(
    r"(?m)^\*\*(?:Covered by|Retired):\*\* (.*?)(?: — [\d-]+)? (?:moved to OLD-MEMORY\.md|OLD-MEMORY\.md 移動).*$"
)
PARTIAL_FOOTER = re.compile(r"(?m)^\*\*Partially covered by:\*\* (.*)$")


def footer(source: str | None, reason: str, day: str, japanese: bool) -> str:
    """For the user's own retirement, `source` is None."""
    lead = f"**Covered by:** {source}" if source else f"**Retired:** {literal(reason)}"
    return f"{lead} — {day} {'OLD-MEMORY.md 移動' if japanese else 'moved to OLD-MEMORY.md'}"


def index_remark(kind: str, detail: str, day: str, japanese: bool) -> str:
    return f"{day} {'OLD移動' if japanese else 'retired'} ({kind}: {detail})"


def partial_footer(source: str, angle: str, japanese: bool) -> str:
    remark = f"本 entry は {angle} が固有" if japanese else f"this entry adds: {angle}"
    return f"**Partially covered by:** {source} ({remark})"


def index_folders(entry: Path, top: Path) -> list[Path]:
    """The folders whose indexes may list an entry, nearest first."""
    return [folder for folder in entry.parents if folder.is_relative_to(top)]


def state_of(entry: Path, text: str, top: Path, read: Callable[[Path], str | None]) -> State:
    def is_in(name: str) -> bool:
        return any(entry in listed(read(f / name) or "", f / name) for f in index_folders(entry, top))

    # Moving the line back to `MEMORY.md` by hand revives an entry, whatever its footer says.
    if is_in(RETIRED_INDEX) or (RETIRED_FOOTER.search(text) and not is_in(INDEX)):
        return "retired"
    return "proposed" if entry.parent.name == PROPOSED and entry.parent != top else "active"
