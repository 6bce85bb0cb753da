"""Plans and makes the changes to a client's files. Only what is ours is ever added or removed."""

import json
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from consolidator.config import Home
from consolidator.errors import UserError
from consolidator.install.clients import Client
from consolidator.invocation import cli_command, hook_command
from consolidator.text.files import read_text, replace_text

BEGIN, END = "<!-- consolidator:begin -->", "<!-- consolidator:end -->"
_SNIPPET = re.compile(rf"(?s)(?:(?<=\n)\n)?{BEGIN}.*?{END}\n?")
_OUR_MARK = re.compile(r"consolidator(?:-hook|\.hooks|:begin|-memory)")
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class FileEdit:
    path: Path
    before: str | None
    after: str | None
    about: str

    @property
    def backup(self) -> Path:
        return _backup_of(self.path)


def _backup_of(path: Path) -> Path:
    # Beside the file and with its mode: settings can hold keys, which have no place in the store.
    return path.with_name(f"{path.name}.before-consolidator")


def _text(name: str, home: Home) -> str:
    template = Template(Path(__file__).with_name(name).read_text("utf-8"))
    return template.substitute(consolidator=cli_command(home), memory=home.memory)


def plan(client: Client, home: Home, installing: bool) -> list[FileEdit]:
    settings = read_text(client.settings)
    after = _settings(client, settings, hook_command(client.name, home) * installing)
    hooks = [FileEdit(client.settings, settings, after, "hooks")] * (after != settings)
    return hooks + plan_routing(client, home, installing)


def plan_routing(client: Client, home: Home, installing: bool) -> list[FileEdit]:
    text = read_text(client.instructions)
    after = _instructions(client, text, _text("snippet.md", home) * installing)
    edits = [
        FileEdit(client.instructions, text, after, "routing snippet"),
        FileEdit(client.skill, read_text(client.skill), _text("skill.md", home) if installing else None, "skill"),
    ]
    return [edit for edit in edits if edit.before != edit.after]


def apply(edit: FileEdit) -> None:
    if read_text(edit.path) != edit.before:
        if read_text(edit.path) == edit.after:  # two clients share the file through a link
            return
        raise UserError(f"{edit.path} changed while it was being edited. Run the command again.")
    # The backup is of the file as it was without us, so one that has our part in it never replaces it.
    if edit.before is not None and not (_OUR_MARK.search(edit.before) and (edit.backup.exists() or edit.after is None)):
        shutil.copy2(edit.path, edit.backup)
    if edit.after is not None:
        replace_text(edit.path, edit.after)
    elif edit.path.is_symlink():
        replace_text(edit.path, "{}\n" if edit.path.suffix == ".json" else "")
    else:
        edit.path.unlink()


def is_ours(handler: object) -> bool:
    try:
        words = shlex.split(str(handler.get("command", ""))) if isinstance(handler, dict) else []
    except ValueError:
        return False
    return any(os.path.basename(word).startswith("consolidator-hook") or word == "consolidator.hooks" for word in words)


def parse_settings(path: Path, text: str | None) -> dict[str, Any]:
    try:
        settings = json.loads(text) if text and text.strip() else {}
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON ({error}). Mend it first; nothing was changed.") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    is_table = isinstance(hooks, dict) and all(isinstance(groups, list) for groups in hooks.values())
    groups = (
        [group for listed in (hooks or {}).values() for group in listed if isinstance(group, dict)] if is_table else []
    )
    is_table = is_table and all(isinstance(group.get("hooks", []), list) for group in groups)
    if not is_table:
        raise UserError(f"{path}: `hooks` is not a table of lists. Mend it first; nothing was changed.")
    return dict(settings)


def handlers(settings: dict[str, Any], event: str) -> list[Any]:
    groups = settings.get("hooks", {}).get(event, [])
    return [
        handler
        for group in groups
        if isinstance(group, dict)
        for handler in group.get("hooks") or []
        if is_ours(handler)
    ]


def _settings(client: Client, text: str | None, command: str) -> str | None:
    """With our hooks running `command`, or with none if it is empty."""
    settings, original = parse_settings(client.settings, text), parse_settings(client.settings, text)
    hooks = settings.setdefault("hooks", {})
    for event in dict.fromkeys([*hooks, *client.events]):
        ours = handlers(settings, event)
        # Codex trusts a hook by its position, so one that is there already is changed in place.
        kept = ours[:1] if command and event in client.events else []
        for handler in kept:
            if not handler["command"].endswith(command):  # the user may have put a wrapper in front
                handler["command"] = command
            for group in (
                group for group in hooks[event] if isinstance(group, dict) and group.get("hooks") == [handler]
            ):
                if group.get("matcher") and event in client.matchers:
                    group["matcher"] = client.matchers[event]
        _remove(hooks, event, ours[len(kept) :])
        if command and event in client.events and not kept:
            matcher = {"matcher": client.matchers[event]} if event in client.matchers else {}
            timeout = 3 if event == "SessionEnd" else _TIMEOUT_SECONDS
            hooks.setdefault(event, []).append(
                {**matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}
            )
    if not hooks and original.get("hooks") != {}:
        del settings["hooks"]
    if settings == original:
        return text
    earlier = read_text(_backup_of(client.settings))
    if earlier is not None and _holds(earlier, settings):
        return earlier  # with the user's own layout
    indent = re.search(r"(?m)^[ \t]+(?=\")", text or "")
    is_gone = not settings and earlier is None
    return None if is_gone else json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"


def _holds(text: str, settings: dict[str, Any]) -> bool:
    try:
        return bool(json.loads(text) == settings)
    except ValueError:
        return False


def _remove(hooks: dict[str, Any], event: str, unwanted: list[Any]) -> None:
    for group in [group for group in hooks.get(event, []) if isinstance(group, dict)] if unwanted else []:
        others = [handler for handler in group.get("hooks") or [] if not any(handler is ours for ours in unwanted)]
        if others:
            group["hooks"] = others
        elif group.get("hooks"):
            hooks[event] = [known for known in hooks[event] if known is not group]
    if unwanted and not hooks[event]:
        del hooks[event]


def _instructions(client: Client, text: str | None, snippet: str) -> str | None:
    block = f"{BEGIN}\n{snippet}{END}\n"
    if (text or "").count(BEGIN) != (text or "").count(END):
        raise UserError(f"{client.instructions} has only one of the markers {BEGIN} and {END}. Mend it first.")
    if text is None or BEGIN not in text:
        gap = "\n" * (2 - text.endswith("\n")) if text else ""
        return (text or "") + gap + block if snippet else text
    return _SNIPPET.sub(lambda found: "\n" * found[0].startswith("\n") + block if snippet else "", text) or None
