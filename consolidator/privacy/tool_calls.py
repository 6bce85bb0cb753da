"""What may be stored of a tool call. Works on plain values, so that hooks can use it."""

import posixpath

from consolidator.lightweight import re
from consolidator.privacy.clip import clean, redact_field
from consolidator.privacy.exposure import Exposure
from consolidator.privacy.ignore import DROPPED, IgnoredPaths
from consolidator.redact import REDACTED, drop_blocks, names_a_secret
from consolidator.text.unicode import printable

SHELL_TOOLS = {"bash", "shell", "shell_command", "exec_command", "local_shell", "run_shell_command", "powershell"}
PATH_FIELDS = ("file_path", "filePath", "notebook_path", "absolute_path", "path", "relative_path", "target_file")

RECALLED = "[from the memory]"
_MEMORY_TOOLS = (
    "memory_search",
    "memory_read",
    "memory_remember",
    "memory_decide",
    "memory_review",
    "memory_merge",
    "memory_withdraw",
    "memory_accept",
    "memory_handoff",
    "memory_consolidate",
    "memory_install_self_routing",
    "memory_pending",
    "memory_submit",
)

# These read from or type into a running command without naming it, so what passes may be a password or an ignored file.
_RUNNING_COMMAND_TOOLS = (
    "BashOutput", "TaskOutput", "read_bash", "write_bash", "read_powershell", "write_powershell", "Await", "AwaitShell",
    "WriteShellStdin", "hub", "wait",
)  # fmt: skip

# What these print is file content, which the repository has and the memory does not need.
_READING_COMMANDS = (
    "cat",
    "sed -n",
    "nl",
    "head",
    "tail",
    "rg",
    "grep",
    "ls",
    "find",
    "wc",
    "git diff",
    "git show",
    "git log",
    "git status",
)
_ONLY_READS = rf"(?:(?:{'|'.join(_READING_COMMANDS)})\b[^;&|\n]*+(?:$|&& ?|[;|] ?))++"

# A command that `printers` knows holds one of the first words, or one each of the other two kinds.
_SECRET_STORES = (
    "auth token", "auth:token", "-token", "print token", "token create", "create token", "whoami -", "keys list",
    "-decrypt", "kv get", "vault read", "bao read", "op read", "op item", "bw get", "bw unlock", "pass ", "keyring get",
    "secret-tool", "keepassxc", "-password", "chamber read", "sops ", "ansible-vault", "openssl rand", "pwgen",
    "genkey",
)  # fmt: skip
_PRINTING_WORDS = (
    "$", "%", "env", "get", "cat ", "jq ", "yq ", "config", "output", "show", "access", "download", "fill",
)  # fmt: skip
_SECRET_WORDS = ("pass", "pwd", "secret", "token", "key", "credential", "_auth")

_COMMAND_LIMIT = 4000
_FIELD_LIMIT = 1000
_SHELL_OUTPUT_LIMIT = 1600
_OTHER_OUTPUT_LIMIT = 300
_PATCH_FILE_LIMIT = 1200
_MAX_ITEMS = 50
_MAX_DEPTH = 5


def text_of(content: object, depth: int = 0) -> str:
    """The text of a message or tool result in any client's shape. Images and documents become a placeholder."""
    if isinstance(content, str):
        return content
    if content is None or depth > _MAX_DEPTH:
        return ""
    if isinstance(content, list):
        texts = [text_of(part, depth + 1) for part in content]
        return "\n".join(text for text in texts if text)
    if not isinstance(content, dict):
        return str(content)
    kind = str(content.get("type", "")).lower()
    if "image" in kind or kind in ("document", "audio"):
        return "[image]" if "image" in kind else f"[{kind}]"
    fields = ("text", "stdout", "stderr", "output", "content", "file", "result", "error", "message")
    return text_of([content.get(name) for name in fields], depth + 1)


def whole_number(value: object) -> int | None:
    """A file that has passed through another program may hold `1.0` or `"1"`."""
    if type(value) is int or value is None:
        return value
    text = str(value).removesuffix(".0") if isinstance(value, str | float) else ""
    return int(text) if len(text) < 12 and text.removeprefix("-").isdecimal() else None


def storable_call(
    name: str, arguments: dict[str, object], output: str, ignored: IgnoredPaths, cwd: str, root: str
) -> tuple[dict[str, object], str]:
    """The arguments and output without ignored content or secrets, and clipped."""
    if _is_memory_call(name, arguments):
        return {}, RECALLED
    if name in _RUNNING_COMMAND_TOOLS:
        return {}, "[output of a running command]"
    if isinstance(workdir := arguments.get("workdir"), str) and workdir:
        cwd = workdir if workdir[1:2] == ":" else posixpath.join(cwd, workdir)
    exposure = Exposure(ignored, cwd, root)
    if name.lower() in SHELL_TOOLS:
        return _storable_command(arguments, output, exposure)
    paths = [
        (field, path)
        for field, value in arguments.items()
        if _names_a_path(field)
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, str) and "\n" not in path
    ]
    if any(exposure.covers(path) for _, path in paths):
        return {redact_field(field): redact_field(path) for field, path in paths}, DROPPED
    stored: dict[str, object] = {}
    for field, value in list(arguments.items())[:_MAX_ITEMS]:
        if isinstance(value, str) and value.lstrip().startswith("*** Begin Patch"):
            stored[redact_field(field)] = _storable_patch(value, exposure)
        else:
            stored[redact_field(field)] = _storable(field, value)
    if name == "Search":  # there is no telling which of its lines come from an ignored file
        return stored, "[search results]"
    return stored, _storable_output(output, _OTHER_OUTPUT_LIMIT, exposure)


def _is_memory_call(name: str, arguments: dict[str, object]) -> bool:
    """Each client puts its own prefix on an MCP tool's name, and some name it in an argument of one general tool."""
    called = arguments.get("ToolName") or arguments.get("toolName") or arguments.get("tool")
    return name.endswith(_MEMORY_TOOLS) or ("mcp" in name.lower() and str(called).endswith(_MEMORY_TOOLS))


def _names_a_path(field: str) -> bool:
    return field.lower().endswith(("path", "paths", "file", "files", "filename", "glob", "uri"))


def _storable_command(arguments: dict[str, object], output: str, exposure: Exposure) -> tuple[dict[str, object], str]:
    line = arguments.get("command") or arguments.get("cmd")
    if not isinstance(line, str):
        from consolidator.tool_calls.shell import command_line  # imported here, since most hooks never need it

        line = command_line(line)
    path, holds_content = exposure.in_command(line)
    stored: dict[str, object] = {"command": f"# {DROPPED}" if holds_content else clean(line, _COMMAND_LIMIT)}
    if arguments.get("run_in_background"):
        stored["run_in_background"] = True
    only_reads = line.startswith(_READING_COMMANDS) and re.fullmatch(_ONLY_READS, line)
    limit = _OTHER_OUTPUT_LIMIT if only_reads else _SHELL_OUTPUT_LIMIT
    if path:
        return stored, DROPPED
    output = _storable_output(output, limit, exposure, "--heading" in line)
    if output and _may_print_a_secret(line.lower()):
        from consolidator.privacy.printers import without_printed_secrets

        output = without_printed_secrets(line, output)
    return stored, output


def _may_print_a_secret(line: str) -> bool:
    """A quick test, which spares most hooks the shell parser."""
    if any(word in line for word in _SECRET_STORES):
        return True
    return any(word in line for word in _PRINTING_WORDS) and any(word in line for word in _SECRET_WORDS)


def _storable_output(output: str, limit: int, exposure: Exposure, bare_headings: bool = False) -> str:
    output = exposure.without_sections(printable(output) if "\x1b" in output else output, bare_headings)
    return clean(output, limit, "errors" if limit == _SHELL_OUTPUT_LIMIT else "head", exposure.without_matches)


def _storable_patch(patch: str, exposure: Exposure) -> str:
    """Clips file by file, so that a large patch still names every file."""
    from consolidator.tool_calls.patches import split_patch  # most hooks see no patch

    patch = drop_blocks(patch)
    sections = [
        f"*** {action.title()} File: {redact_field(path)}\n"
        + (DROPPED if exposure.covers(path) else clean(patch[start:end].strip("\n"), _PATCH_FILE_LIMIT))
        for action, path, start, end in split_patch(patch)[: _MAX_ITEMS * 4]
    ]
    return "\n".join(["*** Begin Patch", *sections])


def _storable(field: str, value: object, depth: int = 0) -> object:
    if isinstance(value, str):
        return REDACTED if value and names_a_secret(field) else clean(value, _FIELD_LIMIT)
    if depth >= _MAX_DEPTH:
        return None
    if isinstance(value, list):
        names = [field, *(_name_given_by(item, field) for item in value[: _MAX_ITEMS - 1])]
        return [_storable(name, item, depth + 1) for name, item in zip(names, value, strict=False)]
    if isinstance(value, dict):
        name = _name_given_by(value.get("name") or value.get("key"), field)
        return {
            redact_field(key): _storable(name if key == "value" else key, item, depth + 1)
            for key, item in list(value.items())[:_MAX_ITEMS]
        }
    return REDACTED if type(value) is int and abs(value) > 999 and names_a_secret(field) else value


def _name_given_by(neighbour: object, field: str) -> str:
    """A value may be named by what stands beside it, as in `["--password", ...]` or `{"name": ..., "value": ...}`."""
    is_name = isinstance(neighbour, str) and len(neighbour) < 60 and neighbour.replace("-", "_").isidentifier()
    return str(neighbour) if is_name and names_a_secret(str(neighbour)) else field


def changed_files(name: str, arguments: dict[str, object]) -> str:
    """The ends of the paths that a call changes, by which its session can be searched for."""
    if name == "apply_patch":
        from consolidator.tool_calls.patches import split_patch

        paths = [path for _, path, _, _ in split_patch(str(arguments.get("command")))]
    else:
        paths = [str(arguments["file_path"])] if "file_path" in arguments and name.lower() != "read" else []
    return "\n".join("/".join(path.split("/")[-2:]) for path in paths)
