"""How retirement is written down, in English or Japanese, and how an entry's state is read from its folder."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from consolidator.model import State
from consolidator.notes.markdown import literal
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX, is_listed
from consolidator.text.patterns import lazy

PROPOSED = "proposed"
RETIRED_FOOTER = lazy(
    r"(?m)^\*\*(?:Covered by|Retired):\*\* (.*?)(?: — [\d-]+)? (?:moved to OLD-MEMORY\.md|OLD-MEMORY\.md 移動).*$"
)
PARTIAL_FOOTER = lazy(r"(?m)^\*\*Partially covered by:\*\* (.*)$")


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
    return list(_up_to(entry.parent, top))


@lru_cache(maxsize=256)
def _up_to(folder: Path, top: Path) -> tuple[Path, ...]:
    return tuple(above for above in (folder, *folder.parents) if above.is_relative_to(top))


@lru_cache(maxsize=256)
def _indexes(folder: Path, top: Path, name: str) -> tuple[Path, ...]:
    return tuple(above / name for above in _up_to(folder, top))


def state_of(entry: Path, text: str, top: Path, read: Callable[[Path], str | None]) -> State:
    folder = entry.parent

    def is_in(name: str) -> bool:
        return any(
            (listing := read(index)) and is_listed(entry, listing, index) for index in _indexes(folder, top, name)
        )

    # Moving the line back to `MEMORY.md` by hand revives an entry, whatever its footer says.
    if is_in(RETIRED_INDEX) or (RETIRED_INDEX in text and RETIRED_FOOTER.search(text) and not is_in(INDEX)):
        return "retired"
    return "proposed" if folder.name == PROPOSED and folder != top else "active"
