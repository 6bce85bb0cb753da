"""Refuses a value whose removal would damage ordinary text, or the store's own structure."""

import re

from consolidator.clients import all_clients
from consolidator.errors import UserError
from consolidator.language.lexicon import technologies
from consolidator.language.nouns import is_common
from consolidator.privacy.known_value import WORD, KnownValue
from consolidator.store.store import Store
from consolidator.text.prose import fold, weight
from consolidator.text.unicode import well_formed

SHORTEST = 6
LONGEST = 4000
_SHORTEST_PASSPHRASE = 5  # if it has only common words
_FEWEST_DIFFERENT_CHARACTERS = 3
_SEQUENCES = "01234567890 abcdefghijklmnopqrstuvwxyz qwertyuiop"
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d(-\d\d)?|\d\d:\d\d:\d\d")
# The words that notes and the ledger are built of, and those that people type in place of the secret itself.
_OUR_WORDS = """
    accepted active adopted because checksum command commands consolidate consolidator context decision decisions
    deleted description drafted entities erased events extractor feedback forgotten headless interrupt keywords
    localhost memory metadata overview password passphrase placement project projects prompt proposed queued readme
    redacted rejected rejection reminder retired secret session sessions subagent topics triggers undone unfinished
    waiting covered jsonl administrator credentials database default development example production staging username
""".split()  # noqa: SIM905


def require_distinctive(value: str) -> None:
    """No message repeats the value."""
    if not value:
        raise UserError("No value was given. Type it when asked, or pipe it to `consolidator forget --text`.")
    if well_formed(value) != value or "\0" in value:
        raise UserError("The value is not UTF-8 text. Nothing was changed.")
    if len(value) > LONGEST:
        raise UserError(f"The value has over {LONGEST:,} characters. Give it in parts, or use `forget --session`.")
    words = WORD.findall(fold(value))
    if weight("".join(words)) < SHORTEST:
        raise _refusal(f"is too short: it needs at least {SHORTEST} letters or digits")
    letters = "".join(words)
    if len(set(letters)) < _FEWEST_DIFFERENT_CHARACTERS or letters in _SEQUENCES:
        raise _refusal("is too common: it is a plain run of characters")
    names = {*technologies().spellings, *_OUR_WORDS, *(client.name for client in all_clients())}
    is_plain = len(words) < _SHORTEST_PASSPHRASE and all(is_common(word) or word in names for word in words)
    if is_plain or fold(value) in names or _DATE_OR_TIME.fullmatch(value):
        raise _refusal("is too common: it is an ordinary word, name or date")


def require_removable(store: Store, value: str, known: KnownValue) -> None:
    if value.isalpha() and store.ledger.frequencies().is_frequent(value, except_in="") and len(value) < 2 * SHORTEST:
        raise _refusal("is too common: it is a word of many of your prompts")
    if any(map(known.is_in, store.sessions.ids(""))):
        raise UserError(
            "The value is part of a session's id. Remove that session with `consolidator forget --session`."
        )
    folders = [str(store.home.root), *(str(folder.path) for folder in store.folders.adopted)]
    for project in store.records.projects():
        folders += [project.slug, *project.folders]
    if any(map(known.is_in, folders)):
        raise _refusal("is too common: it, or a part of it, is in the path of a project or a memory folder")


def _refusal(why: str) -> UserError:
    return UserError(
        f"The value {why}, so removing it would damage other text. Nothing was changed. "
        "To remove the session that holds it, use `consolidator forget --session ID`."
    )
