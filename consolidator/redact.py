"""Finds credentials by their shape and by the name they are given.

Hooks run this, so it imports little and compiles a pattern only when the text holds one of its keywords.
Boundaries are spelled out in ASCII, because `\\b` sees no boundary between a key and Japanese text.
"""

import re
from functools import cache, lru_cache

REDACTED = "[REDACTED]"

_START = r"(?<![A-Za-z0-9])"
_TOKEN = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"

# Prefix, then what follows it. Prefixes are case-sensitive.
_SHAPES = (
    (
        ("sk-",),
        rf"(?:(?:ant|proj|svcacct|admin|or)-{_TOKEN}{{16,}}|(?={_TOKEN}{{0,60}}?(?:[A-Z]|{_ALNUM}{{20}})){_TOKEN}{{20,}})",
    ),
    (("sk_live_", "sk_test_", "rk_live_", "rk_test_"), rf"{_ALNUM}{{12,}}"),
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

_SHAPE_OF = {prefix: rest for prefixes, rest in _SHAPES for prefix in prefixes}

_BARE = r"""[^\s"'`\\\x80-\U0010ffff]"""
_VALUE = (
    rf"""(?:\\?"(?P<double>(?:[^"\\\n]|\\[^"\n]){{1,4000}}+)|'(?P<single>[^'\n]{{1,4000}}+)|`?(?P<bare>{_BARE}++))"""
)

# Lower-case keywords, then a pattern whose group `secret` is the credential.
_CONTEXTS = (
    (("://",), r"://(?:[^\s:/@]{0,200}+:(?![$<{\[*]|\d{1,5}[/?\"'])|(?=[\w-]{24,500}+@))"
                r"(?P<secret>[^\s@\"]{1,300}+(?:@[^\s@/\"]{1,100}+){0,3})@(?=[\w\[])"),
    (("identified by",), r"(?i:identified by) [\"'](?!\[R[EDACT]*[\]…])(?P<secret>[^\n\"']{3,})"),
    (("redis-cli", "gh secret"), r"(?:redis-cli[^\n|;&]{0,200}? -a|gh secret set[^\n|;&]{0,200}? (?:-b|--body))"
                                 r"[ =][\"']?(?![$<{\[])(?P<secret>[^\s\"']{3,})"),
    (("bearer ",), r"(?i:bearer) ++(?=[A-Za-z._~+/-]{0,200}\d|[\w.~+/-]{20})(?P<secret>[\w.~+/=-]{8,})"),
    (("authorization",), r"(?i:authorization[\"']?: *+[\"']?(?:basic|token|bearer|bot) ++)(?P<secret>[\w.~+/=-]{6,})"),
    (("cookie:",), r"(?i:cookie): *+(?P<secret>[\w.-]{1,80}=[^\n\"']{8,})"),
    (("hooks.slack.com",), r"hooks\.slack\.com/\w+/(?P<secret>[\w/]{16,})"),
    (("api/webhooks/",), r"api/webhooks/\d+/(?P<secret>[\w-]{20,})"),
    ((":aa",), r"(?<!\d)\d{8,10}:(?P<secret>AA[\w-]{30,})"),
    (("sig=", "signature="), r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{16,})"),
    (("curl ",), r" (?:-u|--user)[ =]?[\"']?[\w.@-]{1,100}:(?![$<{\[])(?P<secret>[^\s\"']{3,})"),
    ((" -p",), r"(?:(?:mysql|mariadb)[^\n|;&]{0,200}? -p|(?:sshpass|docker login[^\n|;&]{0,100}?) -p ?)"
                r"[\"']?(?![$<{\[])(?P<secret>[^\s\"']{3,})"),
    (("パスワード", "トークン", "キー", "密码", "密碼"),
     rf"(?:パスワード|トークン|(?:API|シークレット|アクセス) ?キー|密[码碼]) ?[はがを:：=是][ 　、]{{0,2}}"
     rf"[「\"'`]?(?!\[)"
     rf"(?=[A-Za-z_.-]{{0,80}}[0-9!@#%^&*]|{_BARE}{{12}})(?P<secret>{_BARE}{{6,}})"),
)  # fmt: skip

_CONTEXT_OF = {keyword: pattern for keywords, pattern in _CONTEXTS for keyword in keywords}

# Names that are given a credential. Each pattern opens with its keyword, which makes searching for it fast.
_KEY_KINDS = "api access secret private account signing encryption license master client app auth"
_NAMES = {
    "pass": r"pass(?:word|wd|phrase|(?<=[_.-]pass))",
    "pwd": r"pwd(?<=[_.-]pwd)",
    "secret": "secret",
    "token": "token",
    "credential": "credentials?",
    "auth": r"auth(?<=[_.-]auth)",
    "key": r"key(?:(?<=[_. -]key)|" + "|".join(f"(?<={kind}key)" for kind in _KEY_KINDS.split()) + ")",
}
# These keywords are common in code and test output, and compiling a pattern costs a hook a tenth of its time.
_SPELLINGS = {
    "pass": ("passw", "passp", "_pass", ".pass", "-pass"),
    "auth": ("_auth", ".auth", "-auth"),
    "key": ("_key", *(f"{kind}{gap}key" for kind in _KEY_KINDS.split() for gap in ("", " ", "-", "."))),
}
_ABOUT_A_SECRET = (
    "file|path|dir|url|uri|name|id|ttl|len|count|limit|size|header|type|expir|prefix|field|env|min|max|mode|user"
)
_ASSIGNED = (
    rf"(?P<suffix>(?:[_-](?!{_ABOUT_A_SECRET})[a-z0-9]{{1,20}}+){{0,2}})"
    r"""(?:\\?["'`])?\]?\**(?:: ?(?:str|string|&str|secretstr)(?= ?=))?"""
    r"(?P<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))\**[ \t]{0,20}|(?: (?:for|of|on) [\w. -]{1,30}?)? is:? "
    rf"""|, ?(?=["'])|>(?=[^\s<>]{{1,4000}}+</)|\n[+-]? *value: | )(?={_VALUE})"""
)
_PLAIN_SUFFIXES = ("", "_base", "_value", "-data", "_prod", "_dev", "_test", "_live", "_staging", "_production")
_SECRET_KEY = rf"(?:(?i:(?:{_KEY_KINDS.replace(' ', '|')})[_. -]?key)|_KEY)$"
_LONG_WORD = b"w" * 15
_WORD_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.="
_OTHER_BYTES = bytes(range(256)).translate(None, _WORD_BYTES)
_WORD_MAP = bytes.maketrans(_WORD_BYTES + _OTHER_BYTES, b"w" * len(_WORD_BYTES) + b" " * len(_OTHER_BYTES))
_NOT_A_VALUE = (
    r"(?i)[$<{\[(%*&-]\B|[$<{]|\[REDACTED|\[R[EDACT]*…|%[sdv]"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|boolean|bytes"
    r"|any|required|optional|await|new|self|this|write|read|inherit|include|omit|same-origin|x++|\.++|\*++)\W*$"
)
_CODE = r"[A-Za-z_]\w*+(?:(?:\??\.[A-Za-z_]\w*)+[,;)]*$|(?:\.\w+)*[(\[<])"

_KEY_BLOCK = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]++|-(?!----))*+(?:-----END [A-Z ]{0,50}-----)?"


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


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def find_secrets(text: str) -> list[tuple[int, int]]:
    """Where each credential starts and ends. The spans may overlap, and are in no order."""
    if len(text) < 8:
        return []
    text = text.replace("\xa0", " ")  # text copied from a web page
    spans = _shaped(text)
    if "PRIVATE KEY" in text:
        spans += [match.span() for match in _compiled(_KEY_BLOCK).finditer(text)]
    # Lowering only ASCII keeps every position in place.
    lowered = (
        text.lower() if text.isascii() else text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    )
    for pattern in {_CONTEXT_OF[keyword] for keyword in _CONTEXT_OF if keyword in lowered}:
        spans += [match.span("secret") for match in _compiled(pattern).finditer(text)]
    for keyword in _NAMES:
        if keyword in lowered and any(spelling in lowered for spelling in _SPELLINGS.get(keyword, (keyword,))):
            spans += _named_values(text, lowered, keyword)
    return spans


def _shaped(text: str) -> list[tuple[int, int]]:
    """Every shape is a long word, and most text has few, so only those are searched for prefixes."""
    data = text.encode(errors="replace")
    mapped, long_words = data.translate(_WORD_MAP) + b" ", []
    start = mapped.find(_LONG_WORD)
    while start >= 0:
        end = mapped.find(b" ", start)
        long_words.append(data[start:end])
        start = mapped.find(_LONG_WORD, end)
    if not long_words:
        return []
    spans, words = [], b" ".join(long_words).decode()
    for prefix in _SHAPE_OF:
        if prefix in words:
            pattern = rf"(?:{_START}|(?<=\\[nt])){re.escape(prefix)}{_SHAPE_OF[prefix]}"
            spans += [match.span() for match in _compiled(pattern).finditer(text)]
    return spans


def _named_values(text: str, lowered: str, keyword: str) -> list[tuple[int, int]]:
    spans, position, pattern = [], 0, _compiled(_NAMES[keyword] + _ASSIGNED)
    while match := pattern.search(lowered, position):
        group = match.lastgroup or "bare"
        position = match.end()
        if _is_credential(text, match, group, keyword):
            spans.append(match.span(group))
            position = match.end(group)
        else:
            # A harmless value may hold the next assignment, as in a query string.
            position = max(position, match.end(group) - 200)
    return spans


def _is_credential(text: str, match: re.Match[str], group: str, keyword: str) -> bool:
    """Whether the value after a name such as `password` is a secret, and not code, prose or a placeholder."""
    value, sign, start = text[match.start(group) : match.end(group)], match["sign"], match.start()
    is_password, name = keyword in ("pass", "pwd"), text[max(0, start - 30) : start + len(keyword)]
    if (
        len(value) < 4
        or (sign == " " and value.isalpha() and "--" not in name and group == "bare")
        or _compiled(_NOT_A_VALUE).match(value)
    ):
        return False
    if keyword == "key" and not _compiled(_SECRET_KEY).search(name):
        return False
    random_looking = len(value) >= 8 and re.search(r"\d", value) and re.search("[A-Za-z]", value) and " " not in value
    is_variable = name[-len(keyword) :].isupper()
    if match["suffix"] not in _PLAIN_SUFFIXES and not (is_variable or random_looking):
        return False
    if sign == " ":
        if match.start("sign") > match.end("suffix"):  # the name was quoted, so what follows is prose
            return False
        is_option = re.search(r"(?:^|\s)--[\w-]*$", name) and (is_password or random_looking) and value[0] != "-"
        is_setting = random_looking and (is_password or name.endswith("_" + keyword))
        return bool(is_option or is_setting or (is_password and is_variable and group != "bare"))
    if sign.startswith(","):  # a variable's name and its default, or just a list of names
        return is_variable and re.search(r"\([\"']\w+$", name) is not None and bool(random_looking or is_password)
    if " is" in sign:
        return bool(random_looking or (is_password and (group != "bare" or re.search(r"\d", value))))
    if group != "bare":
        return is_password or " " not in value
    if is_variable and sign == "=":
        return is_password or not value.startswith(("/", "./", "~/", "os.", "process.env"))
    if sign == ">":
        return True
    if _compiled(_CODE).match(value):
        return False
    if is_password:
        # `password: must be longer` is prose; `password: letmein` at a line's end is not.
        return sign == "=" or not value.rstrip(".,;").isalpha() or not text.startswith(" ", match.end(group))
    return bool(random_looking) or (sign == "=" and len(value) >= 12)


@lru_cache(maxsize=1024)
def names_a_secret(name: str) -> bool:
    """Whether a field of this name holds a credential, as `{"password": ...}` does."""
    return bool(find_secrets(f'{name}: "0a1b2c3d4e"')) or name.lower() in ("authorization", "cookie")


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
