"""`consolidator status`."""

from collections import Counter
from dataclasses import asdict

import click

from consolidator.cli.context import app, json_option
from consolidator.cli.output import print_json, say
from consolidator.enforcement.lines import options_of
from consolidator.llm.status import Status, status_of
from consolidator.recall.standing import crowded_out
from consolidator.review.queue import review_queue
from consolidator.review.team import Teammates
from consolidator.store.ledger.spend import Spent
from consolidator.store.project_doubts import doubts_about
from consolidator.sync.state import SyncState
from consolidator.text.prose import count_of
from consolidator.upkeep.advice import Advice, advice_on, times
from consolidator.upkeep.check_states import CheckState, check_states, denial_count
from consolidator.upkeep.effect import EntryEffect, effects_of
from consolidator.upkeep.staleness import flag_stale_notes_if_unlocked

_MOST_ADVICE = 5


@click.command("status")
@json_option
def status_command(as_json: bool) -> None:
    """Count what is stored, and say how the entries are doing and what the model has cost."""
    with app().open("read") as store:
        sessions, observations, empty = store.ledger.counts()
        projects, notes, states, names = store.projects(), Counter[str](), Counter[str](), set()
        for scope, kind, state, count in store.index.counts():
            notes[kind] += count
            states[state] += count
            names.add(projects.id_of(scope))
        spooled = sum(not path.name.startswith(".") for path in store.home.spool.glob("*"))
        flag_stale_notes_if_unlocked(store)
        llm, stale, outcomes = status_of(store), store.stale_flags.reasons(), effects_of(store)
        advice, pruned = advice_on(store, outcomes), store.retention.count()
        left_out = crowded_out(store)
        checks, denials = check_states(store), denial_count(store)
        team_waiting = len(review_queue(store, [Teammates]))
        doubts = doubts_about(projects, store.records.forgotten())
    empty_share = round(empty / max(1, observations.get("tool", 0)), 3)
    synced = SyncState.load(store.home)
    if as_json:
        print_json(
            {
                "home": store.home.root,
                "sessions": sessions,
                "observations": observations,
                "empty_observations": empty,
                "empty_share": empty_share,
                "projects": sorted(filter(None, names)),
                "notes": dict(notes),
                "states": dict(states),
                "team_waiting": team_waiting,
                "spooled": spooled,
                "paused": store.pause or None,
                "llm": asdict(llm),
                "sync": synced.as_json() if synced.remote else None,
                "pruned_sessions": pruned,
                "outcomes": [_outcome_json(outcome) for outcome in outcomes if outcome.shown or outcome.corrected],
                "advice": [{"path": item.entry.path, "kind": item.kind, "message": item.message} for item in advice],
                "left_out_of_brief": [entry.path for entry in left_out],
                "checks": [_check_json(state) for state in checks],
                "denials": denials,
                "stale": [{"path": path, "reason": reason} for path, reason in stale.items()],
            }
        )
        return
    say(f"Home          {store.home.root}")
    say(f"Sessions      {sessions:,} in {count_of(len(names - {None}), 'project')}")
    if doubts:
        say(f"              {count_of(len(doubts), 'pair')} of them may be one project: see `consolidator projects`")
    say(f"Observations  {_counted(observations)}")
    say(f"Empty         {empty_share:.0%} of tool calls have no output")
    say(f"Notes         {_counted(notes)}")
    if team_waiting:
        say(f"Team          {count_of(team_waiting, 'rule')} waiting for your yes in `consolidator review`")
    say(f"Spool         {count_of(spooled, 'file')} waiting")
    if synced.remote or store.config.sync_auto:
        say(f"Sync          {synced.health(store.config.sync_auto)[1]}")
    if llm.enabled or llm.total.requests or llm.failing:
        _print_llm(llm)
    _print_outcomes(outcomes, advice)
    if left_out:
        say(f"Brief         Too full for {count_of(len(left_out), '`always` rule')}, such as “{left_out[0].reminder}”")
        say("              Retire some, or give them a moment: `consolidator review --edit ENTRY --when MOMENT`")
    _print_checks(checks, denials)
    if stale:
        say(f"Stale         {count_of(len(stale), 'note')} may no longer be true: see `consolidator review`")


def _outcome_json(outcome: EntryEffect) -> dict[str, object]:
    return {
        "path": outcome.entry.path,
        "reminder": outcome.entry.reminder,
        "shown": outcome.shown,
        "last_shown": outcome.last_shown or None,
        "corrected_again": outcome.corrected,
        "corrected_after_shown": len(outcome.ignored),
    }


def _print_outcomes(outcomes: list[EntryEffect], advice: list[Advice]) -> None:
    shown = [outcome for outcome in outcomes if outcome.shown]
    if shown or any(outcome.corrected for outcome in outcomes):
        count, ignored = sum(outcome.shown for outcome in shown), sum(len(outcome.ignored) for outcome in shown)
        missed = sum(len(outcome.missed) for outcome in outcomes)
        lead = f"{count_of(len(shown), 'entry', 'entries')} shown {times(count)}"
        say(f"Reminders     {lead}; corrected again {times(ignored)} after one was shown, {times(missed)} without")
    for item in advice[:_MOST_ADVICE]:
        say(f"              “{item.entry.reminder}” {item.message}")
    if advice:
        say(f"              {count_of(len(advice), 'piece')} of advice for `consolidator review`")


def _check_json(state: CheckState) -> dict[str, object]:
    return {
        "path": state.path,
        "reminder": state.reminder,
        "checks": list(map(options_of, state.checks)),
        "denials": state.denials.count,
        "last_denial": state.denials.last,
        "mismatch": state.mismatch or None,
    }


def _print_checks(states: list[CheckState], denials: int) -> None:
    if states or denials:
        count = sum(len(state.checks) for state in states)
        say(f"Checks        {count:,} on; {count_of(denials, 'denial')}")
    for state in states[:_MOST_ADVICE]:
        if state.denials.count:
            say(f"              “{state.reminder}” stopped an agent {times(state.denials.count)}")
    for state in states:
        if state.mismatch:
            say(f"              “{state.reminder}”: {state.mismatch}")


def _print_llm(llm: Status) -> None:
    say(f"Model today   {_spent(llm.today)}, of {llm.daily_tokens:,} a day")
    say(f"Model in all  {_spent(llm.total)}")
    batches = count_of(llm.open_batches, "open batch", "open batches")
    say(f"Model's work  {count_of(llm.pending_sessions, 'session')} pending, {batches}")
    for cause, count in list(llm.failing.items())[:3]:
        say(f"              {count_of(count, 'item')} failed: {cause}")
    if llm.given_up:
        say(f"              {count_of(llm.given_up, 'item')} given up: `consolidator run --llm --retry` tries again")


def _spent(spent: Spent) -> str:
    estimated = f", {spent.estimated_tokens:,} of them reserved" if spent.estimated_tokens else ""
    tokens = f"{spent.tokens:,} tokens ({spent.input_tokens:,} in, {spent.output_tokens:,} out{estimated})"
    return f"{count_of(spent.requests, 'request')}, {tokens}"


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in Counter(counts).most_common()) or "none"
