"""The changes that the user asks for. Each is one landing, or is refused whole."""

from dataclasses import dataclass, replace
from pathlib import Path

from consolidator.checkout.team_folder import is_team_rule
from consolidator.entries.merging import merge_entries
from consolidator.entries.moves import Entries, rule_of, tombstone
from consolidator.entries.policy import ACCEPTED, Grounds, Status, decide
from consolidator.errors import RefusedError, UserError
from consolidator.gate.batch import Batch
from consolidator.language.stance import relation
from consolidator.model import Note, Refusal, Write
from consolidator.notes.entry import Wording, with_review_mark, with_scope, with_wording, without_line
from consolidator.notes.memory_index import INDEX
from consolidator.notes.merged import other_wordings
from consolidator.notes.pages.kinds import PageKey
from consolidator.pages.facts import plan_pages
from consolidator.redact import redact
from consolidator.scopes import USER_SCOPE, is_shared, scope_name, widen
from consolidator.store.projects import project_at
from consolidator.store.records import Cover, Suppression, veto_of
from consolidator.store.store import Store
from consolidator.text.patterns import lazy

_TRIGGER_LINES = lazy(r"(?m)^(?:triggers:.*|\*\*How to apply:\*\* Check it before `.*`\.)$")


@dataclass(frozen=True)
class ActionResult:
    """What a command did, such as `saved` or `retired`, and to which note."""

    action: str
    path: Path


def raise_if_refused(refusals: list[Refusal]) -> None:
    if refusals:
        raise RefusedError(refusals)


def scope_here(store: Store, batch: Batch, cwd: str) -> str:
    """The project of a folder, registered if it is new."""
    projects = store.projects()
    project = projects.register(project_at(cwd), may_mark=store.can_land)
    for scope in projects.merged:
        store.sessions.mark_scope_dirty(scope)
    raise_if_refused(batch.propose(store.records.saving_projects(projects.all())))
    return project.slug


def require_entry(note: Note, *states: str, may_be_team_rule: bool = False) -> None:
    if is_team_rule(note.path) and not may_be_team_rule:
        raise UserError(
            f"{note.path} is a team rule. Change its file in the repository, or `remember` a rule of your own, which "
            "outranks it. `review --reject` says no to one that waits, and `forget` takes back your yes."
        )
    if note.kind != "feedback":
        raise UserError(f"{note.path} is a {note.kind} note, not a feedback entry.")
    if note.state not in states:
        raise UserError(f"{note.path} is {note.state}, and this needs an entry that is {' or '.join(states)}.")


def replace_entries(entries: Entries, replaced: list[Note], by: str) -> None:
    for old in replaced:
        require_entry(old, "active", "proposed")
        raise_if_refused(
            entries.retire(old, "user", f"replaced by “{by}”")
            if old.state == "active"
            else entries.delete(old, "rejected")
        )


def retire_project_copies(entries: Entries, kept: Path) -> None:
    """A rule in the user scope makes its copies in projects needless."""
    for copy in entries.related(rule_of(entries.at(kept)), "same"):
        if not is_shared(copy.scope) and copy.state == "active" and entries.is_writable(copy):
            raise_if_refused(entries.retire(copy, "user", "promoted to the user scope"))


def amend(
    store: Store,
    entry: Note,
    accept: bool,
    wording: Wording,
    scope: str | None,
    replaced: list[Note],
    cwd: str,
    drop_triggers: bool = False,
) -> ActionResult:
    """Rewords an entry, moves it to the `user` or the `project` scope, makes it active, or all of these.

    A proposal that an active entry states already is merged into that one.
    """
    require_entry(entry, "proposed", "active")
    with store.landing(f"{'Accept' if accept else 'Change'} {entry.path.name}") as plan:
        entries = Entries(store, plan.batch, "user")
        text, asked_scope = with_wording(entries.text(entry), wording), None
        if drop_triggers:
            text = without_line(text, _TRIGGER_LINES)
        replace_entries(entries, replaced, wording.reminder or rule_of(entry))
        if scope and scope != scope_name(entry.scope):
            asked_scope = USER_SCOPE if scope == "user" else _project_of(store, plan.batch, entry, cwd)
            text = with_scope(text, f"{scope}, because the user said so.")
        current = Status(entry.state, entry.scope)
        status = decide(current, Grounds(entry.scope, accepted=accept, asked_scope=asked_scope), "user")
        path = entry.path
        if accept and (twin := _active_twin(entries, entry, wording.reminder or entry.reminder, status.scope)):
            merge_entries(store, entries, twin, entry, replace(wording, reminder=""))
            return ActionResult("merged", _accept_in(entries, twin.path, twin.scope))
        if status.state == "proposed":
            text = with_review_mark(text)
        if status == current and not accept:
            raise_if_refused(entries.update(entry, text))
        else:
            path, refusals = entries.move(entry, text, status)
            raise_if_refused(refusals)
            if status.state == "active" and is_shared(status.scope):
                retire_project_copies(entries, path)
    if accept:
        return ActionResult("accepted", path)
    return ActionResult("changed" if status.scope == entry.scope else "moved", path)


def _active_twin(entries: Entries, entry: Note, rule: str, scope: str) -> Note | None:
    if entry.state != "proposed" or not rule:
        return None
    for other in entries.related(rule, "same"):
        is_beside = other.state == "active" and entries.is_visible(other, scope)
        if is_beside and relation(rule, other.reminder) == "same":
            return other
    return None


def _accept_in(entries: Entries, path: Path, scope: str) -> Path:
    entry = entries.at(path)
    text = entries.text(entry)
    if scope != entry.scope:
        text = with_scope(text, f"{scope_name(scope)}, because the user merged it with another entry.")
    path, refusals = entries.move(entry, text, Status("active", scope, ACCEPTED))
    raise_if_refused(refusals)
    return path


def merge(store: Store, spare: Note, kept: Note) -> ActionResult:
    """The result has the reminder of `kept`. It is active if either was, and wherever either was."""
    with store.landing(f"Merge {spare.path.name} into {kept.path.name}") as plan:
        entries = Entries(store, plan.batch, "user")
        path = merge_entries(store, entries, kept, spare)
        if "active" in (kept.state, spare.state):
            path = _accept_in(entries, path, _scope_of_both(entries, kept, spare))
        else:
            raise_if_refused(entries.update(entries.at(path), with_review_mark(entries.text(kept))))
    return ActionResult("merged", path)


def _scope_of_both(entries: Entries, kept: Note, spare: Note) -> str:
    active, other = (kept, spare) if kept.state == "active" else (spare, kept)
    if entries.is_visible(active, other.scope):
        return active.scope
    if entries.is_visible(other, active.scope):
        return other.scope if other.state == "active" else active.scope
    return widen(active.scope)


def _project_of(store: Store, batch: Batch, entry: Note, cwd: str) -> str:
    """The project in which the rule was first given, or else the one that the user is in."""
    for evidence in entry.evidence:
        if session := store.sessions.get(evidence.session):
            return session.scope or scope_here(store, batch, cwd)
    return scope_here(store, batch, cwd)


def forget(store: Store, note: Note, how: str = "forgotten") -> ActionResult:
    if note.path.name == INDEX:
        raise UserError(f"{note.path} lists the folder's notes, and is not removed. Edit its lines by hand.")
    with store.landing(f"Forget {note.path.name}") as plan:
        if note.is_page and note.id:
            record = store.records.adding_forgotten(tombstone(note, how, store.today))
            raise_if_refused(plan.batch.propose(Write(note.path, None, "user"), record))
            store.generated.drop(note.id, note.scope)
            page = PageKey.from_id(note.id)
            linking = {
                found
                for session in store.facts.sessions_of(note.scope, page)
                for found in store.facts.pages_of(session)
            }
            plan_pages(store, plan.batch, {(note.scope, page), *linking})
        elif is_team_rule(note.path):  # only this version is ruled out, and the user's own words are still learned
            record = store.records.adding_forgotten(Suppression(note.id, "", "rejected", store.today))
            raise_if_refused(plan.batch.propose(Write(note.path, None, "user"), record))
        elif note.kind == "feedback":
            forget_entry(store, plan.batch, note, how)
        else:
            raise_if_refused(Entries(store, plan.batch, "user").delete(note, None))
    return ActionResult(how, note.path)


def forget_entry(store: Store, batch: Batch, entry: Note, how: str) -> None:
    """It is not mined again, in its own words or in those of an entry that was merged into it."""
    raise_if_refused(Entries(store, batch, "user").delete(entry, how))
    record = tombstone(entry, how, store.today)
    if others := [replace(record, rule=rule) for rule in other_wordings(entry.body)]:
        raise_if_refused(batch.propose(store.records.adding_forgotten(*others)))


def retire(store: Store, entry: Note, reason: str) -> ActionResult:
    require_entry(entry, "active")
    with store.landing(f"Retire {entry.path.name}") as plan:
        entries = Entries(store, plan.batch, "user")
        raise_if_refused(_retire(store, entries, entry, reason))
    return ActionResult("retired", entry.path)


def _retire(store: Store, entries: Entries, entry: Note, reason: str) -> list[Refusal]:
    """The line in `MEMORY.md` may be the user's own writing, so it is kept for a revival."""
    record = Cover(store.folders.key(entry.path), "user", "", "", "", redact(entries.index_line(entry)))
    return entries.retire(entry, "user", reason, store.records.setting_cover(record))


def revive(store: Store, entry: Note) -> ActionResult:
    require_entry(entry, "retired")
    with store.landing(f"Revive {entry.path.name}") as plan:
        bring_back(store, Entries(store, plan.batch, "user"), entry)
    return ActionResult("revived", entry.path)


def bring_back(store: Store, entries: Entries, entry: Note) -> None:
    key = store.folders.key(entry.path)
    covered = next((record for record in store.records.covers() if record.entry == key), None)
    records = [store.records.dropping_cover(key)]
    if covered and covered.source:  # or the next run would retire it again
        veto = Suppression(veto_of("full", key, covered.source), entry.scope, "rejected", store.today)
        records.append(store.records.adding_forgotten(veto))
    raise_if_refused(entries.revive(entry, covered.index_line if covered else "", *records))
