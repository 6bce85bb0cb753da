"""The marked block of `AGENTS.md` that holds a team's rules, for teammates without consolidator."""

from consolidator.errors import UserError
from consolidator.notes.markdown import literal

AGENTS_FILE = "AGENTS.md"
_BEGIN = "<!-- consolidator team rules: begin -->"
_END = "<!-- consolidator team rules: end -->"
_HEAD = ["<!-- Made from .consolidator/rules/ by `consolidator share --agents-md`. -->", "## Team rules", ""]


def line_for(reminder: str) -> str:
    return f"- {literal(reminder)}"


def _bounds(lines: list[str]) -> tuple[int, int] | None:
    begins, ends = ([at for at, line in enumerate(lines) if line.strip() == mark] for mark in (_BEGIN, _END))
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or ends < begins:
        raise UserError(f"{AGENTS_FILE} must hold the lines `{_BEGIN}` and `{_END}` once each, in that order.")
    return begins[0], ends[0]


def block_lines(text: str) -> list[str] | None:
    """What the block holds below its heading, or None if there is no block."""
    lines = text.split("\n")
    bounds = _bounds(lines)
    inside = lines[bounds[0] + 1 : bounds[1]] if bounds else []
    return [line.rstrip() for line in inside if line.strip() not in _HEAD] if bounds else None


def with_block(text: str, rule_lines: list[str]) -> str:
    """All outside the block stays as it is. With no rules there is no block."""
    lines, block = text.split("\n"), [_BEGIN, *_HEAD, *rule_lines, _END] if rule_lines else []
    if bounds := _bounds(lines):
        return "\n".join([*lines[: bounds[0]], *block, *lines[bounds[1] + 1 :]])
    while block and text and not text.endswith("\n\n"):
        text += "\n"
    return text + "".join(f"{line}\n" for line in block)
