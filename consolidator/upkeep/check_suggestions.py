"""Reads a check out of an entry's words. A rule with a condition gets none, since the check would deny too much."""

import re
from collections.abc import Iterator

from consolidator.enforcement.checks import ACTS, Check
from consolidator.enforcement.commands import is_command
from consolidator.enforcement.holds import held_at
from consolidator.enforcement.lines import problem_with
from consolidator.extract.corrections.wording import triggers_from
from consolidator.language.lexicon import pairs, pattern, says, technologies
from consolidator.language.stance import stance_of, terms_in
from consolidator.language.wordlists import words
from consolidator.model import Note
from consolidator.moments.table import general
from consolidator.text.patterns import lazy
from consolidator.tool_calls.runs import runs_in

HOLD = Check("hold")
_QUOTED = lazy(r"`([^`]{1,100})`|「([^「」]{1,100})」|\"([^\"]{1,100})\"")
_PLAIN_WORDS = lazy(r"[\w./:=*@-]++(?: [\w./:=*@-]++)*+", re.ASCII)
_PATH = lazy(r"[\w.*/@-]++", re.ASCII)
_FILE_ENDINGS = ("json", "lock", "yaml", "yml", "toml", "md", "txt", "env", "sum", "xml", "html", "snap", "ini", "cfg")


def suggest_checks(entry: Note) -> list[Check]:
    """Where no check decides the rule, a hold at least puts it before the agent in time."""
    moments, triggers = held_at(entry)
    can_be_held = bool(triggers) or not {*ACTS, "command"}.isdisjoint(general(moments))
    return deciding_checks(entry) or ([HOLD] if can_be_held else [])


def deciding_checks(entry: Note) -> list[Check]:
    """The checks that tell by themselves whether the rule is kept."""
    checks = list(_requirements(entry.reminder))
    if not checks and not says("limits_a_ban", entry.reminder):
        checks = [*_quoted_bans(entry.reminder)] or [*_banned_triggers(entry)]
    return [check for check in dict.fromkeys(checks) if not (problem_with(check) or _denies_the_advice(entry, check))]


def forbidden_triggers(reminder: str, triggers: list[str]) -> list[str]:
    """The triggers that the rule rules out whole. `Never push to main` does not forbid `git push`."""
    return [trigger for trigger in triggers if _is_ruled_out(reminder, trigger)]


def _is_ruled_out(reminder: str, named: str, also_idle: frozenset[str] = frozenset()) -> bool:
    stance = stance_of(reminder)
    terms = _bare(terms_in(named)) - {"git"}
    idle = _bare(terms_in(" ".join(words("idle_in_a_ban"))) | stance.wanted | also_idle) | {"git"}
    return bool(terms) and any(terms <= _bare(clause) <= terms | idle for clause in stance.forbidden)


def _bare(terms: frozenset[str]) -> frozenset[str]:
    return frozenset(term.lstrip("-") for term in terms)


def _banned_triggers(entry: Note) -> Iterator[Check]:
    for trigger in forbidden_triggers(entry.reminder, entry.triggers or triggers_from(entry.reminder)):
        yield Check("protect" if _is_path(trigger) else "deny-command", trigger)


def _quoted_bans(reminder: str) -> Iterator[Check]:
    quoted = [found[found.lastindex or 0].strip() for found in _QUOTED.finditer(reminder)]
    language, glob = _files_named(_QUOTED.sub(" ", reminder))
    # Each stands in the sentence as one word, so that its own words and signs are not read as prose.
    names = {text: f"quoted{number}" for number, text in enumerate(quoted)}
    sentence = _QUOTED.sub(lambda found: f" {names[found[found.lastindex or 0].strip()]} ", reminder)
    for text, name in names.items():
        if not _is_ruled_out(sentence, name, terms_in(" ".join([language, *names.values()]))):
            continue
        if _is_a_command(text):
            yield Check("deny-command", text)
        elif _is_path(text):
            if says("changes_a_file", reminder):
                yield Check("protect", text)
        elif text.startswith("-"):
            if text == "--no-verify":  # of any other option, the program is not known
                yield Check("deny-command", f"git {text}")
        else:
            yield Check("forbid-text", text, glob)


def _files_named(text: str) -> tuple[str, str]:
    """The programming language that the text names, and the glob of its files."""
    known = technologies()
    for word in _PATH.findall(text):
        name = known.canonical(word.rstrip("."))
        if endings := [ending for ending, language in known.endings.items() if language == name]:
            return word, f"*.{endings[0]}" if len(endings) == 1 else f"*.{{{','.join(endings)}}}"
    return "", ""


def _is_a_command(text: str) -> bool:
    program = text.partition(" ")[0]
    return program in technologies().programs or program in words("plain_programs") or program.startswith("./")


def _is_path(text: str) -> bool:
    ending = text.rpartition(".")[2] if "." in text else ""
    is_known_file = ending in _FILE_ENDINGS or ending in technologies().endings
    return _PATH.fullmatch(text) is not None and ("/" in text or "*" in text or is_known_file)


def _requirements(reminder: str) -> Iterator[Check]:
    acts = [act for act, phrase in pairs("before_an_act") if re.search(phrase, reminder, re.IGNORECASE)]
    if not acts or (says("negation", reminder) and not says("not_without", reminder)):
        return
    rest = reminder
    for _, phrase in pairs("before_an_act"):
        rest = re.sub(phrase, ",", rest, flags=re.IGNORECASE)
    commands = [found[found.lastindex or 0] for found in _QUOTED.finditer(rest)] or _unquoted_commands(rest)
    for command in (part.strip() for text in commands for part in text.split("&&")):
        if _is_a_command(command) and not command.startswith("git "):
            yield from (Check("require", command, act) for act in acts)


def _unquoted_commands(text: str) -> list[str]:
    """Each from a program's name up to the first word of prose."""
    found = []
    for stretch in _PLAIN_WORDS.findall(text):
        for part in pattern("ends_a_command").split(stretch.rstrip(".")):
            if _is_a_command(part.strip()) and not says("make_as_a_verb", part):
                found.append(part.strip())
    return found


def _denies_the_advice(entry: Note, check: Check) -> bool:
    """`Use uv run pytest, not pytest`: the check would deny the launcher too."""
    if check.kind != "deny-command":
        return False
    quoted = [found[found.lastindex or 0] for found in _QUOTED.finditer(entry.reminder)]
    launched = [run for text in quoted + _unquoted_commands(entry.reminder) for run in runs_in(text)]
    return any(is_command(run, check.value) and not check.value.startswith(run.forms[0][0]) for run in launched)
