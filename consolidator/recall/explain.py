"""What the prompt hook would show for a prompt, and why. It looks entries up by token as the index does."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from consolidator.language.keywords import words_of
from consolidator.model import Note
from consolidator.recall.reminders import MOST_REMINDERS, SHOWN_FROM, Prompt, choose, is_triggered, relevance
from consolidator.scopes import visible_from
from consolidator.store.index.hook_reader import ENTRIES_FOR_A_TOKEN
from consolidator.store.index.reminder_rows import reminder_rows
from consolidator.store.store import Store
from consolidator.tool_calls.launchers import unwrap_command
from consolidator.tool_calls.shell import split_commands

Criteria = dict[str, Any]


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
    """Chooses reminders as the prompt hook does, from entries held in memory."""

    def __init__(self, store: Store, changed: Note | None = None) -> None:
        """`changed` stands in for the entry at its path."""
        self._store = store
        self._entries = [changed if changed and changed.path == e.path else e for e in store.index.entries_as_filed()]
        self._by_token: dict[tuple[str, str], list[tuple[Note, Criteria]]] = {}
        for entry in self._entries:
            rows = reminder_rows(entry)
            criteria = json.loads(rows[0][1]) if rows else {}
            for token, _ in rows:
                self._by_token.setdefault((token, entry.scope), []).append((entry, criteria))

    def _candidates(self, prompt: Prompt, scopes: list[str]) -> list[tuple[Note, Criteria]]:
        found = {}
        for token in sorted(prompt.keys):
            for scope in visible_from(scopes):
                for entry, criteria in self._by_token.get((token, scope), [])[:ENTRIES_FOR_A_TOKEN]:
                    found[entry.path] = (entry, criteria)
        return [(entry, criteria) for entry, criteria in found.values() if entry.state == "active"]

    def _ranked(self, prompt: Prompt, scopes: list[str]) -> list[Note]:
        candidates = self._candidates(prompt, scopes)
        return [candidates[index][0] for index in choose(prompt, [criteria for _, criteria in candidates])]

    def shown(self, prompt: Prompt, scopes: list[str]) -> list[Path]:
        """As for the first prompt of a session: within one, a reminder is also not repeated for 15 minutes."""
        return [entry.path for entry in self._ranked(prompt, scopes)[:MOST_REMINDERS]]

    def explain(self, text: str, scopes: list[str]) -> list[Explanation]:
        """One explanation for each entry, beginning with those that are shown."""
        prompt, found = Prompt(text), []
        ranked = [entry.path for entry in self._ranked(prompt, scopes)]
        commands = [
            words
            for command in split_commands(text)
            for words in (command.words, unwrap_command(command.words))
            if words
        ]
        for entry in self._entries:
            is_live = entry.state == "active" and entry.scope in visible_from(scopes)
            triggered = is_live and is_triggered(entry.triggers, commands, [text])
            found.append(replace(self._explain(entry, prompt, scopes, ranked), triggered=triggered))
        return sorted(found, key=lambda e: (ranked.index(e.entry.path) if e.shown else len(ranked), -e.score))

    def _explain(self, entry: Note, prompt: Prompt, scopes: list[str], ranked: list[Path]) -> Explanation:
        rows = reminder_rows(replace(entry, state="active", reminder=entry.reminder or entry.description))
        criteria = json.loads(rows[0][1]) if rows else {}
        is_looked_up = any(token in prompt.keys for token, _ in rows)
        score = round(relevance(prompt, criteria), 2) if is_looked_up else 0.0
        matched = keywords_held(entry, prompt)
        if not matched and criteria and (not is_looked_up or (criteria["stated"] and not criteria["actions"])):
            score = 0.0
        shown = entry.path in ranked[:MOST_REMINDERS]
        if shown:
            reason = f"matches {', '.join(matched)}" if matched else "matches the words of its reminder"
        elif entry.state != "active":
            reason = "is only proposed: accept it in `review`" if entry.state == "proposed" else "is retired"
        elif entry.scope not in visible_from(scopes):
            reason = f"belongs to {self._store.projects().id_of(entry.scope)}"
        elif entry.path in ranked:
            reason = f"matches, but only the best {MOST_REMINDERS} are shown"
        elif score >= SHOWN_FROM:
            reason = "matches, but another entry matches clearly better, or too many share the keyword"
        elif matched:
            reason = f"scores {score} and needs {SHOWN_FROM}: the prompt is long, or only mentions {', '.join(matched)}"
        else:
            reason = f"has no keyword in the prompt ({', '.join(entry.keywords) or 'it has none'})"
        return Explanation(entry, shown, score, matched, reason)


def keywords_held(entry: Note, prompt: Prompt) -> list[str]:
    return [keyword for keyword in entry.keywords if (phrase := words_of(keyword)) and prompt.holds(phrase)]
