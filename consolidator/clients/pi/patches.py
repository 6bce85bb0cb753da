"""Turns OMP's forms of an edit into `apply_patch` text, which privacy, the checks and extraction understand."""

from consolidator.clients.base import tables_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidator.clients.base import Payload


def as_patch(arguments: "Payload") -> "Payload":
    """The arguments of an `apply_patch` call. Nothing for an edit that gives the old and the new text."""
    if text := text_in(arguments, "input") or text_in(arguments, "_input"):
        lines = _from_text(text)
    else:
        edits = [edit for edit in tables_in(arguments, "edits") if "diff" in edit or "op" in edit]
        lines = [line for edit in edits for line in _from_diff(text_in(arguments, "path"), edit)]
        if not lines:
            return {}
    # The result quotes the changed lines, and `paths` has it dropped if a file is ignored.
    paths = [line.partition(": ")[2] for line in lines if line.startswith("*** ")]
    return {"command": "\n".join(["*** Begin Patch", *lines]), "paths": paths}


def _from_text(text: str) -> list[str]:
    """Its default form names the lines to remove by their numbers, so only the added ones are known."""
    lines: list[str] = []
    for line in text.lstrip("\ufeff").replace("\r\n", "\n").split("\n"):
        if (line.startswith("[") and line.endswith("]")) or line.startswith("¶"):
            name = line.lstrip("¶") if line.startswith("¶") else line[1:-1]
            name = name[:-5] if name[-5:-4] == "#" else name
            lines.append("*** Update File: " + name.strip(" \"'"))
        elif line.startswith(("*** Add File: ", "*** Update File: ", "*** Delete File: ")):
            lines.append(line)
        elif not lines:
            continue
        elif line.startswith("MV "):
            lines.append(f"*** Move to: {line[3:].strip()}")
        elif line.strip() == "REM":
            lines[-1] = lines[-1].replace("*** Update", "*** Delete", 1)
        elif line.startswith(("+", "-", " ", "@@", "*** Move to: ")):
            lines.append(line)
    return lines


def _from_diff(path: str, edit: "Payload") -> list[str]:
    diff = text_in(edit, "diff").splitlines()
    if edit.get("op") == "create":
        return [f"*** Add File: {path}", *(f"+{line.removeprefix('+')}" for line in diff)]
    if edit.get("op") == "delete":
        return [f"*** Delete File: {path}"]
    moved = [f"*** Move to: {edit['rename']}"] if edit.get("rename") else []
    return [f"*** Update File: {path}", *moved, *diff]
