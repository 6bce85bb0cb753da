"""Chooses the reminders for a prompt or an action. It is lexical on purpose, as a hook has no time for a model."""

from fnmatch import fnmatchcase

from consolidator.text.cues import is_unspaced, keys_in, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Cues = dict[str, Any]

SHOWN_FROM = 1.0
_MAX_LINES = 40
_MAX_WORDS = 400
_PASTED_STARTS = ("    ", "\t", "$", ">", "#", "│", "|", "⎿", "●", "⏺", "{", "}", "[", "<", "//", "+", "@@", "at ")


class Prompt:
    """The words that a person wrote, less what they pasted."""

    def __init__(self, text: str) -> None:
        lines, fenced = [], False
        for line in text[:8000].split("\n"):
            if line.lstrip().startswith("```"):
                fenced = not fenced
            elif not fenced and line.strip() and not line.startswith(_PASTED_STARTS):
                lines.append(" ".join(word for word in line.split() if "://" not in word))
        self.text = "\n".join(lines[:_MAX_LINES]) or text[:300]
        self.words = words_of(self.text)[:_MAX_WORDS]
        self.keys = keys_in(self.words)
        self._runs = " ".join(filter(is_unspaced, self.words))
        self.size = len(self.words) + len(self._runs) // 3

    def has(self, word: str) -> bool:
        return word in self._runs if is_unspaced(word) else word in self.keys

    def strength(self, phrase: list[str]) -> float:
        """1 for a keyword as it is written; less if its words are only near each other."""
        if not all(map(self.has, phrase)):
            return 0.0
        if len(phrase) == 1 or any(map(is_unspaced, phrase)):
            return 1.0
        best = 0.0
        for at in (at for at, word in enumerate(self.words) if word == phrase[0]):
            if self.words[at : at + len(phrase)] == phrase:
                return 1.0
            if set(phrase) <= set(self.words[max(0, at - len(phrase)) : at + len(phrase) + 2]):
                best = 0.8
        return best


def relevance(prompt: Prompt, cues: "Cues") -> float:
    matched = [(phrase, strength) for phrase in cues["phrases"] if (strength := prompt.strength(phrase))]
    used = {word for phrase, _ in matched for word in phrase}
    hints = sum(prompt.has(hint) for hint in cues["hints"] if hint not in used)
    score = sum(strength * (1.3 if len(phrase) > 1 else 1.1) for phrase, strength in matched) + 0.4 * hints
    # A long prompt holds many words by chance.
    return float(score / max(1.0, prompt.size / 40) ** 0.5)


def is_triggered(triggers: list[str], commands: list[list[str]], paths: list[str]) -> bool:
    """A command matches with the trigger's program and all its other words; a path matches at any depth."""
    for trigger in triggers:
        program, *rest = trigger.split()
        for words in commands:
            if words[0] == program and all(any(fnmatchcase(word, wanted) for word in words[1:]) for wanted in rest):
                return True
        glob = "*/" + trigger.replace("**/", "").removeprefix("./").lstrip("/") + "*" * trigger.endswith("/")
        if not rest and set("/*.") & set(trigger) and any(fnmatchcase(f"/{path}", glob) for path in paths):
            return True
    return False
