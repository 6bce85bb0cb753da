"""Chooses the reminders for a prompt. It is lexical on purpose, as a hook has no time for a model."""

from consolidator.language.keywords import keys_in, stems_of, words_of
from consolidator.language.pasted import outside_fences
from consolidator.language.stems import is_unspaced
from consolidator.language.wordlists import word_list, words
from consolidator.moments import table
from consolidator.moments.phrases import moments_in
from consolidator.moments.tokens import moment_token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    Criteria = dict[str, Any]
    """What the index holds on an entry, beside its `reminder`:

    `phrases`, the stems of each keyword; `stated`, whether the entry has keywords of its own; `hints`, the stems of
    the reminder's words; `actions`, the verbs that open several keywords; `triggers`, `moments` and `early`, as in
    `Timing`; and `given`, how often the user gave the rule. Rows of schema 5 and before lack the last three.
    """

MOST_BY_KEYWORDS = 2
SHOWN_FROM = 1.0
_RUNNER_UP_SHARE = 0.75
_MAX_CLAUSES = 40
_REQUEST_CLAUSES = 14
_LONG_FROM = 40
_WORDS_NEAR_THE_VERB = 9
_MENTION_WEIGHT = 0.4
_PASTED_STARTS = (
    "    ", "\t", "$", ">", "#", "│", "|", "⎿", "●", "⏺", "{", "}", "[2", "[{", '["', "[E", "[W", "[INFO", "<", "//",
    "+", "@@", "at ",
)  # fmt: skip
_PUNCTUATION = (". ", "? ", "! ", ", ", "; ", ": ", " - ", "..", "。", "？", "！", "、", "，")
_CLAUSE_ENDS = (*_PUNCTUATION, *(f" {word} " for word in word_list("conjunctions")))
_CONTINUATIONS = tuple(f" {word} " for word in words("continues_a_clause"))
_SUBJECT_STARTS = tuple(f"{word} " for word in words("opens_a_subject"))
_FILLERS = stems_of("interjections")
_ASKING = stems_of("asking_words")
_PRONOUNS = stems_of("speaker_pronouns")
_NOT_A_VERB = stems_of("opens_a_statement")
_AUXILIARIES = words("auxiliaries")


class Clause:
    """One clause of a prompt, as stems."""

    def __init__(self, text: str, before: "Clause | None") -> None:
        self.words = words_of(text)[:80]
        self.runs = " ".join(filter(is_unspaced, self.words))
        """Its Japanese and Chinese, in which a word is searched for as text."""
        rest = [word for word in self.words if word not in _FILLERS] or [""]
        verb = next((word for word in rest if word not in _ASKING), "")
        opens_with_subject = text.lstrip().lower().startswith(_SUBJECT_STARTS)
        only_a_pronoun = rest[0] in _PRONOUNS and rest[1:2] == [verb]
        has_subject = opens_with_subject or only_a_pronoun or not _AUXILIARIES.isdisjoint(text.lower().split()[1:5])
        continues_a_statement = before is not None and not before.asks and text.startswith(_CONTINUATIONS)
        self.asks: bool = bool(self.runs) or not (has_subject or continues_a_statement or verb in _NOT_A_VERB)
        """Whether it asks for something to be done. A mere mention of its subject needs no reminder."""
        self.verb = verb if self.asks else ""
        self.request = rest[rest.index(verb) :] if self.verb else []
        """Its words from the verb on."""

    def has(self, word: str) -> bool:
        return word in self.runs if is_unspaced(word) else word in self.words

    def is_about(self, verbs: list[str]) -> bool:
        return self.verb in verbs or (len(self.runs) < 16 and any(verb in self.runs for verb in verbs))


class Prompt:
    """The clauses that a person wrote, less what they pasted."""

    def __init__(self, text: str) -> None:
        lines = []
        for line in outside_fences(text[:8000]):
            if line.strip() and not line.startswith(_PASTED_STARTS):
                line = line.partition("] ")[2] if line.startswith("[") and "] " in line[:30] else line
                lines.append(" ".join(word for word in line.split() if "://" not in word))
        self.text = parted = "\n".join(lines) or text[:300]
        for mark in _CLAUSE_ENDS:
            parted = parted.replace(mark, f"\n{mark}" if mark[0] == " " else "\n")
        self.clauses: list[Clause] = []
        for part in parted.split("\n")[:_MAX_CLAUSES]:
            self.clauses.append(Clause(part, self.clauses[-1] if self.clauses else None))
        self.words = [word for clause in self.clauses for word in clause.words]
        self.keys = keys_in(self.words)
        self._held: dict[str, bool] = {}
        self._runs = " ".join(clause.runs for clause in self.clauses)
        self.size = len(self.words) + len(self._runs.strip()) // 4
        self.moments = self._moments_asked_for()

    def tokens(self) -> list[str]:
        """What to look up in the index."""
        return [*sorted(self.keys), *map(moment_token, sorted(self.moments))]

    def _moments_asked_for(self) -> set[str]:
        """Those that it asks for, and those that usually follow them."""
        # The middle of a long prompt describes, or is pasted.
        clauses = self.clauses if self.size <= _LONG_FROM else self.clauses[:2] + self.clauses[-2:]
        requests = [clause.request for clause in clauses if clause.request]
        asked = table.with_including({moment for words in requests for moment in moments_in("moment_requests", words)})
        return asked | table.following(asked)

    def has(self, word: str) -> bool:
        return word in self._runs if is_unspaced(word) else word in self.keys

    def holds(self, phrase: list[str]) -> bool:
        """A keyword's words in order with at most two others between them, or a pair the other way round."""
        name = " ".join(phrase)  # many entries may share a keyword
        if name not in self._held:
            self._held[name] = all(map(self.has, phrase)) and self._holds_in_order(phrase)
        return self._held[name]

    def _holds_in_order(self, phrase: list[str]) -> bool:
        if len(phrase) == 1 or any(map(is_unspaced, phrase)):
            return True
        for at, first in enumerate(self.words):
            if first != phrase[0]:
                continue
            window = iter(self.words[at : at + len(phrase) + 2])  # each `in` goes on from where the last one stopped
            if all(word in window for word in phrase) or self.words[max(0, at - 1) : at + 1] == phrase[::-1]:
                return True
        return False

    def asks_with(self, phrase: list[str]) -> bool:
        """Whether a request has the keyword near its verb. Further on, its words only describe."""
        return any(
            clause.asks
            and (phrase[0] in clause.words[:_WORDS_NEAR_THE_VERB] or (is_unspaced(phrase[0]) and clause.has(phrase[0])))
            for clause in self.clauses[:_REQUEST_CLAUSES]
        )


def relevance(prompt: Prompt, criteria: "Criteria") -> float:
    phrases = criteria["phrases"]
    score = 0.0
    used: set[str] = set()
    for index, phrase in enumerate(phrases):
        if prompt.holds(phrase):
            # The first keyword is the entry's subject, and one of few says more than one of many.
            is_central = len(phrases) <= 3 or (index == 0 and len(phrase) == 1 and prompt.size < 15)
            weight = 1 if is_central or prompt.asks_with(phrase) else _MENTION_WEIGHT
            score += (1.3 if len(phrase) > 1 else 1.1) * weight
            used.update(phrase)
    # `commit this` and `commit and push` show that the entry is about the action `commit`, however it is asked for.
    if any(clause.is_about(criteria["actions"]) for clause in prompt.clauses):
        score = max(score, 1.05)
    hints = sum(prompt.has(hint) for hint in criteria["hints"] if hint not in used)
    # A long prompt holds many words by chance.
    return (score + hints * (0.1 if criteria["stated"] else 0.5)) / float(max(1.0, prompt.size / 30) ** 0.5)


def choose(prompt: Prompt, candidates: "list[Criteria]", skipped: "Container[int]" = ()) -> list[int]:
    """The indexes of the candidates to show: the best by their keywords, then those whose moment it asks for."""
    best = [index for index in by_keywords(prompt, candidates) if index not in skipped][:MOST_BY_KEYWORDS]
    asked = [index for index, criteria in enumerate(candidates) if is_asked_for(prompt, criteria)]
    asked.sort(key=lambda index: -candidates[index]["given"])
    return [index for index in dict.fromkeys(best + asked) if index not in skipped][: table.MOST_AT_ONCE]


def is_asked_for(prompt: Prompt, criteria: "Criteria") -> bool:
    return not prompt.moments.isdisjoint([*criteria.get("moments", ()), *criteria.get("early", ())])


def by_keywords(prompt: Prompt, candidates: "list[Criteria]") -> list[int]:
    """The indexes of the candidates that match, best first. A keyword that many of them share picks out none."""
    sharing: dict[str, int] = {}
    held = [[" ".join(phrase) for phrase in criteria["phrases"] if prompt.holds(phrase)] for criteria in candidates]
    for phrases in held:
        for phrase in phrases:
            sharing[phrase] = sharing.get(phrase, 0) + 1
    ranks = {}
    for index, criteria in enumerate(candidates):
        if held[index] or criteria["actions"] or not criteria["stated"]:
            score = relevance(prompt, criteria)
            if score >= SHOWN_FROM:
                ranks[index] = score / min((sharing[phrase] for phrase in held[index]), default=1)
    floor = max(ranks.values(), default=0) * _RUNNER_UP_SHARE
    return sorted((index for index in ranks if ranks[index] >= floor), key=lambda index: -ranks[index])
