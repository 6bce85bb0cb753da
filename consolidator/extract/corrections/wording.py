"""Makes an entry's reminder, keywords, triggers and scope from the user's own sentence."""

import re
from collections.abc import Callable
from itertools import pairwise

from consolidator.extract.entities import named_in
from consolidator.language.dates import ISO_DATE, relative_date_in
from consolidator.language.lexicon import pattern, says, technologies, words
from consolidator.language.nouns import is_common, singular
from consolidator.language.speech import is_question, without_openers
from consolidator.language.stance import stance_of, stem
from consolidator.text.patterns import HAN, KATAKANA, lazy
from consolidator.text.prose import capitalize, flatten, fold, has_cjk, sentences

MAX_REMINDER = 150
_MAX_KEYWORDS = 6
_DECORATION = lazy(r"[\U0001f000-\U0001faff\u2600-\u27bf\u200d\ufe0f]|(?<!\S)[:;]-?[()DP|](?!\S)|(?<!\S)@(?=[\w.])")
_POLITENESS = lazy(r"(?i),? \b(?:please|pls|thanks|thank you|from now on|going forward|in (?:the )?future)\b[\s.!?]*$")
_WORD = lazy(
    rf"--?[A-Za-z][\w-]*|\.?[A-Za-z][A-Za-z0-9_'+#]*(?:[./-][A-Za-z0-9_]+)*"
    rf"|[{KATAKANA}]{{2,}}|[{HAN}]{{2,}}",
    re.ASCII,
)
_PATH = lazy(
    r"(?<![\w/:.*-])(?:[\w.*-]++/)+[\w.*-]*"
    r"|(?<![\w/.*-])(?:[\w*-]+\.[a-z]{2,5}|\.[a-z][\w.-]{2,})(?![\w/])",
    re.ASCII,
)
_SUBCOMMAND = lazy(
    r"\b(?:git (?:add|commit|push|pull|rebase|merge|stash|reset|checkout|clean|tag)|gh \w+ \w+|rm -rf?|sudo)"
    r"(?: --?[a-z][\w-]*)?"
)
_ACTIONS = (
    (lazy(r"(?i)force.?push"), "git push --force"),
    (lazy(r"(?i)\bamend"), "git commit --amend"),
    (lazy(r"(?i)\bcommit|コミット"), "git commit"),
    (lazy(r"(?i)\bpush|プッシュ"), "git push"),
    (lazy(r"(?i)\bstash"), "git stash"),
    (lazy(r"\bPRs?\b|(?i:pull request)|プルリク", re.ASCII), "gh pr create"),
)


def reminder_problem(reminder: str) -> str:
    """What keeps a text from being a reminder, and how to mend it; or nothing."""
    if not re.search(r"\w", reminder):
        return "The entry has no reminder. Add a `reminder:` line: one instruction that stands alone."
    if len(reminder) > MAX_REMINDER:
        return f"The reminder has {len(reminder)} characters. Cut it to {MAX_REMINDER}, and move the rest to the body."
    if len(sentences(reminder)) > 1:
        return "The reminder is more than one sentence. Keep the instruction, and move the rest to `**Why:**`."
    dated = ISO_DATE.search(reminder) or re.search(r"\d\d?月\d\d?日", reminder)
    if dated and (dated.start() <= 3 or says("past_event", reminder)):
        return "The reminder tells of an incident. Say what to do instead, and move the incident to `**Why:**`."
    return ""


def reminder_from(sentence: str) -> str:
    """The sentence as an instruction that stands alone, or nothing if it cannot be made one."""
    text = flatten(_DECORATION.sub("", sentence))
    was_request = re.match(r"(?i).{0,30}?\b(?:can|could|would|will) (?:you|we)\b|how many times", text)
    while True:
        bare = without_openers(text) if not re.match(r"(?i)no \w", text) else text
        preamble = pattern("preamble").match(bare)
        bare = _POLITENESS.sub("", bare[preamble.end() :] if preamble else bare)
        if bare == text:
            break
        text = bare
    if is_question(text) and not was_request:
        return ""
    text = re.sub(r"(?i)^not (?!sure|only|just|that)(?:to )?", "do not ", text.rstrip(" .。!！?？,、:"))
    is_instruction = any(
        says(name, text) for name in ("directive", "absolute", "prohibition", "convention", "custom", "alternative")
    )
    if not is_instruction or says("dangling", text) or says("instruction_file", text) or relative_date_in(text):
        return ""
    is_program = text.partition(" ")[0].rstrip(",") in technologies().programs
    text = (text if is_program else capitalize(text)) + ("。" if has_cjk(text[-3:]) else ".")
    return "" if reminder_problem(text) or not stance_of(text).terms else text


def is_vague(keyword: str) -> bool:
    vague = words("vague_words", "function_words")
    return all(word in vague or singular(word) in vague for word in fold(keyword).split()) or not re.search(
        r"\w", keyword
    )


def keywords_from(sentence: str, is_frequent: Callable[[str], bool]) -> list[str]:
    """The sentence's most telling words, less those that this user types all the time."""
    sentence = pattern("instruction_file").sub(" ", sentence)
    found = [word for word in _WORD.finditer(sentence) if _is_telling(word[0])]
    names = [*re.findall(r"`([^`,]{2,40})`", sentence), *(n for n in named_in(sentence) if fold(n) in fold(sentence))]
    pairs = [
        f"{one[0]} {other[0]}".lower()
        for one, other in pairwise(found)
        if sentence[one.end() : other.start()] == " "
        and is_common(one[0].lower())
        and one[0].isalpha()
        and other[0].isalpha()
    ]
    singles = [word[0] if not word[0].istitle() else word[0].lower() for word in found]
    rare = [word for word in singles if not is_common(word.lower())]
    candidates = list({fold(word): word for word in reversed([*names, *rare, *pairs])}.values())[::-1]
    # A common word is better than none, and a frequent one too.
    for choice in (candidates, singles):
        if selective := [word for word in dict.fromkeys(choice) if not is_frequent(word)]:
            return selective[:_MAX_KEYWORDS]
    return (candidates or list(dict.fromkeys(singles)))[:_MAX_KEYWORDS]


def _is_telling(word: str) -> bool:
    return (
        1 < len(word) <= (40 if not re.match(f"[{HAN}]", word) else 6)
        and not is_vague(word)
        and word.lower() not in words("filler_words")
    )


def paths_in(sentence: str) -> list[str]:
    known = technologies().spellings
    found = (path.rstrip(".") for path in _PATH.findall(sentence))
    return [
        path + "**" * path.endswith("/")
        for path in dict.fromkeys(found)
        # `and/or` and `Next.js` are no paths.
        if path.lower() not in known and (re.search(r"[.*]|/$", path) or path.count("/") > 1 or f"`{path}`" in sentence)
    ]


def triggers_from(sentence: str) -> list[str]:
    """The commands and paths that the sentence names. Of two tools, it is the forbidden one that needs the warning."""
    sentence = pattern("instruction_file").sub(" ", sentence)
    stance = stance_of(sentence)
    tools = [word for word in _WORD.findall(sentence) if stem(word) in stance.terms and stance_of(word).names_a_tool]
    tools = [tool for tool in tools if tool in technologies().programs]
    commands = _SUBCOMMAND.findall(sentence) or [tool for tool in tools if stem(tool) in stance.unwanted]
    commands = commands or [command for action, command in _ACTIONS if action.search(sentence)][:1]
    if not commands and not any(stance_of(sentence).terms == {stem(tool)} for tool in tools):
        commands = tools
    return list(dict.fromkeys([*commands, *paths_in(sentence)]))[:4]


def route(sentence: str) -> tuple[bool, str]:
    """Whether a rule belongs to the user scope, and why. In doubt not: promotion is easy, the reverse is not."""
    if says("every_project", sentence):
        return True, "the user said that it holds in every project"
    if says("this_project", sentence):
        return False, "the user tied it to this project"
    if paths_in(sentence) or named_in(sentence):
        return False, "it names a file, symbol or tool of this project"
    if says("personal", sentence):
        return True, "it is about language, tone or the agent's habits, and not about one codebase"
    return False, "nothing says that it holds elsewhere"
