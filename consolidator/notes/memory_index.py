"""Line edits of `MEMORY.md` and `OLD-MEMORY.md`. They are the user's documents, and are never regenerated."""

import os
import re
from functools import lru_cache
from pathlib import Path

from consolidator.language.pasted import FENCE, TEXT, line_kinds
from consolidator.language.wordlists import word_list
from consolidator.notes.markdown import link, linked_files, linked_paths, outside_code
from consolidator.text.patterns import lazy
from consolidator.text.unicode import spellings

INDEX = "MEMORY.md"
RETIRED_INDEX = "OLD-MEMORY.md"
# How much of `MEMORY.md` Claude Code loads.
LOADED_LINES = 200
LOADED_CHARACTERS = 25_000

_LINK = r"\[(?:[^\[\]]|\[[^\[\]]*\])*+\]\([^()\n]*\)"
_LISTING = lazy(
    rf"\s*+(?:[-*+]|\d{{1,4}}[.)]|\|)?\s*+(?:\[[ x]\] )?(?:\*\*[^*\n]{{1,40}}\*\*:? )?[*_~]{{0,2}}"
    rf"({_LINK}(?:[,、/ ]++{_LINK})*+)"
)
_FEEDBACK_HEADING = lazy(rf"(?i)#+ *(?:{'|'.join(word_list('feedback_headings'))})\s*")
_CONTINUATION = lazy(r"\s++(?![-*+] |\d+[.)] )\S")


def _entries_of(line: str, index: Path) -> list[Path]:
    """The entries that a line lists. A link in the middle of prose only mentions one."""
    listing = _LISTING.match(line)
    return linked_paths(listing[1], index) if listing else []


@lru_cache(maxsize=8192)
def _listed_on(line: str, index: str) -> frozenset[Path]:
    """An index that has gained a line is read again, and nearly all of its lines are known."""
    return frozenset(_entries_of(line, Path(index)))


@lru_cache(maxsize=64)
def listed(text: str, index: Path) -> frozenset[Path]:
    name = str(index)
    return frozenset().union(*[_listed_on(line, name) for line in outside_code(text)])


def is_listed(entry: Path, text: str, index: Path) -> bool:
    return not listed(text, index).isdisjoint(_forms_of(entry))


def _forms_of(entry: Path) -> list[Path]:
    """A link and the file that it names may spell an accent differently."""
    return [entry] if entry.name.isascii() else [entry.with_name(name) for name in spellings(entry.name)]


def entry_line(title: str, entry: Path, index: Path, rest: str) -> str:
    """`title` and `rest` are Markdown already."""
    return f"- {link(title, entry, index)} {rest}".rstrip()


def with_line(text: str, line: str) -> str:
    """At the end of a `Feedback` section if there is one, else at the end."""
    lines = text.removesuffix("\n").split("\n") if text else []
    if not any(mark in text or mark in line for mark in ("#", "```", "~~~")):  # a plain list, which can be long
        return "\n".join([*lines, line, ""])
    kinds = line_kinds(lines)
    at = len(lines)
    start = next((i for i, known in enumerate(lines) if _FEEDBACK_HEADING.fullmatch(known)), None)
    if start is not None:
        at = next((i for i in range(start + 1, at) if lines[i].startswith(("#", "---")) and kinds[i] == TEXT), at)
        while not lines[at - 1].strip():
            at -= 1
    # In a code block that was never closed, the line would list nothing.
    if line_kinds([*lines[:at], line])[-1] != TEXT:
        at = kinds.index(FENCE)
    return "\n".join([*lines[:at], line, *lines[at:], ""])


def without_entry(text: str, entry: Path, index: Path) -> tuple[str, str]:
    """The text without the entry's lines, and the first item that was taken out, with its wrapped lines."""
    kept: list[str] = []
    taken: list[str] = []
    inside, forms = False, set(_forms_of(entry))
    for line in text.split("\n"):
        entries = _listed_on(line, str(index))
        if entries & forms and entries - forms:  # the line stays, for the others
            own = next(link for link in re.findall(_LINK, line) if forms.intersection(linked_paths(link, index)))
            with_separator = rf"[,、/ ]{{1,20}}+(?<![-*+] ){re.escape(own)}|{re.escape(own)}[,、/ ]++(?=\[)"
            kept.append(re.sub(with_separator, "", line, count=1))
            taken.append(f"- {own}")
            inside = False
        elif entries & forms:
            taken.append(line)
            inside = True
        elif inside and _CONTINUATION.match(line):
            taken[-1] += f"\n{line}"
        else:
            kept.append(line)
            inside = False
    return "\n".join(kept), taken[0] if taken else ""


def own_text(text: str, index: Path) -> str:
    """What the file says besides listing the notes of its folder. Empty if only headings and rules are left."""
    lines, kept, inside = text.split("\n"), [], False
    folder = os.path.normcase(os.path.join(index.parent, ""))
    for line, kind in zip(lines, line_kinds(lines), strict=True):
        listing = _LISTING.match(line) if kind == TEXT else None
        entries = linked_files(listing[1], folder) if listing else []
        is_listing = any(os.path.normcase(entry + os.sep).startswith(folder) for entry in entries)
        inside = is_listing or (inside and _CONTINUATION.match(line) is not None)
        if not inside:
            kept.append(line)
    says_something = any(re.search(r"\w", line) and not line.startswith(("#", "<!--")) for line in kept)
    return "\n".join(kept) if says_something else ""


def overflow_warning(text: str, index: Path) -> str:
    lines, size = text.removesuffix("\n").split("\n"), -1
    for number, line in enumerate(lines):
        size += len(line) + 1
        if number >= LOADED_LINES or size > LOADED_CHARACTERS:
            names = [entry.name for line in lines[number:] for entry in _entries_of(line, index)]
            shown = ", ".join(names if len(names) <= 20 else [*names[:10], "…", *names[-10:]]) or "only prose"
            return (
                f"{index} has {len(lines)} lines and {len(text):,} characters, and Claude Code loads only the first "
                f"{LOADED_LINES} lines or {LOADED_CHARACTERS:,} characters. Past the limit: {shown}. "
                "They are still indexed here. Shorten lines or retire entries."
            )
    return ""
