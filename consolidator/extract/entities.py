"""Finds and ranks the things that a session was about."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from consolidator.extract.facts import Entity
from consolidator.extract.mentions import Mentions
from consolidator.extract.packages import declared_in, imported_in, installed_by
from consolidator.extract.steps import OUTSIDE, Step
from consolidator.language.lexicon import technologies
from consolidator.language.nouns import DomainNouns
from consolidator.language.speech import own_lines
from consolidator.language.wordlists import words
from consolidator.text.patterns import lazy

_WORD = lazy(r"[A-Za-z0-9_][A-Za-z0-9_+#]*(?:[.-][A-Za-z0-9_]+)*")
_SYMBOL = lazy(r"[A-Za-z][a-z0-9]++[A-Z][A-Za-z0-9]*+|[A-Za-z][A-Za-z0-9]++(?:_[A-Za-z0-9]++)++")
_DEFINITION = lazy(r"\b(?:def|class|func|fn|function|struct|interface|enum) (?:\([^)\n]{0,60}\) )?([A-Za-z]\w{3,60})")
_ERROR_CODE = lazy(
    r"TS\d{4,5}|E0\d{3}|CS\d{4}|CVE-\d{4}-\d+|ORA-\d{5}|ERR_[A-Z_]{4,}|SIG(?:SEGV|ABRT|BUS)|(?:[A-Z][a-z]+)+(?:Error|Exception)"
    r"|E(?:NOENT|ACCES|PERM|EXIST|PIPE|MFILE|NOSPC|NOTFOUND|ADDRINUSE|TIMEDOUT|RESOLVE|CONN[A-Z]+)"
)
_HTTP_STATUS = lazy(r"(?:HTTP|[Ss]tatus(?: code)?):? ([45]\d\d)\b")
_URL = lazy(r"https?://\S+")
_NOT_SYMBOLS = {"github", "macos", "iphone", "ipad", "youtube", "openai", "chatgpt", "linkedin", "macbook", "vscode",
                "devops", "coderabbit", "websearch", "webfetch", "todowrite", "askuserquestion", "node_modules",
                "opencode", "tasklist"}  # fmt: skip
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


@cache
def _phrases(only_ascii: bool) -> list[tuple[str, str]]:
    """Spellings that are not one Latin word, and so are searched for as text."""
    return [
        (f" {form}" if form.startswith(".") else form, name)
        for form, name in technologies().spellings.items()
        if not _WORD.fullmatch(form) and (form.isascii() or not only_ascii)
    ]


def _technologies_in(text: str, found_words: set[str]) -> set[str]:
    known, lowered = technologies(), text.lower()
    found = {known.spellings[word] for word in known.spellings.keys() & map(str.lower, found_words)}
    found.update(name for form, name in _phrases(text.isascii()) if form in lowered)
    for word in known.exact.keys() & found_words:
        # `Go ahead` and `React to it` open a sentence, `in Go` does not.
        may_be_everyday_word = word in words("also_technologies")
        if not may_be_everyday_word or re.search(rf"(?:[a-z,] |[^\x00-\x7f]){word}(?![a-z])", text):
            found.add(known.exact[word])
    return found


def _words_in(text: str) -> set[str]:
    return set(_WORD.findall(_URL.sub(" ", text) if "://" in text else text))


def _names_by_kind(text: str, found_words: set[str]) -> list[tuple[str, str]]:
    found = [("technology", name) for name in sorted(_technologies_in(text, found_words))]
    for word in sorted(word for word in found_words if len(word) > 4 and ("_" in word or not word[1:].islower())):
        if _ERROR_CODE.fullmatch(word):
            found.append(("error", word))
        elif _SYMBOL.fullmatch(word) and len(word) < 60:
            lowered = word.lower()
            if lowered not in _NOT_SYMBOLS and lowered not in technologies().spellings:
                found.append(("symbol", word))
    if "HTTP" in text or "tatus" in text:
        found += [("error", f"HTTP {status}") for status in _HTTP_STATUS.findall(text)]
    return found


def named_in(text: str) -> list[str]:
    """The technologies, error codes and symbols that one piece of text names."""
    return list(dict.fromkeys(name for _, name in _names_by_kind(text, _words_in(text))))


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
        found_words = _words_in(own)
        self._words[how].update(word for word in found_words if "." in word)
        for kind, name in _names_by_kind(own, found_words):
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
                    if not name.lower().startswith("test") and _SYMBOL.fullmatch(name):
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
        for kind, name in _names_by_kind(text, _words_in(text)):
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
