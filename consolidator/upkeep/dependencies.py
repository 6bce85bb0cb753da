"""What a note relies on in its repository, and whether a later decision replaces an earlier one."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from consolidator.extract.corrections.wording import paths_in
from consolidator.language.lexicon import pattern, says, technologies
from consolidator.language.names import named_in
from consolidator.language.nouns import is_common
from consolidator.language.stance import as_term, relation, stance_of, terms_in
from consolidator.language.wordlists import words
from consolidator.model import Note
from consolidator.text.patterns import lazy
from consolidator.text.prose import sentences
from consolidator.upkeep.manifests import package_name

Reference = tuple[str, str]
"""`file`, `script` or `package`, and the name."""

_SCRIPT = lazy(r"\b(?:(make|just)|(?:npm|pnpm|yarn|bun)(?: run)?) ([A-Za-z][\w:.-]*\w)", re.ASCII)
_NAME = lazy(r"@?[A-Za-z][\w./-]*\w", re.ASCII)
_REMEDY = lazy(r"(?m)^(?:- (editing|running) (.*)|`{1,3} ?(.*?) ?`{1,3} failed with)")


@dataclass(frozen=True)
class _Choice:
    taken: frozenset[str]
    dropped: frozenset[str]
    purpose: frozenset[str]


def references_of(note: Note) -> set[Reference]:
    """Candidates only. A word that names nothing does no harm: only what the repository once had is ever flagged."""
    if note.kind == "fix":
        lines = _REMEDY.findall(note.body)
        edited = [path for verb, rest, _ in lines if verb == "editing" for path in re.findall(r"`([^`]+)`", rest)]
        commands = [command or rest.strip("` ") for verb, rest, command in lines if verb != "editing"]
        installed = [c for c in commands if re.search(r"\b(?:install|add|get|require)\b", c)]
        names = [word for command in installed for word in _NAME.findall(command)[2:]]
        return {("file", path) for path in edited} | _named(" ; ".join(commands), names)
    statement = note.reminder if note.kind == "feedback" else note.title
    gone = _choice(statement).dropped
    stated = {word.lower() for word in (*note.keywords, *note.entities, *re.findall(r"`([^`]+)`", statement))}
    # `Open pull requests` does not rely on a package.
    candidates = [w for w in _NAME.findall(statement) if w.lower() in stated or not is_common(w.lower())]
    found = _named(statement, [word for word in candidates if as_term(word.lower()) not in gone])
    # That something unwanted is gone shows that the rule was followed.
    unwanted = " ".join(match[0] for match in pattern("keeping_out").finditer(statement))
    return {(kind, name) for kind, name in found if kind == "package" or not _is_unwanted(kind, name, unwanted, gone)}


def _is_unwanted(kind: str, name: str, kept_out: str, gone: frozenset[str]) -> bool:
    return name in kept_out if kind == "file" else as_term(name.partition(" ")[2]) in gone


def _named(text: str, packages: list[str]) -> set[Reference]:
    paths = (path.removesuffix("/**").removeprefix("./").rstrip("/") for path in paths_in(text))
    return (
        {("file", path) for path in paths if path and "*" not in path}
        | {("script", f"{runner or 'npm'} {name}") for runner, name in _SCRIPT.findall(text)}
        | {("package", package_name(name)) for name in packages}
    )


@lru_cache(maxsize=4096)
def _choice(statement: str) -> _Choice:
    stance = stance_of(statement)
    dropped = stance.unwanted | _captured_terms("leaving", statement)
    return _Choice(stance.terms - dropped, dropped, _captured_terms("purpose", statement))


def _captured_terms(name: str, statement: str) -> frozenset[str]:
    captured = [group for match in pattern(name).finditer(statement) for group in match.groups() if group]
    return terms_in(" ".join(captured))


def _statement(decision: Note) -> str:
    """The title may have been shortened."""
    said = [sentence for cited in decision.evidence[:1] for sentence in sentences(cited.quote)]
    return said[0] if said and decision.title.endswith("…") else decision.title


def subjects_of(decision: Note) -> set[str]:
    """Two decisions can bear on each other only if they share one of these."""
    stance = stance_of(_statement(decision))
    subjects = _canonical(stance.terms)
    if stance.names_a_tool:
        subjects.add("a tool")
    return subjects


def _canonical(terms: frozenset[str]) -> set[str]:
    return {_technology_stems().get(term, term) for term in terms}


@cache
def _technology_stems() -> dict[str, str]:
    return {as_term(spelling): as_term(name.lower()) for spelling, name in technologies().spellings.items()}


def replaces(later: Note, earlier: Note) -> bool:
    old, new = _choice(_statement(earlier)), _choice(_statement(later))
    if old.purpose and new.purpose and old.purpose.isdisjoint(new.purpose):
        return False
    title = _statement(earlier)
    names = [*named_in(title), *(word for word in _NAME.findall(title)[1:] if not is_common(word.lower()))]
    chosen = terms_in(" ".join(names)) & old.taken - old.purpose
    # `Do not use Postgres in unit tests` only narrows a choice: a replacement names another, or says no more.
    dropping = terms_in(" ".join(words("dropping_words")))
    says_no_more = _canonical(new.taken | new.dropped) - dropping <= _canonical(old.taken | old.dropped)
    is_dropped = bool(_canonical(chosen) & _canonical(new.dropped - new.purpose))
    if is_dropped and (says_no_more or says("substituting", _statement(later))):
        return True
    return (says_no_more or not new.dropped) and relation(_statement(later), title) == "opposite"
