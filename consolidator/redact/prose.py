"""Values that a sentence gives to a name, in English or Japanese: "I changed the password to ..."."""

from collections.abc import Iterator

from consolidator.redact.names import ACCOUNT_WORDS, PASSWORD, Name
from consolidator.redact.spans import BARE, UNQUOTED, Span, compiled
from consolidator.redact.values import (
    Value,
    is_placeholder,
    is_unmistakable,
    is_unpronounceable,
    looks_the_part,
    value_at,
)

_ADVERBS = (
    "been|now|still|just|currently|actually|simply|literally|probably|this|(?:set|reset|changed|updated|rotated) to"
)
LINK = (
    rf"(?:(?P<says>['’]s| (?:is|was|are|(?:should|will|would|must) be|has been|becomes?|remains))"
    rf"(?: (?:{_ADVERBS})){{0,2}}(?: ?[:=,-])? "
    r"|(?P<changes> (?:(?:set|reset|changed|updated|rotated|back) )?(?:to|as)| from(?= \S{1,100} to )):? "
    r"|(?P<labels> ?(?::\**(?= )|[：＝→⇒]|[=-]>)| [=–—-](?= ))"
    r"|(?P<particle> ?(?:[はがを是]|って|なら)[、:：]?))[ \t　]{0,20}"
)
_QUALIFIER = r" (?:for|of|on|in|at|to|from|(?:that |which )?(?:i|we|you|they) \w{2,12}|used|here)\b| ?[(（]"
_LOOSE_LINK = r"""["'`*]{0,2}(?:[ \t　]{1,40}\(?|, |[^\x00-\x7f。「『“”]{0,16}+[: ]{0,2})"""
NAMED_AFTERWARDS = (
    rf"""(?<!{UNQUOTED})(?P<value>{UNQUOTED}{{6,200}}+)["'`”」]?"""
    r"(?: (?:is|was|as|for) (?:(?:the|my|our|your|its|his|her|their|an?) )(?:[\w-]{1,20} ){0,2}"
    r"| ?[がを](?:[^\x00-\x7f。、]{0,8}|api ?))$"
)
ACCOUNT = (
    r"(?: (?:with|as|using|is|are|(?:for|to) [\w.-]{1,40}(?: with| as| is| are)?))?[:：は]? ?`?"
    r"[\w.@+-]{2,60}`?(?: / |/|:)(?!/)"
)
_ENDS_A_CLAUSE = (
    r"[`*]{0,2}(?:[ \t]*(?:$|[\r\n#(])|[.,;!)](?:\s|$)| (?:and|but|so|if|for|on|now|please|btw)\b"
    r"| ?(?:です|だよ|。))"
)
LAST_WORD = (
    rf"""[^\n=(){{}}]{{0,70}}?(?:(?: is|['’]s)(?: now)? |(?:changed|set) to |[:,?] |[は：] ?)"""
    rf"""["'`]?(?P<value>{BARE}{{7,200}}+)["'`]?(?:[ \t]*(?:$|[\r\n])| ?(?:です|だよ|。))"""
)
_REACH = 80

# A plain word after "the password is" is taken for the password, unless it is one that says something about it.
_DESCRIBING_ENDINGS = (
    "ed", "ing", "ly", "ble", "ive", "less", "ous", "ful", "ent", "ant", "al", "ic", "ary", "ory", "tion", "where",
)  # fmt: skip
_DESCRIBING_WORDS = """
    wrong right correct incorrect valid invalid empty blank null weak strong short long shorter longer stronger weaker
    simple simpler complex easy hard safe unsafe secure insecure secret private hidden shown known unknown given taken
    written stolen forgotten broken chosen lost gone kept sent read left reset unset good fine okay great same other
    there here above below inside outside elsewhere ready done stale fresh random unique plain plaintext cleartext
    clear text default temporary bcrypt scrypt argon ascii unicode lowercase uppercase alphanumeric case mine yours
    ours theirs something anything nothing everything whatever what which that this these those them again also still
    never always only just either neither both being about after before under over like part really very quite enough
    much more less fake dummy real bogus garbage junk obsolete corrupt redundant today tomorrow yesterday true false
    better worse next first last work login match expire change verify connect continue proceed unlock decrypt encrypt
    disk file files logs stdout stdin keychain vault database server client backend frontend production staging memory
    password passphrase admins users input field column string hash parameter argument variable option flag value
    config environment
    """
_GRAMMAR_WORDS = """
    a an the is are was be been not no must should can cannot will may has have had do does to of in on at for from
    with by as or and if it its you your my our this that too when than use see new old user users password required
    optional string field reset change enter missing invalid expired failed error none only any all
    """


def find(text: str, lowered: str, name: Name) -> list[Span]:
    if text.startswith(("_", "(", "[", "/"), name.end) and text[name.end + 1 : name.end + 2].isascii():
        return []  # code
    for value, link in _candidates(text, lowered, name):
        if not is_placeholder(value.text) and _is_secret(text, name, value, link):
            return [value.span]
    return (
        _passphrase(text, name)
        or _account(text, lowered, name)
        or _named_afterwards(text, lowered, name)
        or _at_the_end(text, name)
    )


def _candidates(text: str, lowered: str, name: Name) -> Iterator[tuple[Value, str]]:
    """Each value that the sentence may give to the name, and the kind of link between the two."""
    if name.word in ACCOUNT_WORDS:
        return
    start = name.end + lowered.startswith(("` ", '" ', "' "), name.end)
    links = [compiled(LINK).match(lowered, start)]
    if compiled(_QUALIFIER).match(lowered, start):  # "the password for the staging database is"
        clause = compiled(r"[^\n.,;!?]*+(?:\.\w[^\n.,;!?]*+)*+").match(lowered, start, start + _REACH)
        links += compiled(LINK).finditer(lowered, start + 1, clause.end() if clause else start)
    for index, link in enumerate(links):
        if link and (value := _value_in_a_sentence(text, link.end())):
            # After a qualifier, the link may belong to another noun.
            is_weak = index > 0 and (link.lastgroup in ("changes", "particle") or not name.is_certain)
            yield value, "near" if is_weak else link.lastgroup or "near"
    near = compiled(_LOOSE_LINK).match(lowered, name.end)
    if near and (near[0] or not name.word.isascii()) and (value := _value_in_a_sentence(text, near.end())):
        yield value, "beside" if near[0].isspace() or not near[0] else "near"


def _value_in_a_sentence(text: str, position: int) -> Value | None:
    value = value_at(text, position)
    return value and value.in_a_sentence()


def _is_secret(text: str, name: Name, value: Value, link: str) -> bool:
    word = value.text
    if link in ("near", "beside") or (link == "changes" and name.kind != PASSWORD):
        is_quoted_password = link == "beside" and name.kind == PASSWORD and value.is_quoted
        return is_unmistakable(name, word) or (is_quoted_password and looks_the_part(name, word))
    if looks_the_part(name, word):
        return True
    if name.kind != PASSWORD and name.word != "pw":
        return False
    if len(word) < 4 or not word.isascii() or text.startswith("…", value.end):
        return False
    if value.is_quoted:
        return not _describes(word.lower()) and (link != "labels" or " " not in word)
    if link == "labels":
        return False
    if link == "changes" and not compiled(r"(?i)\b(?:chang|set|reset|updat)\w* ").search(
        text, max(0, name.start - 40), name.end + 10
    ):
        return False
    is_plain_word = word.rstrip("!").replace("-", "").isalpha() and (word[1:].islower() or word.isupper())
    return is_plain_word and not _describes(word.lower()) and bool(compiled(_ENDS_A_CLAUSE).match(text, value.end))


def _describes(word: str) -> bool:
    parts = word.rstrip("!").split("-")
    if len(parts) > 2 or (len(word) >= 10 and is_unpronounceable(word)):
        return False
    return len(parts) == 2 or parts[0].endswith(_DESCRIBING_ENDINGS) or parts[0] in _DESCRIBING_WORDS.split()


def _passphrase(text: str, name: Name) -> list[Span]:
    """Several words to the end of the line, of which none belongs to a sentence about a password."""
    phrase = r"(?:[:：]| is:?) {1,20}(?P<phrase>[a-z]{2,20}(?: [a-z\d]{2,20}){2,11})(?=\.?[ \t]*(?:$|[\r\n#,”]))"
    match = compiled(phrase).match(text, name.end) if name.kind == PASSWORD else None
    if match is None:
        return []
    words = match["phrase"].split()
    is_sentence = not set(words).isdisjoint(_GRAMMAR_WORDS.split()) or sum(map(_describes, words)) > 1
    return [] if is_sentence else [match.span("phrase")]


def _account(text: str, lowered: str, name: Name) -> list[Span]:
    """A user's name and then the password: "log in with admin / ..."."""
    is_about_an_account = name.word.startswith((*ACCOUNT_WORDS, "cred", "認証情報")) or lowered.endswith(
        "/", 0, name.start
    )
    match = compiled(ACCOUNT).match(lowered, name.end) if is_about_an_account else None
    if match is None or match[0][0] not in " :：は" or not (value := _value_in_a_sentence(text, match.end())):
        return []
    return [value.span] if is_unmistakable(Name(name.start, name.word, PASSWORD), value.text) else []


def _named_afterwards(text: str, lowered: str, name: Name) -> list[Span]:
    """As in "use ... as the password"."""
    if not compiled(r"$|[\n.,;!)]| (?:for|and|to|on|when|if|now)\b|です|だ|として|に(?:設定|して)").match(
        lowered, name.end
    ):
        return []
    match = compiled(NAMED_AFTERWARDS).search(lowered, max(0, name.start - 150), name.start)
    if match is None:
        return []
    word = text[match.start("value") : match.end("value")]

    return [match.span("value")] if is_unmistakable(name, word) else []


def _at_the_end(text: str, name: Name) -> list[Span]:
    """A line that speaks of a secret and ends on one: "I rotated the token, the new one is ..."."""
    is_in_prose = text[name.end : name.end + 1] in " ,.?" or not text[name.end].isascii()
    match = compiled(LAST_WORD).match(text, name.end) if name.is_certain and is_in_prose else None
    value = match and Value(match["value"], match.start("value"), False).in_a_sentence()
    return [value.span] if value and is_unmistakable(name, value.text) else []
