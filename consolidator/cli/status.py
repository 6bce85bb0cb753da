"""`consolidator status`."""

from collections import Counter
from dataclasses import asdict

import click

from consolidator.cli.context import json_option, opened
from consolidator.cli.output import print_json, say
from consolidator.enrich.status import Status, status_of
from consolidator.store.spend import Spent
from consolidator.text.prose import count_of


@click.command("status")
@json_option
def status_command(as_json: bool) -> None:
    """Count what is stored, and what the model has cost."""
    with opened("read") as store:
        sessions, observations, empty = store.ledger.counts()
        projects, notes, states, names = store.projects(), Counter[str](), Counter[str](), set()
        for scope, kind, state, count in store.index.counts():
            notes[kind] += count
            states[state] += count
            names.add(projects.id_of(scope))
        spooled = sum(not path.name.startswith(".") for path in store.home.spool.glob("*"))
        llm = status_of(store)
    empty_share = round(empty / max(1, observations.get("tool", 0)), 3)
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
                "spooled": spooled,
                "llm": asdict(llm),
            }
        )
        return
    say(f"Home          {store.home.root}")
    say(f"Sessions      {sessions:,} in {count_of(len(names - {None}), 'project')}")
    say(f"Observations  {_counted(observations)}")
    say(f"Empty         {empty_share:.0%} of tool calls have no output")
    say(f"Notes         {_counted(notes)}")
    say(f"Spool         {count_of(spooled, 'file')} waiting")
    if llm.enabled or llm.total.requests or llm.failing:
        _print_llm(llm)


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
    estimated = f", {spent.estimated_tokens:,} of them reserved" * bool(spent.estimated_tokens)
    tokens = f"{spent.tokens:,} tokens ({spent.input_tokens:,} in, {spent.output_tokens:,} out{estimated})"
    return f"{count_of(spent.requests, 'request')}, {tokens}"


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in Counter(counts).most_common()) or "none"
