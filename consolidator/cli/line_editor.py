"""Edits one line on the terminal, starting from its present text."""

import sys

from consolidator.cli.output import say
from consolidator.text.unicode import printable


def edit_line(prompt: str, text: str) -> str:
    """Raises `KeyboardInterrupt` or `EOFError` if the user gives up."""
    text = printable(text)
    if sys.platform == "win32":
        return _retype(prompt, text)
    try:
        import readline
    except ImportError:
        return _retype(prompt, text)
    if "libedit" in (readline.__doc__ or ""):  # which cannot be relied on to start a line with text in it
        readline.add_history(text)
        return _retype(prompt, text, "; the up arrow edits it")
    readline.set_startup_hook(lambda: readline.insert_text(text))
    try:
        return input(prompt).strip()
    finally:
        readline.set_startup_hook(None)


def _retype(prompt: str, text: str, hint: str = "") -> str:
    if text:
        say(f"{prompt}{text} (Enter keeps it{hint})", dim=True)
    return input(prompt).strip() or text
