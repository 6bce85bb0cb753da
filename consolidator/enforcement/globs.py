"""Matches paths against globs, without compiling a pattern. Brackets are plain characters, as in `app/[id]/`."""

from consolidator.text.globs import matches_glob


def matches_path(path: str, glob: str, or_above: bool = False) -> bool:
    """Whether the glob names the path or a folder that holds it, at any depth unless it begins with `/` or `./`.

    With `or_above`, a folder that the glob leads through matches too.
    """
    names = [name for name in path.replace("\\", "/").split("/") if name]
    return any(_matches(names, form, or_above) for form in _alternatives(glob.replace("\\", "/")))


def _alternatives(glob: str) -> list[str]:
    """`*.{ts,tsx}` gives `*.ts` and `*.tsx`."""
    before, _, rest = glob.partition("{")
    choices, closed, after = rest.partition("}")
    return [before + choice + after for choice in choices.split(",")] if closed and "," in choices else [glob]


def _matches(names: list[str], glob: str, or_above: bool) -> bool:
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    if or_above and names and names == parts[: len(names)]:
        return True
    reached = {0} if glob.startswith(("/", "./")) else set(range(len(names)))
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1)) if reached else reached
        else:
            reached = {at + 1 for at in reached if at < len(names) and matches_glob(names[at], part)}
    return bool(reached)
