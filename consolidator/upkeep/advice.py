"""What to do about an entry that does not work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from consolidator.enforcement.checks import Check
from consolidator.enforcement.lines import options_of
from consolidator.extract.corrections.wording import keywords_from
from consolidator.language.nouns import is_vague
from consolidator.language.speech import is_acknowledgement
from consolidator.language.stance import as_term, stance_of
from consolidator.model import Note
from consolidator.notes.entry import Wording
from consolidator.observations import Observation
from consolidator.recall.due import Action
from consolidator.recall.explain import Replay
from consolidator.recall.reminders import Prompt
from consolidator.store.ledger.frequencies import Frequencies
from consolidator.store.ledger.observations import as_observation
from consolidator.store.ledger.outcomes import Occurrence
from consolidator.store.store import Store
from consolidator.text.prose import count_of, digest, shorten
from consolidator.upkeep.backtest import Trial
from consolidator.upkeep.check_suggestions import deciding_checks, suggest_checks
from consolidator.upkeep.effect import EntryEffect
from consolidator.upkeep.noise import noisy_entries

_IGNORED_FROM = 2
_MISSES_STUDIED = 3
_SHARES = ((0.9, "nearly all"), (0.62, "most"), (0.45, "half of all"), (0.3, "a third of all"), (0, "a quarter of all"))


@dataclass(frozen=True)
class Advice:
    """A suggestion to make an entry a hook, or to narrow or widen what brings it up."""

    entry: Note
    kind: Literal["enforce", "narrow", "widen"]
    message: str
    basis: object
    """Advice that the user turned down comes back when this changes."""
    mend: Wording | None = None
    """The change that accepting the advice makes."""
    checks: tuple[Check, ...] = ()
    """The checks that accepting it switches on."""

    def ruling_id(self, store: Store) -> str:
        return f"advice:{digest(store.identity_of(self.entry), self.kind, self.basis)[:12]}"


def advice_on(store: Store, effects: list[EntryEffect]) -> list[Advice]:
    """Noise and misses are judged by replaying prompts on today's keywords, so advice that was followed goes away."""
    active = [effect for effect in effects if effect.entry.state == "active" and effect.entry.reminder]
    if not active:
        return []
    replay = cache(lambda: Replay(store))  # slow to make for many entries, and often not needed
    frequencies = store.ledger.frequencies()
    noisy = noisy_entries(store, replay, [effect.entry for effect in active])
    found: list[Advice] = []
    for effect in active:
        found += _enforce(store, effect)
        if trial := noisy.get(effect.entry.path):
            found.append(_narrow(effect.entry, trial))
        if effect.missed:
            found += _widen(store, replay(), frequencies, effect)
    ruled_on = {record.id for record in store.records.forgotten()}
    return [advice for advice in found if advice.ruling_id(store) not in ruled_on]


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count) or count_of(count, "time")


def _enforce(store: Store, effect: EntryEffect) -> Iterator[Advice]:
    """A check that decides the rule is offered after one repeat. Other advice waits for a second."""
    entry, ignored = effect.entry, len(effect.ignored)
    if not ignored or store.enforced.of(entry):
        return
    checks = deciding_checks(entry)
    if ignored < _IGNORED_FROM and not checks:
        return
    checks = checks or suggest_checks(entry)
    if checks:
        how = f"`consolidator enforce {entry.path.name} {' '.join(map(options_of, checks))}`"
    else:
        how = f"`consolidator enforce {entry.path.name}`; or if no program can judge it, `promote --to skill`"
    message = f"shown {times(effect.shown)}, corrected again {times(ignored)}: make it a hook ({how})"
    folder = store.folder_of(entry.path)
    offered = tuple(checks) if folder and folder.writable else ()
    yield Advice(entry, "enforce", message, ignored // _IGNORED_FROM, checks=offered)


def _narrow(entry: Note, trial: Trial) -> Advice:
    counts = trial.by_keyword
    broad = [keyword for keyword, count in counts.items() if 3 * count >= len(trial.fires)]
    broad = broad or [keyword for keyword, count in counts.items() if count][:3]
    kept = [keyword for keyword in entry.keywords if keyword not in broad]
    share = next(words for least, words in _SHARES if trial.share >= least)
    mend = f"narrow these keywords: {', '.join(broad)}" if broad else "give it keywords of its own"
    message = f"fires on {share} prompts ({len(trial.fires)} of {trial.prompts}): {mend}"
    wording = Wording("", kept) if broad and not all(map(is_vague, kept)) else None
    return Advice(entry, "narrow", message, entry.keywords, wording)


def _widen(store: Store, replay: Replay, frequencies: Frequencies, effect: EntryEffect) -> Iterator[Advice]:
    entry, lead = effect.entry, "corrected again, but the reminder was not shown"
    for relapse in reversed(effect.missed[-_MISSES_STUDIED:]):
        session = store.sessions.get(relapse.session)
        request, calls = _turn_before(store, relapse)
        if session is None or request is None:
            continue
        scopes, prompt = store.scopes_of(session.scope), Prompt(request.text)
        actions = [Action(call.tool.name, call.tool.input, call.cwd, session.root) for call in calls if call.tool]
        if entry.path in replay.shown(prompt, scopes) or any(entry.path in replay.due(a, scopes) for a in actions):
            continue
        commands = [words for action in actions for words in action.commands]
        basis = (relapse.session, effect.corrected)
        forbidden = [words[0] for words in commands if as_term(words[0]) in stance_of(entry.reminder).unwanted]
        if forbidden:
            program = forbidden[0]
            mend = Wording(triggers=[*entry.triggers, program])
            yield Advice(entry, "widen", f"{lead}: add this trigger: {program}", basis, mend)
            return
        for keyword in keywords_from(prompt.text[:400], lambda word: frequencies.is_frequent(word, "")):
            mend = Wording("", [*entry.keywords, keyword])
            if entry.path in Replay(store, replace(entry, keywords=mend.keywords)).shown(prompt, scopes):
                message = f"{lead}: add this keyword: {keyword} (from “{shorten(request.text, 60)}”)"
                yield Advice(entry, "widen", message, basis, mend)
                return


def _turn_before(store: Store, relapse: Occurrence) -> tuple[Observation | None, list[Observation]]:
    """The request that the agent got wrong, and its tool calls since."""
    request, calls = None, list[Observation]()
    for observation in map(as_observation, store.ledger.rows_of(relapse.session)):
        if observation.kind == "prompt":
            if observation.time >= relapse.time or digest(observation.text.split()) == relapse.prompt:
                break
            if not is_acknowledgement(observation.text):
                request, calls = observation, []
        elif observation.tool:
            calls.append(observation)
    return request, calls
