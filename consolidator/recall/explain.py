"""What the hook would show for a prompt or a tool call, and why. It looks entries up by token as the index does."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from consolidator.language.keywords import words_of
from consolidator.model import Note
from consolidator.moments.table import ALWAYS, MOST_AT_ONCE, meaning
from consolidator.moments.timing import timing_of
from consolidator.moments.tokens import is_for_a_moment
from consolidator.recall.due import Action, rank
from consolidator.recall.reminders import MOST_BY_KEYWORDS, SHOWN_FROM, Prompt, by_keywords, choose, relevance
from consolidator.scopes import visible_from
from consolidator.store.index.hook_reader import entries_read_for
from consolidator.store.index.reminder_rows import reminder_rows
from consolidator.store.store import Store
from consolidator.store.team import team_rules_in_force

Criteria = dict[str, Any]
_DUE_BECAUSE = {"trigger": "has a trigger that matches", "subject": "has keywords that the edit holds"}


@dataclass(frozen=True)
class Explanation:
    """Why one entry is shown for a text, or is not."""

    entry: Note
    shown: bool
    score: float
    matched: list[str]
    reason: str
    triggered: bool = False
    """Whether the text, taken as a command or a path, would bring it up."""


class Replay:
    """Chooses reminders as the hook does, from entries held in memory."""

    def __init__(self, store: Store, changed: Note | None = None) -> None:
        """`changed` stands in for the entry at its path."""
        self._store = store
        self._entries = [changed if changed and changed.path == e.path else e for e in store.index.entries_as_filed()]
        self._entries += team_rules_in_force(store)
        self._by_token: dict[tuple[str, str], list[tuple[Note, Criteria]]] = {}
        for entry in self._entries:
            rows = reminder_rows(entry)
            criteria = json.loads(rows[0][1]) if rows else {}
            for token, _ in rows:
                self._by_token.setdefault((token, entry.scope), []).append((entry, criteria))
        for (token, _), filed in self._by_token.items():
            if is_for_a_moment(token):
                filed.sort(key=lambda item: -item[1]["given"])

    def _candidates(self, tokens: list[str], scopes: list[str]) -> list[tuple[Note, Criteria]]:
        found = {}
        for token in tokens:
            for scope in visible_from(scopes):
                for entry, criteria in self._by_token.get((token, scope), [])[: entries_read_for(token)]:
                    found[entry.path] = (entry, criteria)
        return [(entry, criteria) for entry, criteria in found.values() if entry.state == "active"]

    def shown(self, prompt: Prompt, scopes: list[str]) -> list[Path]:
        """As for the first prompt of a session: within one, a reminder is also not repeated for 15 minutes."""
        candidates = self._candidates(prompt.tokens(), scopes)
        return [candidates[index][0].path for index in choose(prompt, [criteria for _, criteria in candidates])]

    def matching(self, prompt: Prompt, scopes: list[str]) -> list[Path]:
        """The entries whose keywords match, best first."""
        candidates = self._candidates(prompt.tokens(), scopes)
        return [candidates[index][0].path for index in by_keywords(prompt, [criteria for _, criteria in candidates])]

    def due(self, action: Action, scopes: list[str]) -> dict[Path, str]:
        """The entries that a call brings up, best first, each with its `Action.cause`."""
        found = [(action.cause(cues), entry, cues) for entry, cues in self._candidates(action.tokens(), scopes)]
        due = sorted((item for item in found if item[0]), key=lambda item: rank(item[0], item[2]))
        return {entry.path: cause for cause, entry, _ in due}

    def explain(self, text: str, scopes: list[str]) -> list[Explanation]:
        """One explanation for each entry, beginning with those that are shown."""
        prompt = Prompt(text)
        shown, matching = self.shown(prompt, scopes), self.matching(prompt, scopes)
        causes = self.due(Action("Bash", {"command": text}), scopes)
        triggered = {path for path, cause in causes.items() if cause != "command"}  # as any text would be
        if len(text.split()) == 1 and any(mark in text for mark in "./"):
            triggered |= self.due(Action("Edit", {"file_path": text}), scopes).keys()
        found = [
            replace(self._explain(entry, prompt, scopes, shown, matching), triggered=entry.path in triggered)
            for entry in self._entries
        ]
        return sorted(found, key=lambda e: (shown.index(e.entry.path) if e.shown else len(shown), -e.score))

    def explain_action(self, action: Action, scopes: list[str]) -> list[Explanation]:
        """The same for a tool call."""
        due = self.due(action, scopes)
        shown, found = list(due)[:MOST_AT_ONCE], []
        for entry in self._entries:
            cause = due.get(entry.path, "")
            if entry.path in shown:
                reason = _DUE_BECAUSE.get(cause) or f"is due {meaning(cause)}"
            elif cause:
                reason = f"is due, but only {MOST_AT_ONCE} are shown at once"
            else:
                reason = self._why_not_served(entry, scopes) or f"comes {timing_of(entry).in_words()}"
            found.append(Explanation(entry, entry.path in shown, 0.0, [], reason, bool(cause)))
        return sorted(found, key=lambda e: shown.index(e.entry.path) if e.shown else len(shown))

    def _why_not_served(self, entry: Note, scopes: list[str]) -> str:
        if entry.state != "active":
            return "is only proposed: accept it in `review`" if entry.state == "proposed" else "is retired"
        if entry.scope not in visible_from(scopes):
            return f"belongs to {self._store.projects().id_of(entry.scope)}"
        return ""

    def _explain(
        self, entry: Note, prompt: Prompt, scopes: list[str], shown: list[Path], matching: list[Path]
    ) -> Explanation:
        rows = reminder_rows(replace(entry, state="active", reminder=entry.reminder or entry.description))
        criteria = json.loads(rows[0][1]) if rows else {}
        is_looked_up = any(token in prompt.keys for token, _ in rows)
        score = round(relevance(prompt, criteria), 2) if is_looked_up else 0.0
        matched = keywords_held(entry, prompt)
        if not matched and criteria and (not is_looked_up or (criteria["stated"] and not criteria["actions"])):
            score = 0.0
        if entry.path in matching[:MOST_BY_KEYWORDS]:
            reason = f"matches {', '.join(matched)}" if matched else "matches the words of its reminder"
        elif entry.path in shown:
            asked = min(prompt.moments.intersection(criteria["moments"] + criteria["early"]))
            reason = f"is due {meaning(asked)}, and the prompt leads there"
        elif not_served := self._why_not_served(entry, scopes):
            reason = not_served
        elif entry.path in matching:
            reason = f"matches, but only the best {MOST_BY_KEYWORDS} are shown"
        elif score >= SHOWN_FROM:
            reason = "matches, but another entry matches clearly better, or too many share the keyword"
        elif matched:
            reason = f"scores {score} and needs {SHOWN_FROM}: the prompt is long, or only mentions {', '.join(matched)}"
        elif ALWAYS in entry.moments:
            reason = "is in every brief"
        else:
            reason = f"has no keyword in the prompt ({', '.join(entry.keywords) or 'it has none'})"
        return Explanation(entry, entry.path in shown, score, matched, reason)


def keywords_held(entry: Note, prompt: Prompt) -> list[str]:
    return [keyword for keyword in entry.keywords if (phrase := words_of(keyword)) and prompt.holds(phrase)]
