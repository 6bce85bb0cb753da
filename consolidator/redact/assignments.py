"""Values that code, settings and command lines assign to a name: `password = ...`, `"token": ...`, `--api-key ...`."""

import re

from consolidator.redact.names import ACCOUNT_WORDS, PASSWORD, Name
from consolidator.redact.spans import Span, compiled
from consolidator.redact.values import LONGEST_DOUBTFUL, Value, is_code, is_placeholder, looks_the_part, value_at

_ABOUT_A_SECRET = (
    "file|path|dir|url|uri|name|id|ttl|len|count|limit|size|header|type|expir|prefix|field|env|min|max|mode|user"
)
SIGN = (
    rf"(?P<suffix>\d{{0,2}}(?:[_-](?!{_ABOUT_A_SECRET})[a-z0-9]{{1,20}}+){{0,2}})"
    r"""(?:\\?["'`])?\]?\**(?:: ?(?:str|string|&str|secretstr)(?= ?=))?"""
    r"""(?P<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))\**[ \t]{0,20}|, ?(?=["'])|>(?=[^\s<>]{1,4000}+</)| )"""
)
_PLAIN_SUFFIXES = ("", "_base", "_value", "-data", "_prod", "_dev", "_test", "_live", "_staging", "_production")


def find(text: str, lowered: str, name: Name) -> tuple[list[Span], int]:
    """The secret, if there is one, and how far the text was read."""
    if not name.word.isascii() or name.word in ACCOUNT_WORDS or _is_a_word_in_prose(text, name):
        return [], name.end
    match = compiled(SIGN).match(lowered, name.end)
    # Only the start of a doubtful name's value is taken, so reading all of it could be repeated for each name in it.
    value = match and value_at(text, match.end(), len(text) if name.is_certain else LONGEST_DOUBTFUL)
    if match is None or value is None:
        return [], name.end
    if match["sign"] == ">" or (not value.is_quoted and not name.is_certain):
        value = Value(re.split("</|[;&,]", value.text)[0], value.start, value.is_quoted)
    judge = _is_credential if name.is_certain else _is_clearly_a_credential
    return [value.span] if judge(text, name, match, value) else [], value.end


def _is_a_word_in_prose(text: str, name: Name) -> bool:
    """Spares a hook the patterns for `the token expires`."""
    stands_alone = text[name.start - 1 : name.start] in ("", " ") and text[name.start : name.end].islower()
    return stands_alone and text.startswith(" ", name.end) and text[name.end + 1 : name.end + 2].isalpha()


def _is_clearly_a_credential(text: str, name: Name, match: re.Match[str], value: Value) -> bool:
    if match["suffix"] not in _PLAIN_SUFFIXES or match["sign"][0] == "," or match["sign"] == " ":
        return False
    return looks_the_part(name, value.in_a_sentence().text)


def _is_credential(text: str, name: Name, match: re.Match[str], value: Value) -> bool:
    """Whether the value after a name such as `password` is a secret, and not code, prose or a placeholder."""
    word, sign, is_password = value.text, match["sign"], name.kind == PASSWORD
    written = text[max(0, name.start - 30) : name.end]
    if len(word) < 4 or is_placeholder(word):
        return False
    is_random = len(word) >= 8 and any(map(str.isdigit, word)) and word.lower() != word.upper() and " " not in word
    is_variable = text[name.start : name.end].isupper()
    if match["suffix"] not in _PLAIN_SUFFIXES and not (is_variable or is_random):
        return False
    if sign == " ":
        if match.start("sign") > match.end("suffix"):  # the name was quoted, so what follows is prose
            return False
        option = r"(?:^|\s)(?:--[\w-]*|-\w*(?:storepass|keypass))$"
        is_option = re.search(option, written) and (is_password or is_random) and word[0] != "-"
        is_setting = is_random and written.endswith("_" + name.word)
        return bool(is_option or is_setting or (is_password and is_variable and value.is_quoted))
    if sign.startswith(","):  # a variable's name and its default, or just a list of names
        return is_variable and re.search(r"\([\"']\w+$", written) is not None and (is_random or is_password)
    if value.is_quoted:
        return is_password or " " not in word
    if is_variable and sign == "=":
        return is_password or not word.startswith(("/", "./", "~/", "os.", "process.env"))
    if sign == ">":
        return True
    if is_code(word):
        return False
    if is_password:
        # `password: must be longer` is prose; `password: letmein` at a line's end is not.
        if word[0] == "(" and word[1:].isalpha():
            return False
        goes_on = text.startswith(" ", value.end) and not text[value.end : value.end + 20].lstrip(" ").startswith(
            ("#", "(", "//")
        )
        return sign == "=" or not word.rstrip(".,;").isalpha() or not goes_on
    return is_random or (sign == "=" and len(word) >= 12)
