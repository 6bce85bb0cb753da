"""What an agent's reply puts on the table: options, a recommendation, a question. All of it is the agent's words."""

import re
from dataclasses import dataclass
from functools import cached_property

from consolidator.language.lexicon import any_of, pattern, says
from consolidator.language.pasted import outside_fences
from consolidator.language.speech import is_question
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, fold, sentences, shorten, weight

_LABELLED = lazy(
    rf"""(?xi) [#*|>\ -]{{0,10}}
        (?: (?P<word>{any_of("option_label")})\ ?\#?(?P<named>[1-9a-e])(?![a-z0-9])
          | [(（]?(?P<label>[1-9a-e])
            (?:[.:](?=[\ *])|[)）．：]|(?P<word_after>{any_of("option_label")})|\*\*\ ?[|—–:-]) )
        [*:：.)|—–\ -]{{0,10}}(?P<rest>.*)"""
)
_INLINE = lazy(r"\(([a-d])\)\*{0,2} ((?:(?!\([a-d]\))[^?\n]){4,300})", re.IGNORECASE)
_NAME_END = lazy(r" [—–-] |[:：] |：| ?\| ?| → |——|[.。] |。")
_RECOMMENDED_MARK = lazy(rf" ?[(（]{any_of('recommended_mark')}[^()（）]{{0,40}}[)）]", re.IGNORECASE)
_VERDICT = lazy(r"[✅❌⭐✓✗⚠👍][\ufe0f A-Z]{0,30}$|[✅❌⭐✓✗⚠👍]\ufe0f?")
_LINK = lazy(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,300}\)")
_LEADING_MARKS = lazy(r"(?:[#>-]{1,6} ){1,3}")
_CLOSING_LINES = 4
_SHORTEST_RECOMMENDATION = 20
_NAME_LENGTH = 120
_DETAIL_LENGTH = 240


@dataclass(frozen=True)
class Option:
    """One item of the agent's list."""

    label: str
    name: str
    detail: str = ""
    is_named_option: bool = False
    """The agent itself called it an option."""
    is_recommended: bool = False


@dataclass
class Offer:
    """What one reply asks the user to choose from or agree to. Few prompts answer one, so it is read on demand."""

    _reply: str

    @cached_property
    def lines(self) -> list[str]:
        return [line[:1000] for line in outside_fences(self._reply) if line.strip() and not line.startswith("::")]

    @cached_property
    def _closing(self) -> list[str]:
        return _sentences_of(self.lines[-_CLOSING_LINES:])

    @cached_property
    def lists(self) -> list[list[Option]]:
        return _lists_in(self.lines)

    @cached_property
    def question(self) -> str:
        return shorten(next(filter(is_question, reversed(self._closing)), ""), _DETAIL_LENGTH)

    @cached_property
    def recommendation(self) -> str:
        for sentence in reversed(_sentences_of(self.lines)):
            if weight(sentence) > _SHORTEST_RECOMMENDATION and says("agent_recommends", sentence):
                return shorten(sentence, _DETAIL_LENGTH)
        return ""

    @cached_property
    def proposal(self) -> str:
        """What the agent offers to do, as in `Want me to add an index?`"""
        for sentence in reversed(self._closing):
            if found := pattern("agent_proposes").search(sentence):
                return found[found.lastindex or 0].strip(" .?？。")
        return ""

    @cached_property
    def asks_to_choose(self) -> bool:
        return any(says("asks_to_choose", sentence) for sentence in self._closing)

    @cached_property
    def speaks_of_options(self) -> bool:
        return any(says("speaks_of_options", line) for line in self.lines)

    @property
    def options(self) -> list[Option]:
        """The list that holds alternatives. A numbered one is more often of steps or findings."""
        for listed in self.lists:
            if listed[0].is_named_option or listed[0].label.isalpha():
                return listed
        is_choice = self.lists and (self.asks_to_choose or self.speaks_of_options)
        return self.lists[0] if is_choice else []

    def list_with(self, label: str) -> list[Option]:
        return next((listed for listed in (self.options, *self.lists) if any(o.label == label for o in listed)), [])


def _sentences_of(lines: list[str]) -> list[str]:
    return [plain_text(sentence) for line in lines for sentence in sentences(line.replace("**", ""))]


def plain_text(markdown: str) -> str:
    text = markdown.replace("**", "")
    text = flatten(_LINK.sub(r"\1", text) if "](" in text else text)
    marks = _LEADING_MARKS.match(text)
    return text[marks.end() :] if marks else text


def option_of(label: str, name: str, detail: str, is_named_option: bool = True) -> Option:
    is_recommended = _RECOMMENDED_MARK.search(f"{name} {detail}") is not None
    name, detail = (plain_text(_RECOMMENDED_MARK.sub("", text)).strip(" :：|—–") for text in (name, detail))
    name, detail = (_VERDICT.sub("", text).strip() for text in (name, detail))
    name, detail = shorten(name.rstrip(".。,"), _NAME_LENGTH), shorten(detail, _DETAIL_LENGTH)
    return Option(label, name, detail, is_named_option, is_recommended)


def without_label(name: str) -> str:
    """`Option B — SQLite` gives `SQLite`."""
    found = _LABELLED.match(name)
    return found["rest"] if found and found["rest"] else name


def _lists_in(lines: list[str]) -> list[list[Option]]:
    """Each list of two or more labelled items, the last one first."""
    lists: list[list[Option]] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        for option in _options_on(line, following):
            continued = [listed for listed in lists if _continues(listed[-1], option)]
            if continued:
                continued[-1].append(option)
            else:
                lists.append([option])
    return [listed for listed in reversed(lists) if len(listed) > 1]


def _continues(last: Option, option: Option) -> bool:
    return ord(option.label) == ord(last.label) + 1 and option.is_named_option == last.is_named_option


def _options_on(line: str, following: str) -> list[Option]:
    inline = _INLINE.findall(line)
    if len(inline) > 1 and says("asks_to_choose", line):
        return [option_of(label.lower(), re.sub(r",? or\W{0,4}$", "", text), "", False) for label, text in inline]
    found = _LABELLED.match(line)
    if not found or not found["rest"] or says("speaks_of_an_option", found["rest"]):
        return []
    name, bold_end, detail = found["rest"].partition("**")
    opens_in_bold = line[: found.start("rest")].count("**") % 2
    if not (bold_end and opens_in_bold):
        name, detail = [*_NAME_END.split(found["rest"], maxsplit=1), ""][:2]
    is_heading = bool(bold_end) or line.startswith("#")
    if is_heading and not detail.strip(" :：") and not _LABELLED.match(following) and not is_question(following):
        detail = following
    label = fold(found["named"] or found["label"])
    option = option_of(label, name, detail, bool(found["word"] or found["word_after"]))
    return [option] if option.name else []
