"""One set of names for tools and their arguments, so that privacy, the guard and extraction need to know only one.

The names are Claude Code's, with Codex's `apply_patch`. `Search` is a search whose output cannot be split by file.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_SPELLINGS = {
    "filePath": "file_path",
    "absolute_path": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "replaceAll": "replace_all",
}


def normalize_call(
    name: str, arguments: object, tools: "Mapping[str, str]", fields: "Mapping[str, str]"
) -> "tuple[str, dict[str, Any]]":
    """The call in the common names, to which `tools` and `fields` map a client's. Other tools are left as they are."""
    given = arguments if isinstance(arguments, dict) else {}
    if name not in tools:
        return name, given
    names = {**_SPELLINGS, **fields}

    def renamed(table: "dict[str, Any]") -> "dict[str, Any]":
        return {names.get(field, field): value for field, value in table.items()}

    given = renamed(given)
    if isinstance(edits := given.pop("edits", None), list):
        given["edits"] = [renamed(edit) for edit in edits if isinstance(edit, dict)]
    return tools[name], given
