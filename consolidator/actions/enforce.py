"""Switches an entry's checks on and off. Only what the user asks for comes here."""

import os
from pathlib import Path

from consolidator.enforcement.checks import Check
from consolidator.enforcement.holds import held_at
from consolidator.enforcement.lines import problem_with, stated_checks, stated_lines, with_checks
from consolidator.entries.changes import ActionResult, raise_if_refused, require_entry
from consolidator.entries.moves import Entries
from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.model import Note, Write
from consolidator.store.store import Store
from consolidator.upkeep.check_suggestions import HOLD, suggest_checks


def checks_to_offer(store: Store, entry: Note) -> list[Check]:
    """With no option: what its file states, or else what is on already, or else a suggestion."""
    checks = stated_checks(entry.body) or store.enforced.of(entry) or suggest_checks(entry)
    if not checks:
        raise UserError(
            f"No check follows from “{entry.reminder}” Name one with --deny-command, --protect, --forbid-text or "
            "--require. A rule that no program can judge is better as a skill: `consolidator promote --to skill`."
        )
    return checks


def require_enforceable(store: Store, entry: Note, checks: list[Check]) -> None:
    """Raises what `switch_on` would, so that the user is not asked for a yes in vain."""
    require_entry(entry, "active", may_be_team_rule=True)
    for check in checks:
        if problem := problem_with(check):
            raise UserError(problem)
    if HOLD in checks and not any(held_at(entry)):
        raise UserError(
            "--hold needs to know which call to hold. Give the entry a `when:` line that names an act, such as "
            "`when: push`, or triggers: `consolidator review --edit ENTRY --triggers`."
        )
    batch = Batch(store)
    text = batch.read(entry.path) or ""
    if stated_checks(text) != checks:
        raise_if_refused(batch.propose(Write(entry.path, with_checks(text, checks), "user")))


def switch_on(store: Store, entry: Note, checks: list[Check]) -> ActionResult:
    """Afterwards the entry has exactly these checks."""
    require_enforceable(store, entry, checks)
    if stated_checks(entry.body) != checks:
        _write_lines(store, entry, checks, f"Enforce {entry.path.name}")
    store.enforced.switch(entry, checks)
    return ActionResult("enforced", entry.path)


def switch_off(store: Store, entry: Note) -> ActionResult:
    """In a folder that is not ours to change, the lines stay and have no effect."""
    if not (store.enforced.of(entry) or stated_lines(entry.body)):
        raise UserError(f"{entry.path} has no checks.")
    folder = store.folder_of(entry.path)
    if stated_lines(entry.body) and folder and folder.writable:
        _write_lines(store, entry, [], f"Stop enforcing {entry.path.name}")
    store.enforced.switch_off([store.folders.key(entry.path)])
    return ActionResult("unenforced", entry.path)


def switch_off_without_entry(store: Store, name: str, cwd: str) -> ActionResult | None:
    """For checks that outlived their file. None unless `name` is the path, or its end, of exactly one such."""
    given, ending = Path(os.path.normpath(os.path.join(cwd, name))), "/" + name.removesuffix(".md") + ".md"
    paths = [store.folders.path(record.path) for record in store.enforced.switched_on()]
    lost = [path for path in paths if not store.index.at(path) and (path == given or path.as_posix().endswith(ending))]
    if len(lost) != 1:
        return None
    store.enforced.switch_off([store.folders.key(lost[0])])
    return ActionResult("unenforced", lost[0])


def _write_lines(store: Store, entry: Note, checks: list[Check], label: str) -> None:
    with store.landing(label) as plan:
        entries = Entries(store, plan.batch, "user")
        raise_if_refused(entries.update(entry, with_checks(entries.text(entry), checks)))
