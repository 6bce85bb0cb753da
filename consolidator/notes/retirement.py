"""How retirement is written down, in the entry's language, and how an entry's state is read from its folder."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from consolidator.language.lexicon import phrases, text_in
from consolidator.model import State
from consolidator.notes.markdown import literal
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX, is_listed
from consolidator.text.patterns import lazy

PROPOSED = "proposed"
RETIRED_FOOTER = lazy(
    r"(?m)^\*\*(?:Covered by|Retired):\*\* (.*?)(?: — [\d-]+)? "
    f"(?:{'|'.join(map(re.escape, phrases('moved_to_retired')))}).*$"
)
PARTIAL_FOOTER = lazy(r"(?m)^\*\*Partially covered by:\*\* (.*)$")


def retired_footer(source: str | None, reason: str, day: str, language: str) -> str:
    """`source` is the managed rule that covers the entry, or None if the user retired it."""
    lead = f"**Covered by:** {source}" if source else f"**Retired:** {literal(reason)}"
    return f"{lead} — {day} {text_in(language, 'moved_to_retired')}"


def is_covered(text: str) -> bool:
    """Whether the entry's footer says that a managed rule retired it, and not the user."""
    return any(footer[0].startswith("**Covered by:**") for footer in RETIRED_FOOTER.finditer(text))


def retired_remark(kind: str, detail: str, day: str, language: str) -> str:
    """What follows the entry's link in the index of retired entries."""
    return f"{day} {text_in(language, 'retired_in_index')} ({kind}: {detail})"


def partial_footer(source: str, addition: str, language: str) -> str:
    """`addition` is what the entry says beyond the managed rule."""
    return f"**Partially covered by:** {source} ({text_in(language, 'entry_adds').format(addition)})"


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
        for index in _indexes(folder, top, name):
            listing = read(index)
            if listing and is_listed(entry, listing, index):
                return True
        return False

    # Moving the line back to `MEMORY.md` by hand revives an entry, whatever its footer says.
    if is_in(RETIRED_INDEX) or (RETIRED_INDEX in text and RETIRED_FOOTER.search(text) and not is_in(INDEX)):
        return "retired"
    return "proposed" if folder.name == PROPOSED and folder != top else "active"
