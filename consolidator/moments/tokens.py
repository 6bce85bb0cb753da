"""What the index files an entry under, beside its keywords, so that a hook finds it by single tokens."""

from consolidator.moments.table import TOPIC

PATH_TOKEN = "/"
"""For every entry with a path among its triggers."""


def program_token(program: str) -> str:
    return f"${program}"


def moment_token(moment: str) -> str:
    return f"@{moment}"


def is_for_a_moment(token: str) -> bool:
    return token.startswith("@")


def is_for_triggers(token: str) -> bool:
    return token == PATH_TOKEN or token.startswith("$")


def follows_subject(moments: list[str]) -> bool:
    """Whether an entry with these moments is brought up by an edit that is about its keywords."""
    return any(moment == TOPIC or moment.startswith("edit.") for moment in moments)


def shared_words(phrases: list[list[str]]) -> list[str]:
    """The words that are in three keywords or more, and so name what the entry is about."""
    words = [word for phrase in phrases for word in set(phrase)]
    return sorted({word for word in words if words.count(word) >= 3})
