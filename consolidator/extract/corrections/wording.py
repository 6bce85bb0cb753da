"""Makes an entry's reminder, keywords, triggers and scope from the user's own sentence."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from consolidator.extract.corrections.instruction import instruction_in
from consolidator.language.dates import ISO_DATE, relative_date_in
from consolidator.language.lexicon import any_of, pairs, pattern, says, technologies
from consolidator.language.names import named_in
from consolidator.language.nouns import is_common, is_vague
from consolidator.language.stance import as_term, stance_of
from consolidator.language.wordlists import words
from consolidator.model import MAX_REMINDER
from consolidator.moments.inference import infer, moments_of_trigger
from consolidator.moments.table import STYLE, TOPIC
from consolidator.text.patterns import HAN, KATAKANA, lazy
from consolidator.text.prose import capitalize, fold, has_cjk, sentences

_MAX_KEYWORDS = 6
_SPELLED_DATE = lazy(any_of("month_and_day"))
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


def reminder_problem(reminder: str) -> str:
    """What keeps a text from being a reminder, and how to mend it; or nothing."""
    if not re.search(r"\w", reminder):
        return "The entry has no reminder. Add a `reminder:` line: one instruction that stands alone."
    if len(reminder) > MAX_REMINDER:
        return f"The reminder has {len(reminder)} characters. Cut it to {MAX_REMINDER}, and move the rest to the body."
    if len(sentences(reminder)) > 1:
        return "The reminder is more than one sentence. Keep the instruction, and move the rest to `**Why:**`."
    dated = ISO_DATE.search(reminder) or _SPELLED_DATE.search(reminder)
    if dated and (dated.start() <= 3 or says("past_event", reminder)):
        return "The reminder tells of an incident. Say what to do instead, and move the incident to `**Why:**`."
    if says("only_says_it_matters", reminder):
        return "The reminder says that something matters, and not what to do. Name the action, and when to take it."
    return ""


@lru_cache(maxsize=4096)
def reminder_from(sentence: str) -> str:
    """The sentence as an instruction that stands alone, or nothing if it cannot be made one."""
    text = instruction_in(sentence)
    if not text or says("instruction_file", text) or relative_date_in(text):
        return ""
    keeps_its_case = has_cjk(text) or text.partition(" ")[0].rstrip(",") in technologies().programs
    text = (text if keeps_its_case else capitalize(text)) + ("。" if has_cjk(text[-3:]) else ".")
    return "" if reminder_problem(text) or not stance_of(text).terms else text


def keywords_from(sentence: str, is_frequent: Callable[[str], bool]) -> list[str]:
    """The sentence's most telling words, less those that this user types all the time."""
    sentence = pattern("instruction_file").sub(" ", sentence)
    found = [word for word in _WORD.finditer(sentence) if _is_telling(word[0])]
    names = [*re.findall(r"`([^`,]{2,40})`", sentence), *(n for n in named_in(sentence) if fold(n) in fold(sentence))]
    two_words = [
        f"{one[0]} {other[0]}".lower()
        for one, other in pairwise(found)
        if sentence[one.end() : other.start()] == " "
        and is_common(one[0].lower())
        and one[0].isalpha()
        and other[0].isalpha()
    ]
    singles = [word[0] if not word[0].istitle() else word[0].lower() for word in found]
    rare = [word for word in singles if not is_common(word.lower())]
    # A word that comes twice keeps its first spelling and its last place.
    backwards = {fold(word): word for word in reversed([*names, *rare, *two_words])}
    candidates = list(reversed(backwards.values()))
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
        f"{path}**" if path.endswith("/") else path
        for path in dict.fromkeys(found)
        # `and/or` and `Next.js` are no paths.
        if path.lower() not in known and (re.search(r"[.*]|/$", path) or path.count("/") > 1 or f"`{path}`" in sentence)
    ]


def triggers_from(sentence: str) -> list[str]:
    """The commands and paths that the sentence names. Of two tools, it is the forbidden one that needs the warning."""
    sentence = pattern("instruction_file").sub(" ", sentence)
    stance = stance_of(sentence)
    tools = [word for word in _WORD.findall(sentence) if as_term(word) in stance.terms and stance_of(word).names_a_tool]
    tools = [tool for tool in tools if tool in technologies().programs]
    commands, act = _SUBCOMMAND.findall(sentence), _command_for_action(sentence)
    if act and not any(command.startswith(act[0]) for command in commands):
        commands = act  # in `don't commit without running pnpm lint`, the other command is only the means
    commands = commands or [tool for tool in tools if as_term(tool) in stance.unwanted]
    if not commands and infer(sentence).moments not in ((), (TOPIC,), (STYLE,)):
        return paths_in(sentence)[:4]  # a tool is then a means, as in `run ruff before you finish`
    if not commands and not any(stance_of(sentence).terms == {as_term(tool)} for tool in tools):
        commands = tools
    return list(dict.fromkeys([*commands, *paths_in(sentence)]))[:4]


def _command_for_action(sentence: str) -> list[str]:
    """The command of the act at which the rule is needed. A rule that only mentions an act gets none."""
    table = pairs("action_commands")
    named, needed_at = {command for action, command in table if re.search(action, sentence)}, infer(sentence).moments
    commands = [command for _, command in table if command in named]
    return [command for command in commands if tuple(moments_of_trigger(command)) == needed_at][:1]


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
