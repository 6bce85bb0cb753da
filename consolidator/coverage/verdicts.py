"""Gives each active entry a verdict against the managed rules, and retires or revives entries accordingly."""

from dataclasses import dataclass, replace
from pathlib import Path

from consolidator.coverage.sources import Managed, RuleSource, read_managed
from consolidator.coverage.triggers import narrowing
from consolidator.entries.moves import Entries
from consolidator.gate.batch import Batch
from consolidator.instructions.match import Match, holds_beyond, is_taken_back, judge
from consolidator.language.dates import pin_dates
from consolidator.language.lexicon import language_of
from consolidator.model import Author, Note, Refusal
from consolidator.notes.entry import with_block, without_line
from consolidator.notes.markdown import escape, path_text
from consolidator.notes.retirement import PARTIAL_FOOTER, RETIRED_FOOTER, partial_footer
from consolidator.redact import redact
from consolidator.store.ledger.llm_findings import Claim
from consolidator.store.records import Cover, veto_of
from consolidator.store.store import Plan, Store
from consolidator.text.prose import digest, flatten


@dataclass(frozen=True)
class Verdict:
    """How far an entry is covered, and by which managed file."""

    entry: Note
    match: Match
    source: RuleSource | None = None
    claim: Claim | None = None
    """Set if only a model says so."""


def verdict_on(entry: Note, sources: list[RuleSource]) -> Verdict:
    found = []
    for source in sources:
        match = judge(entry.reminder, source.statements)
        if match.verdict != "none" and flatten(match.quote) in flatten(source.text):
            found.append((_within_trigger(match, entry, source), source))
    if not found:
        return Verdict(entry, Match("none"))
    # `full` comes before `partial`, and a rule that reaches every client before one that reaches only one.
    match, source = min(found, key=lambda pair: (pair[0].verdict, pair[1].client))
    return Verdict(entry, match, source)


def _within_trigger(match: Match, entry: Note, source: RuleSource) -> Match:
    """A skill covers in full only if the agent loads it whenever the entry is needed."""
    limit = narrowing(source.trigger, entry) if match.verdict == "full" else ""
    return Match("partial", match.quote, holds_beyond(pin_dates(redact(limit), ""))) if limit else match


def verdicts(store: Store, managed: Managed | None = None) -> list[Verdict]:
    if managed is None:
        managed = read_managed(store.managed)
        store.notices += managed.problems
    claims = store.llm_findings.all(Claim)
    return [
        _with_claim(verdict_on(entry, managed.sources), claims.get(store.folders.key(entry.path)), managed.sources)
        for entry in store.index.notes("feedback", "active")
    ]


def _with_claim(ruled: Verdict, claim: Claim | None, sources: list[RuleSource]) -> Verdict:
    entry = ruled.entry
    if claim is None or claim.reminder != entry.reminder or ruled.match.verdict == "full":
        return ruled
    source = next((source for source in sources if source.path == Path(claim.source)), None)
    if source is None or not _still_states(source, claim.statement, claim.verdict, entry):
        return ruled
    return Verdict(entry, _within_trigger(Match(claim.verdict, claim.quote, claim.angle), entry, source), source, claim)


def _still_states(source: RuleSource, statement: str, verdict: str, entry: Note) -> bool:
    """Whether the statement that a model judged, given by its digest, is there unchanged and in force."""
    forces = ("binding",) if verdict == "full" else ("binding", "narrowed")
    is_there = any(digest(flatten(s.text)) == statement and s.force in forces for s in source.statements)
    return is_there and not is_taken_back(entry.reminder, source.statements)


def is_open(store: Store, verdict: Verdict) -> bool:
    """Whether a verdict is neither applied yet, nor turned down by the user."""
    entry, source = verdict.entry, verdict.source
    # An active entry with a retirement footer was revived by hand.
    if source is None or RETIRED_FOOTER.search(entry.body):
        return False
    if verdict.match.verdict == "partial" and PARTIAL_FOOTER.search(entry.body):
        return False
    return not _is_vetoed(store, veto_of(verdict.match.verdict, store.folders.key(entry.path), str(source.path)))


def _is_vetoed(store: Store, veto: str) -> bool:
    return any(record.id == veto for record in store.records.forgotten())


def apply_verdict(store: Store, batch: Batch, verdict: Verdict, author: Author) -> list[Refusal]:
    entry, match, source = verdict.entry, verdict.match, verdict.source
    assert source is not None
    entries, key, where = Entries(store, batch, author), store.folders.key(entry.path), path_text(source.path)
    record = Cover(
        key, match.verdict, str(source.path), redact(flatten(match.quote)), source.client, entries.index_line(entry)
    )
    if verdict.claim:
        record = replace(record, statement=verdict.claim.statement, credit=verdict.claim.credit)
    if match.verdict == "full":
        return entries.retire(entry, source.kind, where, store.records.setting_cover(record))
    line = partial_footer(where, escape(match.angle), language_of(entry.reminder))
    return entries.update(entry, with_block(entries.text(entry), line), store.records.setting_cover(record))


def apply_coverage(store: Store) -> list[Plan]:
    """Each change is a landing of its own, so that it can be undone alone."""
    managed = read_managed(store.managed)
    store.notices += managed.problems
    plans = [plan for record in store.records.covers() if (plan := _revisit(store, record, managed))]
    if not managed.sources:
        return plans
    for verdict in verdicts(store, managed):
        folder = store.folder_of(verdict.entry.path)
        if (
            verdict.source
            and folder
            and folder.writable
            and _needs_no_review(store, verdict)
            and is_open(store, verdict)
        ):
            kind, name = verdict.match.verdict, verdict.entry.path.name
            veto = veto_of(kind, store.folders.key(verdict.entry.path), str(verdict.source.path))
            label = (
                f"Retire {name}, which a managed rule covers" if kind == "full" else f"Mark {name} as partly covered"
            )
            with store.landing(label, veto=veto) as plan:
                apply_verdict(store, plan.batch, verdict, "extractor")
            plans.append(plan)
    return plans


def _needs_no_review(store: Store, verdict: Verdict) -> bool:
    """The rules are sure only of `full`. A model's wrong `partial` costs a line, and its wrong `full` an entry."""
    is_full = verdict.match.verdict == "full"
    return (store.config.llm_auto_retire or not is_full) if verdict.claim else is_full


def _revisit(store: Store, record: Cover, managed: Managed) -> Plan | None:
    """Undoes a verdict if its file can still be read, and the rule is no longer in force there."""
    entry = store.index.at(store.folders.path(record.entry))
    if entry is None or not record.source or (record.verdict == "full") != (entry.state == "retired"):
        return None
    source = next((source for source in managed.sources if source.path == Path(record.source)), None)
    if source is None and not managed.is_known_to_be_unloaded(Path(record.source)):
        store.notices.append(
            f"{record.source} covers {entry.path.name}, but is missing, unreadable or not managed. Nothing was changed."
        )
        return None
    veto, folder = veto_of("revive", record.entry, record.source), store.folder_of(entry.path)
    if (
        (source and _still_holds(record, entry, source, managed))
        or _is_vetoed(store, veto)
        or not (folder and folder.writable)
    ):
        return None
    with store.landing(f"Revive {entry.path.name}, which is no longer covered", veto=veto) as plan:
        entries, dropped = Entries(store, plan.batch, "extractor"), store.records.dropping_cover(record.entry)
        if record.verdict == "full":
            entries.revive(entry, record.index_line, dropped)
        else:
            entries.update(entry, without_line(entries.text(entry), PARTIAL_FOOTER), dropped)
    return plan


def _still_holds(record: Cover, entry: Note, source: RuleSource, managed: Managed) -> bool:
    """For every client that the record hides the entry from. If only for some, the same run retires it for those."""
    reaching = [other for other in managed.sources if other.client in ("", record.client) or record.verdict != "full"]
    if verdict_on(entry, reaching).match.verdict in (record.verdict, "full"):
        return True
    if (
        not record.statement
        or source not in reaching
        or (record.verdict == "full" and narrowing(source.trigger, entry))
    ):
        return False
    return _still_states(source, record.statement, record.verdict, entry)
