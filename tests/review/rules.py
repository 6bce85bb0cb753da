"""Entries for the tests of `review`, made without relying on how well mining reads a sentence."""

from pathlib import Path

from consolidator.entries.moves import Entries, name_for, new_id
from consolidator.entries.policy import Status
from consolidator.model import Evidence
from consolidator.notes.entry import Wording, render_entry, sighting
from tests.builders import prompt, spool
from tests.product import in_process


def proposals(product, *rules, cwd=None):
    """Each rule is a reminder, its keywords, its triggers and the day on which it was given. Returns their paths."""
    sessions = [f"s-{day}" for *_, day in rules]
    records = [
        record
        for session, (*_, day) in zip(sessions, rules, strict=True)
        for record in spool([prompt(said_on(day))], session, day, cwd or str(product.root))
    ]
    product.run(records)
    paths = []
    with in_process(product) as store, store.landing("Propose") as plan:
        for session, (reminder, keywords, triggers, day) in zip(sessions, rules, strict=True):
            scope, name = store.sessions.get(session).scope, name_for(reminder)
            why = [sighting(Evidence(said_on(day), session, day), "own", first=True)]
            wording = Wording(reminder, keywords.split(), triggers.split())
            text = render_entry(new_id(reminder, scope, session), name, wording, "", why, "project, for now.", day)
            path, refusals = Entries(store, plan.batch, "extractor").create(name, text, Status("proposed", scope))
            assert not refusals
            paths.append(Path(path))
    return paths


def said_on(day):
    return f"The remark of {day}"


SQUASH = ("Never squash commits.", "squash", "", "2026-03-05")
HISTORY = ("Keep every commit when merging a branch.", "rebase commits", "gh", "2026-03-02")
FARES = ("Round fares up to whole yen.", "fares", "", "2026-03-03")
TIDES = ("List the tides by harbour.", "tides", "", "2026-03-04")
