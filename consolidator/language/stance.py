"""What a rule asks for and what it forbids, to tell whether two rules are the same, opposed or unrelated.

It errs towards `unrelated`: two entries for one rule cost little, while a wrong merge loses a rule.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from consolidator.language.lexicon import groups, pattern, says, technologies, words
from consolidator.text.patterns import HAN, HANGUL, KATAKANA, lazy
from consolidator.text.prose import fold

Relation = Literal["same", "opposite", "unrelated"]

_TERM = lazy(
    rf"-{{0,2}}[a-z0-9\u00c0-\u052f_][a-z0-9\u00c0-\u052f_'+#]*(?:[./-][a-z0-9_]+)*|[{KATAKANA}]{{2,}}|[{HAN}]+|[{HANGUL}]+"
)
_CLAUSE_BREAK = lazy(
    r"[,;:、。!?]{1,20}(?=\s|$|[^\x00-\x7f])|[、。，；]|\.(?:\s|$)| [—–-] "
    r"|\b(?:but|and|or)\b(?= (?:never|do ?n|always|use))"
)
_RULED_OUT_AFTER = lazy(
    r"\b(?:instead of|rather than|in place of|(?<=\w )(?<!do )(?<!must )(?<!should )not|(?<=\w )never)\b"
)
_RULED_OUT_BEFORE = lazy(
    r"ではなくて?|じゃなくて?|でなく|の代わりに|(?<=ないで)(?!くだ|下さ|ほし|欲し|ね|。|$)|(?<=[せわ]ず)"
)
_ORDER = lazy(r"\b(?:before|after|into|onto|to)\b|前に|後に")
# A longer rule is the same rule only if this is all that its clause adds.
_ADDS_NOTHING = "branch code file change project repository command new run write add install package dependency"
_MEANINGFUL = {"before", "after", "without", "unless", "main", "local"}
_SAME_WORD = {
    "master": "main", "repo": "repository", "pr": "pull-request", "prs": "pull-request", "doc": "documentation",
    "docs": "documentation", "dep": "dependency", "deps": "dependency", "linter": "lint", "msg": "message",
    "written": "write", "execute": "run", "英語": "english", "日本語": "japanese", "中文": "chinese", "タブ": "tab",
    "スペース": "space", "前": "before", "後": "after", "コミット": "commit", "プッシュ": "push", "テスト": "test",
    "メッセージ": "message", "ブランチ": "branch", "マージ": "merge", "コメント": "comment", "書": "write",
}  # fmt: skip
_LOANWORDS = lazy("|".join(word for word in _SAME_WORD if re.fullmatch(f"[{KATAKANA}]+|[{HAN}]{{2,}}", word)))


@dataclass(frozen=True, slots=True)
class Stance:
    wanted: frozenset[str]
    forbidden: tuple[frozenset[str], ...]
    """The terms of each clause that rules something out."""
    terms: frozenset[str]
    sets_a_limit: bool
    clauses: tuple[frozenset[str], ...]
    sides: tuple[frozenset[str], ...]
    """The terms on either side of `before`, `into` and the like."""

    @property
    def unwanted(self) -> frozenset[str]:
        return frozenset().union(*self.forbidden) - self.wanted

    @property
    def names_a_tool(self) -> bool:
        return not self.terms.isdisjoint(_tools())


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    word = _SAME_WORD.get(word, word).removesuffix("'s")
    if not (word.isascii() and word.isalpha()):
        return word
    for ending, replacement in (("ies", "y"), ("ing", ""), ("ed", ""), ("es", ""), ("s", ""), ("e", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending) + replacement
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


@cache
def _tools() -> frozenset[str]:
    return frozenset(map(stem, technologies().programs)) - {"go", "mix", "bundl", "nod", "swift"}


@cache
def _rivals() -> list[frozenset[str]]:
    return [frozenset(map(stem, group)) for group in groups("rivals")]


def terms_in(text: str) -> frozenset[str]:
    text = fold(text).replace("’", "'").replace("pull request", "pr").replace("force-push", "force push")
    found = _TERM.findall(text if text.isascii() else _LOANWORDS.sub(r" \g<0> ", text))
    ignored = words("function_words", "filler_words")
    return frozenset(stem(word) for word in found if word in _MEANINGFUL or word not in ignored)


@lru_cache(maxsize=32768)
def stance_of(rule: str) -> Stance:
    text = re.sub(r"^no(?=[,.!]| don| use| never| always)", "", fold(rule[:600]).replace("’", "'"))
    text = text if text.startswith("no ") else pattern("objection").sub("", text)
    text = re.sub(r"\b(?:don'?t|do not|never) forget\b|忘れ(?:ないで|ずに)", " ", pattern("rationale").sub("", text))
    text = re.sub(r"\b(prefer .{1,60}?) (?:over|to) ", r"\1 instead of ", text)
    wanted: set[str] = set()
    forbidden: list[frozenset[str]] = []
    for clause in _CLAUSE_BREAK.split(text):
        *ruled_out, rest = _RULED_OUT_BEFORE.split(clause)
        rest, *after = _RULED_OUT_AFTER.split(rest)
        if says("negation", rest):
            ruled_out.append(rest)
        else:
            wanted |= terms_in(rest)
        forbidden += filter(None, map(terms_in, [*ruled_out, *after]))
    terms, clauses = frozenset(wanted).union(*forbidden), tuple(map(terms_in, _CLAUSE_BREAK.split(text)))
    sides = tuple(map(terms_in, _ORDER.split(text, 1)))
    return Stance(frozenset(wanted), tuple(forbidden), terms, says("limit", text), clauses, sides)


def relation(first: str, second: str) -> Relation:
    one, other = stance_of(first), stance_of(second)
    if not one.terms or not other.terms:
        return "same" if fold(first).strip(".。") == fold(second).strip(".。") else "unrelated"
    if one.terms.isdisjoint(other.terms) and not (one.names_a_tool and other.names_a_tool):
        return "unrelated"
    if _forbids(one, other) or _forbids(other, one) or _differ_in_one_choice(one, other):
        return "opposite"
    if one.wanted & other.unwanted or other.wanted & one.unwanted:
        return "unrelated"
    return "same" if _same_choice(one, other) or _same_terms(one, other) else "unrelated"


def _forbids(one: Stance, other: Stance) -> bool:
    """Whether `one` rules out just what `other` asks for."""
    for clause in one.forbidden:
        core = clause - one.wanted
        if core and core <= other.wanted and len(clause - other.wanted) <= (len(clause) - 1) // 3:
            rest = other.wanted - one.terms
            if len(rest) <= len(clause) - 1 or (len(rest) <= 2 and any(core & group for group in _rivals())):
                return True
    return False


def _differ_in_one_choice(one: Stance, other: Stance) -> bool:
    """`Indent with tabs` against `Indent with spaces`; `within 50 characters` against `within 72`."""
    mine, theirs = one.wanted - other.wanted, other.wanted - one.wanted
    shared = one.wanted & other.wanted
    for group in _rivals():
        if mine & group and theirs & group and not shared & group:
            extra = (mine - group, theirs - group)
            return not all(extra) and max(map(len, extra)) <= max(2, len(shared))
    mine, theirs = one.terms - other.terms, other.terms - one.terms
    only_numbers = all(term[0].isdigit() for term in mine | theirs)
    return bool(mine and theirs and only_numbers and one.sets_a_limit and other.sets_a_limit)


def _same_choice(one: Stance, other: Stance) -> bool:
    """`pnpm, not npm` is one rule, however the rest is worded."""
    if one.wanted & other.wanted & _tools() and one.unwanted & other.unwanted & _tools():
        return True
    small, large = sorted((one, other), key=lambda stance: len(stance.terms))
    chooses = any(len(large.terms & group) > 1 and small.terms <= group for group in _rivals())
    return chooses and small.terms <= large.terms


def _same_terms(one: Stance, other: Stance) -> bool:
    if len(one.sides) == len(other.sides) == 2 and one.sides[0] & other.sides[1] and one.sides[1] & other.sides[0]:
        return one.sides == other.sides
    small, large = sorted((one, other), key=lambda stance: len(stance.terms))
    if small.terms == large.terms:
        return True
    # `Never push to main, open a PR` repeats `Never push to main`; `Never force push to main` does not.
    idle = terms_in(_ADDS_NOTHING)
    core = small.terms - idle
    return len(small.terms) > 1 and bool(core) and any(terms - idle == core for terms in (large.terms, *large.clauses))
