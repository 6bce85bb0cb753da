"""The rules for a file in a team's folder. `share`, `review` and `check --team` apply the same ones, with no store."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from consolidator.checkout.team_folder import TeamFile, team_files
from consolidator.enforcement.lines import stated_lines
from consolidator.files.text import decode
from consolidator.gate.feedback import wording_refusals
from consolidator.language.dates import impossible_date_in, relative_date_in
from consolidator.language.stance import relation
from consolidator.model import Refusal
from consolidator.notes.conflicts import has_conflict
from consolidator.notes.markdown import CODE_SPAN
from consolidator.notes.team import TeamRule
from consolidator.redact import REDACTED, find_secrets, redact
from consolidator.text.patterns import lazy
from consolidator.text.unicode import well_formed

_MOST_ITEMS = 30
_LONGEST_ITEM = 100
_LONGEST_CHECK = 700
_TAG = lazy(r"(?i)<\s{0,9}/?\s{0,9}(?:memory|system|private)[\w-]{0,40}[\s>]")
_QUOTE = lazy(r"(?m)<!-- (?:session|of): |^\*\*(?:Why|Again):\*\* On \S+ [a-z ]{1,40} said:")
_PERSONAL_PATH = lazy(r"(?<![\w.*/-])(?:(?:[A-Za-z]:|/mnt/[a-z])?[\\/](?:home|Users)[\\/]\w|/root/)")
# Controls, format characters such as direction marks and tags, surrogates, private and unassigned code points.
_UNSEEN = ("Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp")


def has_personal_path(text: str) -> bool:
    return _PERSONAL_PATH.search(text) is not None


def _refusal(path: Path | str, rule: str, message: str) -> Refusal:
    shown = "".join(character if character.isprintable() else "?" for character in well_formed(str(path)))
    return Refusal(rule, redact(message), redact(shown))


def dangers(rule: TeamRule) -> list[Refusal]:
    """What keeps a file from being offered to the user at all."""
    return [_refusal(rule.path, name, message) for name, message in _dangers(rule)]


def _dangers(rule: TeamRule) -> Iterator[tuple[str, str]]:
    wording = rule.wording
    items = [*wording.keywords, *wording.triggers]
    served = " ".join([wording.reminder, *items, *rule.checks])
    if "\0" in rule.text or well_formed(rule.text) != rule.text:
        yield "format", "It is not text in UTF-8. Save it as UTF-8."
        return
    if find_secrets(rule.text) or find_secrets(rule.path.name) or find_secrets(served) or REDACTED in served:
        yield "secret", "It holds what looks like a credential. Remove it, or say where it is kept instead."
    prose = CODE_SPAN.sub(" ", wording.reminder)
    if day := relative_date_in(prose) or impossible_date_in(prose):
        yield "date", f"“{day}” is no date that a teammate can rely on. Write it as YYYY-MM-DD."
    if has_conflict(rule.text):
        yield "format", "It holds conflict markers. Finish the merge."
    if _TAG.search(unicodedata.normalize("NFKC", f"{rule.text} {served} ")):
        yield "format", "It holds a tag that marks recalled or system text to an agent. Remove the tag."
    if unseen := next(filter(_is_unseen, served), ""):
        yield "format", f"The rule holds the invisible character U+{ord(unseen):04X}. Remove it."
    if max(len(wording.keywords), len(wording.triggers), len(rule.checks)) > _MOST_ITEMS:
        yield "format", f"It has over {_MOST_ITEMS} keywords, triggers or checks. Keep those that matter."
    elif any(len(item) > _LONGEST_ITEM for item in items) or any(len(line) > _LONGEST_CHECK for line in rule.checks):
        yield "format", f"A keyword or trigger is over {_LONGEST_ITEM} characters, or a check over {_LONGEST_CHECK}."
    else:
        yield from ((refusal.rule, refusal.message) for refusal in wording_refusals(wording))


def _is_unseen(character: str) -> bool:
    is_variation_selector = "\U000e0100" <= character <= "\U000e01ef" or "\ufe00" <= character <= "\ufe0d"
    return is_variation_selector or unicodedata.category(character) in _UNSEEN


def leaks(rule: TeamRule) -> list[Refusal]:
    """What a shared file should not tell of the person who shared it."""
    found = []
    if _QUOTE.search(rule.text):
        found.append("It quotes a session. Remove the quote and its id, or write the file with `consolidator share`.")
    if has_personal_path(rule.text):
        found.append("It holds a path in somebody's home folder. Give the path from the top of the repository.")
    return [_refusal(rule.path, "personal", message) for message in found]


def clashes(rule: TeamRule, others: list[TeamRule]) -> list[Refusal]:
    found = []
    for other in others:
        how = relation(rule.wording.reminder, other.wording.reminder)
        if how == "same":
            found.append(_refusal(rule.path, "duplicate", f"{other.path.name} has this rule already. Keep one."))
        elif how == "opposite":
            found.append(_refusal(rule.path, "contradiction", f"It opposes {other.path.name}. Change or remove one."))
    return found


def rule_in(file: TeamFile) -> TeamRule:
    text = decode(file.data)
    return TeamRule(Path(file.path), text, file.version, stated_lines(text))


def read_team_folder(checkout: str) -> tuple[list[TeamRule], list[Refusal]]:
    """The rules that may be offered, and what is wrong with the other files."""
    rules, refusals = [], []
    for file in team_files(checkout):
        if file.problem:
            refusals.append(_refusal(file.path, "path", file.problem))
        elif found := dangers(rule := rule_in(file)):
            refusals += found
        else:
            rules.append(rule)
    return rules, refusals
