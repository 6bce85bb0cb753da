"""`check --team`: lints a checkout's team folder. It needs no store, so it runs in the team's CI."""

import os

from consolidator.actions.share import agents_file
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.gate.team import clashes, leaks, read_team_folder
from consolidator.model import Refusal
from consolidator.notes.agents_block import AGENTS_FILE, block_lines, line_for
from consolidator.notes.team import TeamRule
from consolidator.redact import redact
from consolidator.text.prose import shorten


def lint(checkout: str) -> tuple[list[TeamRule], list[Refusal]]:
    """The rules that teammates would be offered, and every problem."""
    rules, problems = read_team_folder(checkout)
    for at, rule in enumerate(rules):
        problems += leaks(rule) + clashes(rule, rules[:at])
    return rules, sorted(problems, key=lambda problem: problem.path) + _stale_lines(checkout, rules)


def _stale_lines(checkout: str, rules: list[TeamRule]) -> list[Refusal]:
    """A rule that the block lacks is no problem: the team may not want all of them there."""
    try:
        text = read_text(agents_file(checkout)) or ""
    except (UserError, OSError):  # then `share` has not written a block there either
        return []
    path, current = os.path.join(checkout, AGENTS_FILE), {line_for(rule.wording.reminder) for rule in rules}
    try:
        stale = [redact(line) for line in block_lines(text) or [] if line not in current]
    except UserError as error:
        return [Refusal("agents-md", str(error), path)]
    mend = "is no team rule any more. Run `consolidator share --agents-md`."
    return [Refusal("agents-md", f"“{shorten(line.removeprefix('- '), 80)}” {mend}", path) for line in stale]
