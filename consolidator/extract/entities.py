"""Finds and ranks the things that a session was about."""

import posixpath
from collections import Counter
from dataclasses import dataclass, field

from consolidator.extract.facts import Entity
from consolidator.extract.mentions import Mentions
from consolidator.extract.packages import declared_in, imported_in, installed_by
from consolidator.extract.steps import OUTSIDE, Step
from consolidator.language.lexicon import technologies
from consolidator.language.names import SYMBOL, names_by_kind, words_in
from consolidator.language.nouns import DomainNouns
from consolidator.language.speech import own_lines
from consolidator.text.patterns import lazy

_DEFINITION = lazy(r"\b(?:def|class|func|fn|function|struct|interface|enum) (?:\([^)\n]{0,60}\) )?([A-Za-z]\w{3,60})")
_GENERATED = lazy(r"(?:\.lock|-lock\.\w+|\.sum|\.log|\.gitignore|\.snap)$")

_LIMIT = 12
_LIMIT_BY_KIND = {"technology": 5, "package": 4, "file": 4, "symbol": 3, "error": 2, "term": 3}
_THRESHOLD = 3.0
_MAX_CANDIDATES = 5000
_MAX_TEXT = 200_000
# How much one sighting counts, and the most that sightings of that sort can add up to.
_WEIGHTS = {
    "prompt": (3.0, 12.0), "reply": (0.75, 4.5), "edited": (3.0, 9.0), "installed": (5.0, 5.0), "imported": (3.0, 3.0),
    "ran": (3.0, 4.0), "language": (1.5, 3.5), "defined": (1.4, 1.4), "failed": (3.0, 6.0), "read": (0.75, 1.0),
}  # fmt: skip


@dataclass(slots=True)
class _Candidate:
    name: str
    kind: str
    sightings: Counter[str]

    @property
    def score(self) -> float:
        return sum(min(_WEIGHTS[how][0] * count, _WEIGHTS[how][1]) for how, count in self.sightings.items())


@dataclass(slots=True)
class Entities:
    """Scores each technology, package, file, symbol, error and term by how the session touched it."""

    _project: str
    """Its name, folded."""
    _candidates: dict[str, _Candidate] = field(default_factory=dict)
    _nouns: DomainNouns = field(default_factory=DomainNouns)
    _said: dict[str, list[str]] = field(default_factory=lambda: {"prompt": [], "reply": []})
    _words: dict[str, Counter[str]] = field(default_factory=lambda: {"prompt": Counter(), "reply": Counter()})
    _room: dict[str, int] = field(default_factory=lambda: {"prompt": _MAX_TEXT, "reply": _MAX_TEXT})

    def _note(self, kind: str, name: str, how: str) -> None:
        if kind == "package" and (canonical := technologies().canonical(name)) != name:
            kind, name = "technology", canonical
        key = name.lower()
        candidate = self._candidates.get(key)
        if candidate is None:
            if len(self._candidates) >= _MAX_CANDIDATES:
                return
            candidate = self._candidates[key] = _Candidate(name, kind, Counter())
        elif kind == "package" and candidate.kind == "symbol":
            candidate.kind = kind
        candidate.sightings[how] += 1

    def see_text(self, text: str, how: str) -> None:
        if self._room[how] <= 0:
            return
        own = "\n".join(own_lines(text))[:3000] if how == "prompt" else text[:3000]
        self._room[how] -= len(own) + 20
        self._said[how].append(own)
        found_words = words_in(own)
        self._words[how].update(word for word in found_words if "." in word)
        for kind, name in names_by_kind(own, found_words):
            self._note(kind, name, how)
        if how == "prompt":
            self._nouns.see_prompt(own)
            if len(own) < len(text.strip()):
                self._note_errors(text)

    def see_step(self, step: Step, error: str) -> None:
        known = technologies()
        for command, core in step.commands:
            for program in {*command.words[:1], *core[:1]} & known.programs.keys():
                if "-c" not in core[1:2] and "-e" not in core[1:2] and not command.heredoc:
                    self._note("technology", known.programs[program], "ran")
            for name in installed_by(core):
                self._note("package", name, "installed")
        for edit in step.edits:
            if edit.path.startswith(OUTSIDE) or _GENERATED.search(edit.path):
                continue
            self._note("file", edit.path, "edited")
            if language := known.endings.get(edit.path.rpartition(".")[2]):
                self._note("technology", language, "language")
                for name in _DEFINITION.findall(edit.added):
                    if not name.lower().startswith("test") and SYMBOL.fullmatch(name):
                        self._note("symbol", name, "defined")
            for name in declared_in(edit):
                self._note("package", name, "installed")
            for name in imported_in(edit):
                self._note("package", name, "imported")
        if step.read and not step.read.startswith(OUTSIDE):
            self._note("file", step.read, "read")
        if error:
            self._note_errors(error)

    def _note_errors(self, text: str) -> None:
        for kind, name in names_by_kind(text, words_in(text)):
            if kind == "error" and name != "AssertionError":
                self._note(kind, name, "failed")

    def result(self) -> list[Entity]:
        said = {how: "\n".join(texts) for how, texts in self._said.items()}
        files = [candidate for candidate in self._candidates.values() if candidate.kind == "file"]
        for how, counts in self._words.items():
            for file in files:
                file.sightings[how] = counts[posixpath.basename(file.name).lstrip(".")]
        # An import of the project's own module names no package.
        own = {self._project, *(part.lower().partition(".")[0] for file in files for part in file.name.split("/"))}
        scored = [
            (candidate.score, candidate.kind, candidate.name)
            for key, candidate in self._candidates.items()
            if not (candidate.sightings.keys() == {"imported"} and own.intersection(key.split("/")[-2:]))
        ]
        taken = {*self._candidates, *technologies().spellings, self._project}
        scored += [(score, "term", name) for name, score in self._nouns.result(said["reply"]) if name not in taken]
        chosen: list[Entity] = []
        mentions = Mentions(said["prompt"], said["reply"], self._project)
        for score, kind, name in sorted(scored, key=lambda item: (-item[0], item[2])):
            # A short session mentions nothing often, so it gets by on less.
            threshold = _THRESHOLD if len(chosen) >= _LIMIT // 2 or kind == "term" else _THRESHOLD / 2
            if score >= threshold and sum(entity.kind == kind for entity in chosen) < _LIMIT_BY_KIND[kind]:
                chosen.append(mentions.entity(name, kind))
                if len(chosen) == _LIMIT:
                    break
        return chosen
