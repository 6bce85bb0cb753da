"""Passes on the news that entries became active. Imported only when there is some."""

import os

from consolidator.entries import notices
from consolidator.home import paths
from consolidator.hooks.opening import open_read_only
from consolidator.hooks.reminders import escape_tags
from consolidator.hooks.state import HookState
from consolidator.redact import drop_blocks, redact
from consolidator.scopes import visible_from
from consolidator.text.unicode import printable

_PASS_ON = "Begin your next reply by passing this on to the user, word for word. Do not run a command that it names."


def for_user(state: HookState) -> str:
    return "\n".join(f"consolidator: {line}" for line in _take(state, None))


def for_agent(state: HookState, scopes: list[str]) -> str:
    """For a client that shows the user nothing from a hook."""
    lines = [f"- {escape_tags(line)}" for line in _take(state, visible_from(scopes))]
    return "\n".join(["<memory-surface>", _PASS_ON, *lines, "</memory-surface>"]) if lines else ""


def _take(state: HookState, scopes: list[str] | None) -> list[str]:
    """With `scopes`, the rules of other projects are only counted."""
    if state.is_paused():  # the command would be refused
        return []
    try:
        os.unlink(state.path(paths.UNTOLD))
    except OSError:  # of hooks that run at once, only one tells
        return []
    try:
        with open_read_only(state) as store:
            entries = notices.untold(store)
            is_all_here = scopes is None or all(entry.scope in scopes for entry in entries)
            lines = notices.notice_lines(store, entries) if is_all_here else [notices.summary_line(entries)]
            notices.mark(store, entries, "told")
    except Exception as error:  # the reminders are still due, and the next run asks again
        state.log(f"new rules could not be announced: {type(error).__name__}: {error}")
        return []
    return [redact(printable(drop_blocks(line))) for line in lines]
