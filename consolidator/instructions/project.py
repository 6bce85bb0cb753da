"""Whether a project's own instruction files state a reminder already, or oppose it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from consolidator.clients import all_clients
from consolidator.instructions.files import InstructionFile, instruction_files
from consolidator.instructions.match import judge, sentences_of
from consolidator.instructions.statements import Statement
from consolidator.language.lexicon import says
from consolidator.language.stance import relation, stance_of, terms_in
from consolidator.language.wordlists import words
from consolidator.redact import redact
from consolidator.scopes import is_shared
from consolidator.store.view import View
from consolidator.text.prose import shorten


@dataclass(frozen=True)
class _Rule:
    """One sentence of a statement that is in force."""

    file: Path
    text: str
    is_narrowed: bool
    condition: str


_RULES_BY_SCOPE: WeakKeyDictionary[View, dict[str, list[_Rule]]] = WeakKeyDictionary()


def opposing_instruction(store: View, scope: str, reminder: str) -> str:
    """The file and the statement in force that the reminder opposes, or nothing.

    The files of every client count, since an entry reaches them all. They are read once while the store is open.
    """
    if not reminder or is_shared(scope):
        return ""
    known = _RULES_BY_SCOPE.setdefault(store, {})
    if scope not in known:
        known[scope] = _project_rules(store, scope)
    opposed = next((rule for rule in known[scope] if _opposes(reminder, rule)), None)
    # If the files also say what the reminder says, the other statement is about something else.
    if opposed is None or any(not r.is_narrowed and relation(reminder, r.text) == "same" for r in known[scope]):
        return ""
    return f"{opposed.file}: “{shorten(redact(opposed.text), 200)}”"


def checkouts_of(store: View, scope: str) -> list[Path]:
    """The project's folders that are on disk."""
    scopes = store.scopes_of(scope)
    folders = [folder for project in store.records.projects() if project.slug in scopes for folder in project.folders]
    return [Path(folder) for folder in dict.fromkeys(folders) if os.path.isabs(folder) and os.path.isdir(folder)]


def _project_rules(store: View, scope: str) -> list[_Rule]:
    files = {
        file.path: file
        for checkout in checkouts_of(store, scope)
        for client in all_clients()
        for file in instruction_files(checkout, client)
    }
    return [rule for file in files.values() for rule in _rules_in(file)]


def _rules_in(file: InstructionFile) -> Iterator[_Rule]:
    for statement in file.statements:
        if statement.force == "withdrawn":
            continue
        is_narrowed = file.is_conditional or statement.force == "narrowed"
        for sentence in sentences_of(statement.text):
            if text := _as_meant(sentence, statement):
                yield _Rule(file.path, text, is_narrowed, statement.condition)


def _as_meant(sentence: str, statement: Statement) -> str:
    """Under `Never:`, `Push to main` means `Never push to main`. Nothing, for a sentence that is no rule."""
    if sentence.endswith(("?", "？")):
        return ""
    if statement.force != "forbidden" or says("negation", sentence):
        return sentence
    return f"Never {sentence[0].lower()}{sentence[1:]}" if says("negation", statement.condition) else ""


def _opposes(reminder: str, rule: _Rule) -> bool:
    """A narrowed rule is opposed by a general reminder, but not by one that has a condition of its own."""
    if relation(reminder, rule.text) != "opposite":
        return False
    return not rule.is_narrowed or len(terms_in(reminder) - terms_in(f"{rule.text} {rule.condition}")) <= 1


class LoadedRules:
    """What one client is told by a checkout's files in every session."""

    def __init__(self, files: list[InstructionFile]) -> None:
        loaded = [file for file in files if not file.is_conditional]
        self._statements = [statement for file in loaded for statement in file.statements]
        self._rules = [rule for file in loaded for rule in _rules_in(file)]
        self._terms = terms_in(" ".join(statement.text for statement in self._statements))
        self._idle = terms_in(" ".join(words("adds_nothing")))

    def state(self, reminder: str) -> bool:
        """Whether they say all that the reminder says, with no condition. In doubt they do not."""
        terms = stance_of(reminder).terms - self._idle
        if not terms or not terms <= self._terms:
            return False
        same = [rule.text for rule in self._rules if not rule.is_narrowed and self._says_the_same(reminder, rule.text)]
        # Each wording is judged in its context, which may withdraw it or make an exception.
        wordings = dict.fromkeys([reminder, *same])
        return any(judge(wording, self._statements).verdict == "full" for wording in wordings)

    def _says_the_same(self, reminder: str, sentence: str) -> bool:
        if says("narrowing", sentence) != says("narrowing", reminder) or relation(reminder, sentence) != "same":
            return False
        mine, theirs = stance_of(reminder), stance_of(sentence)
        clauses = (theirs.terms, *theirs.clauses) if not says("condition", sentence) else (theirs.terms,)
        return any(mine.terms - self._idle == terms - self._idle for terms in clauses)
