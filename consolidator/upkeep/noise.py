"""Finds the entries that come up on too many prompts, and replays as few prompts as it can to do so.

Parsing a prompt is slow, and searching it for a few letters is not. So the prompts that could bring an entry up are
counted first, and only an entry for which those are enough is tried on them.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

from consolidator.language.keywords import folded
from consolidator.language.stems import letters_of
from consolidator.model import Note
from consolidator.recall.explain import Criteria, Replay, keywords_held
from consolidator.recall.reminders import MOST_BY_KEYWORDS, Prompt
from consolidator.scopes import is_shared
from consolidator.store.store import Store
from consolidator.upkeep.backtest import Replayed, Trial, scopes_by_project

_PROMPTS_NEEDED = 12
_PROMPTS_REPLAYED = 400
_NOISY_FROM = 0.25


class Sieve:
    """Says which of some prompts may bring an entry up by its words. It never misses one that does."""

    def __init__(self, prompts: list[str]) -> None:
        self._texts = [_as_keywords_are_read(text) for text in prompts]
        self._holding = cache(self._find)

    def _find(self, stem: str) -> set[int]:
        letters = letters_of(stem)
        return {number for number, text in enumerate(self._texts) if letters in text}

    def may_match(self, criteria: Criteria) -> set[int]:
        """The three ways to reach `SHOWN_FROM` in `recall.reminders.by_keywords`: a keyword, a verb, or two hints."""
        found: set[int] = set()
        for phrase in [*criteria["phrases"], *([verb] for verb in criteria["actions"])]:
            found |= set.intersection(*map(self._holding, phrase))
        if criteria["actions"] or not criteria["stated"]:
            hints = Counter(number for hint in criteria["hints"] for number in self._holding(hint))
            found.update(number for number, count in hints.items() if count > 1)
        return found


def _as_keywords_are_read(text: str) -> str:
    return folded(text[:8000]).replace("c++", "cpp").replace("c#", "csharp").replace("'", "").replace("’", "")


def noisy_entries(store: Store, replay: Callable[[], Replay], entries: list[Note]) -> dict[Path, Trial]:
    """The entries whose keywords match a quarter of the latest prompts of their scope, each with its trial."""
    scopes_of, criteria = scopes_by_project(store), store.index.criteria()
    noisy = {}
    for scope in {entry.scope for entry in entries}:
        prompts = store.outcomes.prompts(None if is_shared(scope) else store.scopes_of(scope), _PROMPTS_REPLAYED)
        if len(prompts) < _PROMPTS_NEEDED:
            continue
        sieve, needed = Sieve([text for *_, text in prompts]), _NOISY_FROM * len(prompts)
        replayed: dict[int, tuple[Prompt, list[Path]]] = {}
        for entry in (entry for entry in entries if entry.scope == scope and entry.path in criteria):
            possible = sorted(sieve.may_match(criteria[entry.path]))
            fires: list[Replayed] = []
            for tried, number in enumerate(possible):
                if len(fires) + len(possible) - tried < needed:
                    break
                session, its_scope, time, text = prompts[number]
                if number not in replayed:
                    prompt = Prompt(text)
                    matching = replay().matching(prompt, scopes_of.get(its_scope, []))
                    replayed[number] = prompt, matching[:MOST_BY_KEYWORDS]
                prompt, shown = replayed[number]
                if entry.path in shown:
                    fires.append(Replayed(session, time, text, keywords_held(entry, prompt)))
            if len(fires) >= needed:
                noisy[entry.path] = Trial(entry.keywords, len(prompts), fires)
    return noisy
