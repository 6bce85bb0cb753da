"""Finds the words that name a secret, in any language. It compiles no pattern, as some of them are very common."""

from consolidator.redact.spans import positions

PASSWORD = "password"
"""Chosen by a person, so any word may be one."""
SECRET = "secret"
"""Issued by a program."""
MAYBE_PASSWORD = "maybe a password"
"""A word with other meanings, such as `pass`. It counts only if its value looks the part."""
MAYBE_SECRET = "maybe a secret"

ACCOUNT_WORDS = ("login", "log in", "account")
"""A user's name and a password may follow these."""

_KEY_KINDS = (
    "api", "access", "secret", "private", "account", "signing", "encryption", "license", "licence", "master", "client",
    "app", "auth", "subscription", "shared",
)  # fmt: skip
_PLAIN_KEY_KINDS = (
    "public", "pub", "cache", "primary", "foreign", "idempotency", "partition", "sort", "object", "host", "gpg", "s3",
    "row", "dedupe", "query", "issue",
)  # fmt: skip

# What is searched for, then each word that begins with it. The longer of two such words comes first.
_WORDS = {
    "pass": {"password": PASSWORD, "passwd": PASSWORD, "passphrase": PASSWORD, "pass phrase": PASSWORD,
             "passcode": PASSWORD, "passwort": PASSWORD, "pass": MAYBE_PASSWORD},
    **{word: {word: PASSWORD} for word in ("kennwort", "mot de passe")},
    "pw": {"pwd": MAYBE_PASSWORD, "pw": MAYBE_PASSWORD},
    "psk": {"psk": MAYBE_PASSWORD},
    "pin": {"pin code": MAYBE_PASSWORD, "pin": MAYBE_PASSWORD},
    "secret": {"secretstring": SECRET, "secret-string": SECRET, "secretvalue": SECRET, "secret": SECRET},
    "token": {"token": SECRET},
    "cred": {"credentials": SECRET, "credential": SECRET, "creds": MAYBE_PASSWORD},
    **{word: {word: MAYBE_SECRET} for word in ACCOUNT_WORDS},
    "auth": {"auth": MAYBE_SECRET},
    "key": {"key": MAYBE_SECRET},
    " pat": {" pat": MAYBE_SECRET},
}  # fmt: skip
_OTHER_SCRIPTS = {
    "パス": {"パスワード": PASSWORD, "パスフレーズ": PASSWORD, "パスコード": PASSWORD, "パス": MAYBE_PASSWORD},
    "キー": {"キー": MAYBE_SECRET},
    **{word: {word: PASSWORD} for word in ("暗証番号", "合言葉", "ぱすわーど", "ﾊﾟｽﾜｰﾄﾞ", "ＰＷ", "密码", "密碼")},
    **{word: {word: SECRET} for word in ("シークレット", "トークン", "認証情報", "秘密鍵")},
    "鍵": {"鍵": MAYBE_SECRET},
}
_IN_ALL_SCRIPTS = _WORDS | _OTHER_SCRIPTS
_JAPANESE_KEY_KINDS = ("api", "api ", "シークレット", "アクセス", "ライセンス", "認証", "秘密")
_NEARBY = 150


class Name:
    """One word that names a secret."""

    __slots__ = ("end", "kind", "start", "word")

    def __init__(self, start: int, word: str, kind: str) -> None:
        self.start = start
        self.end = start + len(word)
        self.word = word
        self.kind = kind

    @property
    def is_certain(self) -> bool:
        return self.kind in (PASSWORD, SECRET)


def find(text: str, lowered: str) -> list[Name]:
    """In the order in which they stand."""
    names = []
    for stem, words in (_WORDS if lowered.isascii() else _IN_ALL_SCRIPTS).items():
        if stem not in lowered:
            continue
        for start in positions(lowered, stem):
            word = _word_at(lowered, start, words)
            if word and (kind := _kind(text, lowered, start, word, words[word])):
                name = Name(start, word, kind)
                if name.is_certain or has_odd_word_near(text, name):
                    names.append(name)
    return sorted(names, key=lambda name: name.start) if len(names) > 1 else names


def _word_at(lowered: str, start: int, words: dict[str, str]) -> str:
    """The first of `words` that stands there, unless it only begins a longer word, as `pat` does in `path`."""
    for word in words:
        if lowered.startswith(word, start):
            end = start + len(word)
            return "" if word.isascii() and _is_letter(lowered[end : end + 1]) else word
    return ""


def _kind(text: str, lowered: str, start: int, word: str, kind: str) -> str:
    """What the word names where it stands, or nothing if it is only a part of another word."""
    before, after = lowered[max(0, start - 20) : start], lowered[start + len(word) : start + len(word) + 1]
    if not word.isascii():
        if word == "キー" and before.endswith(_JAPANESE_KEY_KINDS):
            return SECRET
        return "" if word in ("キー", "パス") and "ァ" <= after <= "ー" else kind
    is_test_result = word == "pass" and (before.endswith("--- ") or "test" in lowered[start + 5 : start + 11])
    if is_test_result and text.startswith("PASS", start) and not before.endswith("_"):
        return ""
    if kind in (PASSWORD, SECRET):
        return kind
    is_joined = before.endswith(("_", ".", "-"))
    if word == "key":
        owner = before[:-1] if is_joined or before.endswith(" ") else before
        if owner.endswith(_KEY_KINDS) or text.endswith("_KEY", 0, start + 3):
            return SECRET
        if owner.endswith(_PLAIN_KEY_KINDS):
            return ""
    elif (is_joined and word in ("pass", "pwd", "auth")) or before.endswith(("store", "key", "require", "master")):
        return {"pass": PASSWORD, "pwd": PASSWORD, "auth": SECRET}.get(word, "")
    begins_a_word = word[0] == " " or not _is_letter(before[-1:])
    return kind if begins_a_word or (text[start].isupper() and text[start - 1].islower()) else ""


def _is_letter(character: str) -> bool:
    return "a" <= character <= "z"


_SEPARATORS = bytes.maketrans(b"\"'`=:,;()[]{}<>|/?", b" " * 18)


def has_odd_word_near(text: str, name: Name) -> bool:
    """A quick test: if false, no word near the name looks like a password or a key."""
    near = text[max(0, name.start - _NEARBY // 2) : name.end + _NEARBY].encode("ascii", "replace")
    shortest = {SECRET: 8, MAYBE_SECRET: 12}.get(name.kind, 6) if name.word not in ACCOUNT_WORDS else 7
    for word in near.translate(_SEPARATORS).split():
        if name.word.startswith("pin") and len(word) >= 4 and word[:4].isdigit():
            return True
        if len(word) >= (16 if name.word != "pw" else 4) and word.isalpha():
            return True
        if (
            len(word) >= shortest
            and word.translate(None, b"0123456789!@#$%^&*") != word
            and word.lower() != word.upper()
        ):
            return True
    return False
