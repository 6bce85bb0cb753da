"""Applies our change to a file that someone else has edited since. Their edit always wins."""

from difflib import SequenceMatcher
from pathlib import Path

from consolidator.notes import frontmatter
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

_UNIQUE_LINE = lazy(r"(# )|(reminder:|keywords:|triggers:|when:)")


def merge(base: str | None, ours: str, theirs: str) -> tuple[str, list[str]]:
    """`theirs` with the lines that we added to `base`, and without those that we removed; and what did not merge.

    With no `base`, nothing is removed: a page whose history is lost can only grow.
    """
    if theirs in (base, ours):
        return ours, []
    our_lines, their_lines = _lines(ours), _lines(theirs)
    base_lines = [our_lines[i] for i in _positions(our_lines, their_lines)] if base is None else _lines(base)
    in_theirs = _positions(base_lines, their_lines)
    our_keys, their_keys = _keys(ours), _keys(theirs)
    hunks = [hunk for hunk in SequenceMatcher(None, base_lines, our_lines, False).get_opcodes() if hunk[0] != "equal"]
    removed = {in_theirs[i] for _, start, end, _, _ in hunks for i in range(start, end) if i in in_theirs}
    their_kept_keys = {key for index, key in their_keys.items() if index not in removed}
    their_additions = {their_lines[index] for index in set(range(len(their_lines))).difference(in_theirs.values())} - {
        ""
    }

    inserted: dict[int, list[str]] = {}
    unmerged = []
    their_head = frontmatter.parse(theirs).head.count("\n")
    our_head = frontmatter.parse(ours).head.count("\n")
    for _, start, end, our_start, our_end in hunks:
        anchor = next((i for i in range(start - 1, -1, -1) if i in in_theirs), -1)
        at = in_theirs[anchor] + 1 if anchor >= 0 else 0
        if end == len(base_lines) == start:
            at = len(their_lines)
        if _in_deleted_section(base_lines, in_theirs, start, our_lines[our_start:our_end]):
            continue
        new = []
        for index in range(our_start, our_end):
            line = our_lines[index]
            if line in their_additions:
                continue
            if our_keys.get(index) in their_kept_keys or (index < our_head and (not their_head or line == "---")):
                if base is not None and not line.startswith(("checksum:", "events:")):
                    unmerged.append(line)
            elif index < our_head:
                inserted.setdefault(min(max(at, 1), their_head - 1), []).append(line)
            else:
                new.append(line)
        if any(new):
            inserted.setdefault(max(at, their_head), []).extend(new)

    result = []
    for index in range(len(their_lines) + 1):
        result += inserted.get(index, [])
        if index < len(their_lines) and index not in removed:
            result.append(their_lines[index])
    return ("".join(f"{line}\n" for line in result) if inserted or removed else theirs), unmerged


def unmerged_notice(path: Path, line: str) -> str:
    return f"{path}: your edit was kept in place of the new line `{shorten(line, 80)}`."


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _positions(lines: list[str], others: list[str]) -> dict[int, int]:
    """Where each of `lines` that is still there stands in `others`."""
    blocks = SequenceMatcher(None, lines, others, False).get_matching_blocks()
    return {start + step: other + step for start, other, size in blocks for step in range(size)}


def _keys(text: str) -> dict[int, str]:
    """The lines that a file has only one of: frontmatter keys, the title, an entry's reminder."""
    head, keys = frontmatter.parse(text).head.count("\n"), {}
    for index, line in enumerate(_lines(text)):
        if index < head and (key := frontmatter.KEY_LINE.match(line)):
            keys[index] = key[2]
        elif unique := _UNIQUE_LINE.match(line):
            keys[index] = unique[0]
    return keys


def _in_deleted_section(base: list[str], in_theirs: dict[int, int], start: int, new: list[str]) -> bool:
    heading = next((i for i in range(start - 1, -1, -1) if base[i].startswith("## ")), None)
    if heading is None or heading in in_theirs or any(line.startswith("## ") for line in new):
        return False
    end = next((i for i in range(heading + 1, len(base)) if base[i].startswith("## ")), len(base))
    return not any(base[i] and i in in_theirs for i in range(heading, end))
