"""Saves a rule or a decision in the user's own words."""

from pathlib import Path

from consolidator.entries.changes import (
    ActionResult,
    bring_back,
    raise_if_refused,
    replace_entries,
    retire_project_copies,
    scope_here,
)
from consolidator.entries.mining import SECOND_PROJECT
from consolidator.entries.moves import Entries, name_for, new_id, new_keywords
from consolidator.entries.policy import Grounds, Status, decide
from consolidator.entries.rewording import with_triggers
from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.gate.feedback import wording_refusals
from consolidator.language.names import named_in
from consolidator.model import Note, Refusal, Write
from consolidator.moments.names import read_moments, unknown_moment_message
from consolidator.notes.entry import (
    Wording,
    render_entry,
    split_list,
    split_triggers,
    with_block,
    with_scope,
    with_wording,
)
from consolidator.notes.markdown import literal
from consolidator.notes.pages.base import Reference, file_name
from consolidator.notes.pages.decision import stated_decision_page
from consolidator.notes.pages.kinds import KINDS, PageKey
from consolidator.notes.retirement import is_covered
from consolidator.pages.planner import PagePlanner
from consolidator.redact import drop_blocks
from consolidator.scopes import USER_SCOPE, breadth, is_shared, scope_name
from consolidator.store.store import Store
from consolidator.text.prose import digest, flatten
from consolidator.text.unicode import printable


def tidy(text: str) -> str:
    """One printable line. A credential is left in for the gate to refuse, so that the user can reword the text."""
    return flatten(printable(drop_blocks(text)))


def wording_from(reminder: str, keywords: str, triggers: str, when: str = "") -> Wording:
    moments, unknown = read_moments(tidy(when))
    if unknown:
        raise_if_refused([Refusal("when", unknown_moment_message(unknown[0]))])
    return Wording(tidy(reminder), split_list(tidy(keywords)), split_triggers(tidy(triggers)), moments)


def remember(store: Store, wording: Wording, why: str, user: bool, replaced: list[Note], cwd: str) -> ActionResult:
    rule = wording.reminder
    raise_if_refused(wording_refusals(wording))
    with store.landing("Remember a rule") as plan:
        entries = Entries(store, plan.batch, "user")
        scope = USER_SCOPE if user else scope_here(store, plan.batch, cwd)
        replace_entries(entries, replaced, rule)
        known = entries.same_as(rule, scope)
        if known and known.path not in [old.path for old in replaced]:
            # Asking for a rule again takes back one's own retirement of it. One that a managed rule covers stays.
            if known.state == "retired" and not is_covered(known.body):
                bring_back(store, entries, known)
                known = entries.at(known.path)
            return _again(store, entries, known, wording, why, scope)
        status = decide(None, Grounds(scope, accepted=True), "user")
        name = name_for(rule)
        text = render_entry(
            new_id(rule, scope, entries.free_path(scope, True, f"feedback_{name}").name),
            name,
            with_triggers(wording),
            rule,
            [f"**Why:** On {store.today} the user saved this rule{_because(why)}"],
            f"{scope_name(scope)}, because the user saved it there.",
            store.today,
        )
        path, refusals = entries.create(name, text, status)
        raise_if_refused(refusals)
        return ActionResult("saved", path)


def _because(why: str) -> str:
    """The end of a sentence that says what the user did."""
    return f": {literal(why)}" if why else "."


def _again(store: Store, entries: Entries, entry: Note, wording: Wording, why: str, scope: str) -> ActionResult:
    said = "" if wording.reminder == entry.reminder else f" as “{literal(wording.reminder)}”"
    block = f"**Again:** On {store.today} the user saved this rule again{said}{_because(why)}"
    added = new_keywords(entry, wording)
    more = Wording(
        wording.reminder if entry.state == "proposed" else "",
        entry.keywords + added if added else [],
        list(dict.fromkeys(entry.triggers + wording.triggers)) if wording.triggers else [],
        list(dict.fromkeys(entry.when + wording.when)) if wording.when else [],
    )
    text = with_block(with_wording(entries.text(entry), more), block)
    grounds = Grounds(
        scope,
        accepted=True,
        other_project=not entries.is_visible(entry, scope),
        asked_scope=scope if is_shared(scope) else None,
    )
    current = Status(entry.state, entry.scope)
    status = decide(current, grounds, "user")
    if status == current:
        raise_if_refused(entries.update(entry, text))
        return ActionResult("merged", entry.path)
    is_wider = breadth(status.scope) > breadth(entry.scope)
    if is_wider:
        text = with_scope(text, "user, because the user said so." if is_shared(scope) else SECOND_PROJECT)
    path, refusals = entries.move(entry, text, status)
    raise_if_refused(refusals)
    if is_wider:
        retire_project_copies(entries, path)
    return ActionResult("promoted" if is_wider else "merged", path)


def remember_decision(store: Store, title: str, keywords: list[str], why: str, user: bool, cwd: str) -> ActionResult:
    if not title:
        raise UserError("The decision is empty. Say what was settled.")
    page = PageKey.of("decision", title)
    with store.landing("Remember a decision") as plan:
        scope = USER_SCOPE if user else scope_here(store, plan.batch, cwd)
        for found_scope, path in store.index.paths_with_id(page.id):
            if found_scope in store.scopes_of(scope):
                block = f"On {store.today} the user confirmed it{_because(why)}"
                raise_if_refused(
                    plan.batch.propose(Write(path, with_block(plan.batch.read(path) or "", block), "user"))
                )
                return ActionResult("merged", path)
        path = _free_page(store, plan.batch, scope, file_name("decision", store.today, title), page)
        text = stated_decision_page(page, title, why, store.today, [*keywords, *named_in(f"{title} {why}")])
        raise_if_refused(plan.batch.propose(Write(path, text, "user")))
        if not is_shared(scope):
            planner = PagePlanner(store, plan.batch, store.projects(), scope)
            planner.include(Reference(page, title, store.today), path)
            planner.update([])
        return ActionResult("saved", path)


def _free_page(store: Store, batch: Batch, scope: str, name: str, page: PageKey) -> Path:
    path = store.folders.own(scope) / KINDS[page.kind].folder / f"{name}.md"
    return path if batch.is_free(path) else path.with_stem(f"{name}-{digest(page.id)[:6]}")
