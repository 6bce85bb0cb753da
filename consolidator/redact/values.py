"""Reads the value that stands at a place, and judges whether it looks like a secret."""

from consolidator.redact.names import MAYBE_PASSWORD, MAYBE_SECRET, PASSWORD, Name
from consolidator.redact.spans import BARE, Span, compiled

# Not the apostrophe of `it's`, nor the quote that opens a string in `f"..."` or `get("...")`.
_QUOTE_IN_A_WORD = r"""(?<![(\[{=:,+])(?<![\s(=:,][A-Za-z])["'`](?=[A-Za-z0-9]{3})"""
_VALUE = (
    r"""\\?"(?P<double>(?:[^"\\\n]|\\[^"\n]){1,4000}+)|'(?P<single>[^'\n]{1,4000}+)"""
    rf"|`?(?P<bare>{BARE}++(?:(?:\\{{1,2}}(?![nrtu])(?=[\w$!#&@*])|{_QUOTE_IN_A_WORD}){BARE}++)*+)"
)
_CLOSING_QUOTES = {"“": "”", "‘": "’", "「": "」", "『": "』"}
_PLACEHOLDER = (
    r"(?i)[$<{\[(%*&-]\B|[$<{]|\[REDACTED|\[R[EDACT]*…|%[sdv]"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|boolean|bytes"
    r"|any|required|optional|await|new|self|this|write|read|inherit|include|omit|same-origin|x++|\.++|\*++)\W*$"
)
_CODE = r"[A-Za-z_]\w*+(?:(?:\??\.[A-Za-z_]\w*)+[,;)]*$|(?:\.\w+)*[(\[<])"
_SOMETHING_ELSE = (
    # A path, a file, a URL or an address
    r"(?i)[~.]{0,2}/|[a-z]:[\\/]|\w{1,20}://|[\w.@+/-]*\.[a-z]{1,5}(?:[:-]\d+){0,2}$|[a-z_.-]{1,40}/[a-z_.-]{2}[\w./-]*$"
    # A version, a date, a number with its unit, an issue
    r"|[v^~>=]{0,2}\d+(?:[.:-]\d+)+(?:[t+-][\w.:]+)?$|\d[\d.,]*+\+?-?(?:[a-z]{1,2}|(?:char|bit|byte|digit|min|hour|day|sec)[a-z-]*)$"
    r"|(?:[\w/-]*#|(?-i:[A-Z]{2,10}-))\d{1,6}$"
    # An algorithm, a format or a product
    r"|(?:[a-z]{1,20}[_-])?(?:sha|md|aes|rsa|[her]s|ed|x|p|secp|argon|pbkdf|base|utf|oauth|u?int|float|bip|ipv|http|wpa|fido"
    r"|uuidv?|ec|auth|pkcs|chacha|blake|latin|iso|rfc)-?\d{1,5}(?:[a-z]{1,2}\d?)?(?:[_-][a-z\d-]+)?"
    r"(?-i:[A-Z][a-z]{2,20}){0,3}$|1password"
)
_RUN = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_UNPRONOUNCEABLE = r"[^aeiouy]{6}|q[^ul]|[jvx][bcdfgjkmnqvwxz]|[bcdfghkmpw][qxz]|^[^aeiouy]{4,}$"
_SYMBOLS = frozenset("!@#$%^&*+?~")
_LONGEST_JUDGED = 300
LONGEST_DOUBTFUL = 2000


class Value:
    """A word, or what stands between quotes."""

    __slots__ = ("end", "is_quoted", "start", "text")

    def __init__(self, text: str, start: int, is_quoted: bool) -> None:
        self.text = text
        self.start = start
        self.end = start + len(text)
        self.is_quoted = is_quoted

    @property
    def span(self) -> Span:
        return self.start, self.end

    def in_a_sentence(self) -> "Value":
        """Without the punctuation and the emphasis around it."""
        if self.is_quoted:
            return self
        text = self.text.removeprefix("**")
        start = self.end - len(text)
        return Value(text.rstrip(".,;:)]}?").removesuffix("**"), start, False)


def value_at(text: str, position: int, longest: int = LONGEST_DOUBTFUL) -> Value | None:
    if closing := _CLOSING_QUOTES.get(text[position : position + 1]):
        quoted, is_closed, _ = text[position + 1 : position + 200].partition(closing)
        return Value(quoted, position + 1, True) if quoted and is_closed and "\n" not in quoted else None
    match = compiled(_VALUE).match(text, position, position + longest)
    if match is None:
        return None
    group = match.lastgroup or "bare"
    if group != "bare":
        return Value(match[group], match.start(group), True)
    word, _, target = match[group].partition("](")
    # In an index or a page, the link after a title has to stay whole.
    is_link_text = ".md" in target and len(target) < _LONGEST_JUDGED
    return Value(word if is_link_text else match[group], match.start(group), False)


def is_placeholder(value: str) -> bool:
    """A variable, a type, a mask or what was redacted before. A password too may begin with `$`."""
    if value[:1] in "$*&%" and value[1:2].isalnum() and _is_mixed(value[1:]) and not _is_made_of_words(value):
        return False
    return compiled(_PLACEHOLDER).match(value) is not None


def _is_mixed(value: str) -> bool:
    is_one_word = not any(character in value for character in "_/\\{(:.[")
    return is_one_word and any(map(str.isdigit, value)) and value not in (value.lower(), value.upper())


def is_code(value: str) -> bool:
    return compiled(_CODE).match(value[:_LONGEST_JUDGED]) is not None


def is_unpronounceable(word: str) -> bool:
    return word.isalpha() and compiled(_UNPRONOUNCEABLE).search(word.lower()) is not None


def _is_made_of_words(value: str) -> bool:
    runs = compiled(_RUN).findall(value)
    if len(runs) > 1 and len(value) >= 3.3 * len(runs) and not any(map(str.isdigit, value)):
        return True  # an identifier, whose abbreviations need not be pronounceable
    words = [run for run in runs if len(run) > 2 and run.isalpha() and run.strip("abcdefABCDEF")]
    spoken = [word for word in words if not is_unpronounceable(word) and set(word.lower()) & set("aeiouy")]
    return sum(map(len, spoken)) >= 0.7 * sum(map(len, runs))


def _is_something_else(value: str) -> bool:
    return " " in value or not value.isascii() or is_placeholder(value) or bool(compiled(_SOMETHING_ELSE).match(value))


def looks_generated(value: str, shortest: int = 16) -> bool:
    """Whether it is a long run of random characters, as a key is."""
    value = value[:_LONGEST_JUDGED]
    if len(value) < shortest or value.lower() == value.upper() or not compiled(r"[\w+/.~:|-]+=*$").match(value):
        return False
    pieces = compiled("[A-Za-z0-9]+").findall(value)
    if not pieces or (max(map(len, pieces)) < 8 and sum(len(piece) in (4, 5) for piece in pieces) < 4):
        return False
    is_base64 = len(value) >= 32 and "." not in value and value not in (value.lower(), value.upper())
    return not _is_made_of_words(value) and (is_base64 or not _is_something_else(value))


def looks_like_a_password(value: str) -> bool:
    """Whether it mixes letters with digits or symbols, or is no word of any language."""
    value = value[:_LONGEST_JUDGED]
    if len(value) < 6 or value.lower() == value.upper():
        return False
    if value.isalpha():
        return len(value) >= 10 and value.isascii() and not _is_made_of_words(value)
    has_digit = any(map(str.isdigit, value))
    if not has_digit and _SYMBOLS.isdisjoint(value.rstrip("!?*")):
        return looks_generated(value)
    is_constant = "_" in value and value.isupper() and value.isidentifier()
    is_call = is_code(value) and (_is_made_of_words(value) or bool(compiled(r"[(\])]$|\.[A-Za-z_]+$").search(value)))
    is_setting = compiled(r"-|@[a-z]|[&*!?]+[A-Za-z_.]+(?:\**$|[({\[])|[A-Za-z_]\w*=[^=]").match(value)
    return looks_generated(value) or not (is_constant or is_call or is_setting or _is_something_else(value))


def looks_the_part(name: Name, value: str) -> bool:
    """Whether the value looks like what the name stands for. A name with other meanings needs a clearer value."""
    if name.kind == MAYBE_SECRET:
        return looks_generated(value)
    if name.word.startswith("pin"):
        return value.isdecimal() and 4 <= len(value) <= 8
    if name.kind == PASSWORD:
        return looks_like_a_password(value) or (value.isdecimal() and len(value) >= 4)
    if name.kind == MAYBE_PASSWORD:
        # Words that are joined by punctuation are more likely a path or an option.
        is_phrase = any(character in value for character in "/_-.:") and _is_made_of_words(value)
        return looks_like_a_password(value) and not is_phrase
    return len(value) >= 8 and looks_like_a_password(value)


def is_unmistakable(name: Name, value: str) -> bool:
    """For a value that merely stands near the name."""
    if name.kind in (PASSWORD, MAYBE_PASSWORD) and not name.word.startswith("pin"):
        is_identifier = _SYMBOLS.isdisjoint(value) and not value[-1:].isdigit() and _is_made_of_words(value)
        is_commit = len(value) in (7, 8, 9, 40) and not value.strip("0123456789abcdef")
        is_joined = any(character in value for character in "/_-.:") and not looks_generated(value)
        is_odd = not (is_identifier or is_commit or (is_joined and _SYMBOLS.isdisjoint(value)))
        return len(value) >= 7 and is_odd and looks_like_a_password(value) and looks_the_part(name, value)
    return looks_generated(value, shortest=16 if name.is_certain else 20)
