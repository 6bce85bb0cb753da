"""Finds credentials by their shape and by the name they are given.

Hooks run this, so it imports little and compiles a pattern only when the text holds one of its keywords.
Boundaries are spelled out in ASCII, because `\\b` sees no boundary between a key and Japanese text.
"""

import re
from collections.abc import Iterator

REDACTED = "[REDACTED]"

_START = r"(?<![A-Za-z0-9])"
_TOKEN = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"

# Prefix, then what follows it. Prefixes are case-sensitive.
_SHAPES = (
    (("sk-",), rf"(?:(?:ant|proj|svcacct|admin|or)-{_TOKEN}{{16,}}|(?=[A-Za-z_-]{{0,60}}[0-9A-Z]){_TOKEN}{{20,}})"),
    (("k_live_", "k_test_"), rf"{_ALNUM}{{12,}}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"[A-Za-z0-9_]{20,}"),
    (("glpat-", "glrt-", "gldt-", "glptt-"), r"[A-Za-z0-9_.-]{16,}"),
    (("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"), rf"(?=\d){_TOKEN}{{10,}}"),
    (("AKIA", "ASIA"), r"[A-Z0-9]{16,}"),
    (("AIza", "GOCSPX-", "ya29."), r"[A-Za-z0-9_.-]{24,}"),
    (("npm_", "hf_", "gsk_", "r8_", "xai-", "pplx-", "dapi", "sbp_", "figd_", "ntn_"), rf"{_ALNUM}{{30,}}"),
    (("whsec_", "lin_api_", "shpat_", "shpss_", "dop_v1_", "dckr_pat_", "sntrys_", "glsa_"), rf"{_TOKEN}{{24,}}"),
    (("pypi-Ag", "hvs.", "tskey-", "dp.st.", "dp.pt.", "PMAK-", "ATATT", "AGE-SECRET-KEY-"), r"[\w.=-]{24,}"),
    (("SG.",), rf"{_TOKEN}{{16,}}\.{_TOKEN}{{16,}}"),
    (("eyJ",), rf"{_TOKEN}{{8,4000}}+\.{_TOKEN}{{8,}}+\.{_TOKEN}*"),
)

_BARE = r"""[^\s"'`\\\x80-\U0010ffff]"""
_VALUE = rf"""(?:\\?"(?P<double>(?:[^"\\\n]|\\[^"\n]){{1,4000}}+)|'(?P<single>[^'\n]{{1,4000}}+)|`?(?P<bare>{_BARE}++))"""

# Lower-case keywords, then a pattern whose group `secret` is the credential.
_CONTEXTS = (
    (("://",), r"://[^\s:/@]{0,200}+:(?![$<{\[*])(?P<secret>[^\s/]{1,500})@(?=[\w\[])"),
    (("://",), r"://(?P<secret>[A-Za-z0-9_-]{24,500}+)@"),
    (("bearer ",), r"(?i:bearer) ++(?=[A-Za-z._~+/-]{0,200}\d|[\w.~+/-]{20})(?P<secret>[\w.~+/=-]{8,})"),
    (("authorization",), r"(?i:authorization[\"']?: *+[\"']?(?:basic|token|bearer|bot) ++)(?P<secret>[\w.~+/=-]{6,})"),
    (("cookie:",), r"(?i:cookie): *+(?P<secret>[\w.-]{1,80}=[^\n\"']{8,})"),
    (("hooks.slack.com",), r"hooks\.slack\.com/\w+/(?P<secret>[\w/]{16,})"),
    (("api/webhooks/",), r"api/webhooks/\d+/(?P<secret>[\w-]{20,})"),
    ((":aa",), r"(?<!\d)\d{8,10}:(?P<secret>AA[\w-]{30,})"),
    (("sig=", "signature="), r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{16,})"),
    (("curl ",), r" (?:-u|--user)[ =]?[\"']?[\w.@-]{1,100}:(?![$<{\[])(?P<secret>[^\s\"']{3,})"),
    (("mysql", "mariadb"), r"(?:mysql|mariadb)[^\n|;&]{0,200}? -p[\"']?(?![$<{\[])(?P<secret>[^\s\"']{3,})"),
    (("sshpass", "docker login"), r"(?:sshpass|login[^\n|;&]{0,100}?) -p ?[\"']?(?![$<{\[])(?P<secret>[^\s\"']{3,})"),
    (("パスワード", "トークン", "キー", "密码", "密碼"),
     rf"(?:パスワード|トークン|(?:API|シークレット|アクセス) ?キー|密[码碼]) ?[はが:：=是] ?[「\"'`]?(?!\[)"
     rf"(?=[A-Za-z_.-]{{0,80}}[0-9!@#%^&*]|{_BARE}{{12}})(?P<secret>{_BARE}{{6,}})"),
)  # fmt: skip

_NAME_WORDS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_NAME = (
    r"(?i)(?:(?P<password>pass(?:word|wd|phrase)|[_.-](?:pass|pwd))|secret|token|credentials?|[_.-]auth"
    r"|(?:api|access|secret|private|account|signing|encryption|license|master|client|app|auth)[_. -]?key|(?-i:_KEY))"
    r"(?:[_-](?:base|value|data|prod|dev|test|live|\d{1,3}))?"
)
_ASSIGNMENT = rf"""{_NAME}(?:\\?["'])?\]?(?P<sign>[ \t]{{0,20}}(?::=|=>|=(?!=)|:(?!:))[ \t]{{0,20}}| is:? | ){_VALUE}"""
_NOT_A_VALUE = (
    r"(?i)[$<{\[(%*&-]\B|[$<{]|\[REDACTED|%[sdv]|(?:true|false|null|none|nil|undefined|str|string|int|bool|boolean|bytes"
    r"|any|required|optional|await|new|self|this|write|read|inherit|include|omit|same-origin|x+|\.+|\*+)\W*$"
)
_CODE = r"[A-Za-z_]\w*(?:(?:\??\.[A-Za-z_]\w*)+[,;)]*$|(?:\.\w+)*[(\[<])"

_KEY_BLOCK = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?s:[^-]|-(?!----))*+-----END [A-Z ]{0,50}-----|(?s:[^-]|-(?!----))*+)"


def redact(text: str) -> str:
    """`text` with every credential replaced. Redacting twice changes nothing more."""
    spans = sorted(find_secrets(text))
    if not spans:
        return text
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    if len(text) < 8:
        return
    if "PRIVATE KEY" in text:
        yield from (match.span() for match in re.finditer(_KEY_BLOCK, text))
    for prefixes, rest in _SHAPES:
        for prefix in prefixes:
            if prefix in text:
                lead = "[rs]" if prefix.startswith("k_") else ""
                pattern = rf"(?:{_START}|(?<=\\[nt])){lead}{re.escape(prefix)}{rest}"
                yield from (match.span() for match in re.finditer(pattern, text, re.ASCII))
    lowered = text.lower()
    for keywords, pattern in _CONTEXTS:
        for keyword in keywords:
            if keyword in lowered:
                yield from (match.span("secret") for match in re.finditer(pattern, text, re.ASCII))
                break
    yield from _named_values(text, lowered)


def _named_values(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    for line_start, line_end in _lines_with_names(text, lowered):
        pattern, position = re.compile(_ASSIGNMENT, re.ASCII), line_start
        while match := pattern.search(text, position, line_end):
            group = match.lastgroup or "bare"
            if _is_credential(match, group):
                yield match.span(group)
                position = match.end()
            else:
                # A harmless value may hold the next assignment, as in a query string.
                position = max(match.start(group), match.end() - 200)


def _lines_with_names(text: str, lowered: str) -> list[tuple[int, int]]:
    if len(lowered) != len(text):
        return [(0, len(text))]
    lines = set()
    for word in _NAME_WORDS:
        at = lowered.find(word)
        while at >= 0:
            end = lowered.find("\n", at)
            end = len(text) if end < 0 else end
            lines.add((lowered.rfind("\n", 0, at) + 1, end))
            at = lowered.find(word, end)
    return sorted(lines)


def _is_credential(match: re.Match[str], group: str) -> bool:
    value, sign = match[group], match["sign"]
    if len(value) < 4 or re.match(_NOT_A_VALUE, value):
        return False
    random_looking = len(value) >= 8 and re.search(r"\d", value) and re.search("[A-Za-z]", value) and " " not in value
    if sign == " ":
        return re.search(r"(?:^|\s)--[\w-]*$", match.string[max(0, match.start() - 30) : match.start() + 1]) is not None and (
            bool(match["password"] or random_looking) and not value.startswith("-")
        )
    if sign.startswith(" is"):
        return bool(random_looking or (match["password"] and (group != "bare" or re.search(r"\d", value))))
    if group != "bare":
        return bool(match["password"]) or " " not in value
    if match[0].partition(sign)[0].isupper() and sign == "=":
        return not value.startswith(("/", "./", "~/", "os.", "process.env")) or bool(match["password"])
    if re.match(_CODE, value):
        return False
    if match["password"]:
        # `password: is too short` is prose; `password: letmein` at a line's end is not.
        rest = match.string[match.end() : match.end() + 2]
        return bool(sign == "=" or not value.rstrip(".,;").isalpha() or not rest.startswith(" "))
    return bool(random_looking) or (sign == "=" and len(value) >= 12)


def names_a_secret(name: str) -> bool:
    """Whether a field of this name holds a credential, as `{"password": ...}` does."""
    lowered = name.lower()
    return any(word in lowered for word in _NAME_WORDS) and re.search(_NAME + "$", name) is not None


def drop_blocks(text: str) -> str:
    """Removes what spans lines, and so must go before text is cut: private keys and `<private>` spans."""
    if "PRIVATE KEY" in text:
        text = re.sub(_KEY_BLOCK, REDACTED, text)
    if "<" not in text or not re.search("<(?i:private)>", text):
        return text
    kept, depth = [], 0
    for piece in re.split("(</?(?i:private)>)", text):
        if piece.lower() == "<private>":
            depth += 1
        elif piece.lower() == "</private>":
            depth = max(0, depth - 1)
        elif not depth:
            kept.append(piece)
    return "".join(kept)
