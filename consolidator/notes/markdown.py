"""Puts users' text into Markdown so that it stays text: no HTML, links, images or headings come of it."""

import os
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from consolidator.language.pasted import outside_fences
from consolidator.redact import redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten

_CODE_SPAN = r"(?<![`\\])(?P<ticks>`{1,3})(?!`)(?:[^`\n]|(?!(?P=ticks)(?!`))`++){1,2000}?(?P=ticks)(?!`)"
CODE_SPAN = lazy(_CODE_SPAN)
_ACTIVE = lazy(rf"{_CODE_SPAN}|(?P<char>\\(?=[!-/:-@\[-`{{-~]|$)|`|<(?=[A-Za-z/!?%])|(?<=\])[(:]|(?<=\[)\[|(?<=%)%)")
_ESCAPED = lazy(rf"{_CODE_SPAN}|\\(?P<char>[!-/:-@\[-`{{-~])")
_OPENS_A_BLOCK = lazy(r"#+(?: |$)|>|~~~|[-=_*]{3,}$")
LINK_TARGET = lazy(r"(?<=\])\((?:[^()\s]{1,1000}|<[^<>\n]{1,1000}>|[^()\n]{1,300}\.md)\)")


@lru_cache(maxsize=4096)
def one_line(text: str) -> str:
    # Joining lines can bring a name and a value together, so what was clean is checked again.
    return redact(flatten(text))


def escape(text: str) -> str:
    """For text from a session."""
    return literal(one_line(text))


def literal(text: str) -> str:
    """For text that the user gave to be saved. A credential in it is left for the gate to refuse."""
    text = _ACTIVE.sub(lambda match: f"\\{match['char']}" if match["char"] else match[0], flatten(text))
    return f"\\{text}" if _OPENS_A_BLOCK.match(text) else text


def path_text(path: Path) -> str:
    return str(path) if literal(str(path)) == str(path) else code(str(path))


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: match["char"] or match[0], text) if "\\" in text else text


def code(text: str) -> str:
    text = re.sub("`{3,}", "``", one_line(text))
    if "`" not in text:
        return f"`{text}`"
    ticks = "```" if "``" in text else "``"
    return f"{ticks} {text} {ticks}"


def quoted(text: str) -> str:
    """Someone else's words inside a line."""
    return "“" + escape(text.replace("“", '"').replace("”", '"')) + "”"


def blockquote(text: str) -> str:
    return f"> {escape(text)}"


def link(label: str, target: Path, source: Path) -> str:
    """`label` is Markdown already."""
    if label.count("[") != label.count("]") or "]" in label.partition("[")[0]:
        label = label.replace("[", "(").replace("]", ")")
    return f"[{label}]({link_target(target, source)})"


def link_target(target: Path, source: Path) -> str:
    (folder, name), start = os.path.split(target), os.path.dirname(source)
    relative = _relative_folder(folder, start) + name
    return re.sub(r"[\s()<>#%?]", lambda match: quote(match[0]), relative)


def linked_paths(text: str, source: Path) -> list[Path]:
    return list(map(Path, linked_files(text, os.path.dirname(source))))


def linked_files(text: str, folder: str) -> list[str]:
    """Like `linked_paths`, as strings: for a long index, making each `Path` would take most of the time."""
    targets = (unquote(target[1:-1].strip("<>").partition("#")[0]) for target in LINK_TARGET.findall(text))
    return [os.path.normpath(os.path.join(folder, target)) for target in targets if target and "://" not in target]


@lru_cache(maxsize=256)
def _relative_folder(folder: str, start: str) -> str:
    return "" if folder == start else os.path.relpath(folder, start).replace(os.sep, "/") + "/"


def outside_code(text: str) -> list[str]:
    """The lines that are not in a fenced block, without trailing spaces."""
    return [line.rstrip() for line in outside_fences(text)]
