"""The items that question a stored note: it is covered, ineffective, stale, there twice, or wrongly active."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from consolidator.actions.enforce import switch_on
from consolidator.coverage import verdicts
from consolidator.enforcement.lines import options_of
from consolidator.entries import changes
from consolidator.entries.changes import ActionResult, raise_if_refused
from consolidator.entries.grounds import is_accepted, status_from_quotes
from consolidator.entries.mining import SECOND_PROJECT
from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.policy import REVIEW_ONLY
from consolidator.entries.quotes import quotes_behind
from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.language.lexicon import says
from consolidator.language.stance import relation
from consolidator.model import Note
from consolidator.notes.entry import Wording, activation_in, credit_in, scope_reason, typed_in
from consolidator.review.items import Amendment, Item, quotes_of, suppress, suppressed_ids
from consolidator.scopes import breadth
from consolidator.search.semantic.shortlist import near_entries
from consolidator.store.ledger.stale import Flag
from consolidator.store.records import veto_of
from consolidator.store.store import Store
from consolidator.text.prose import count_of, digest, flatten, shorten
from consolidator.upkeep.advice import Advice, advice_on
from consolidator.upkeep.check_preview import Preview, preview
from consolidator.upkeep.effect import effects_of
from consolidator.upkeep.staleness import ruling_id


@dataclass(kw_only=True)
class Covered(Item):
    """A coverage verdict that `run` may not apply by itself."""

    type = "coverage"
    answers_to_name = True
    quote_label = "rule"

    verdict: verdicts.Verdict
    source: Path

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for verdict in verdicts.verdicts(store):
            if verdict.source is None or not verdicts.is_open(store, verdict):
                continue
            entry, match, source = verdict.entry, verdict.match, verdict.source.path
            if match.verdict == "full":
                why = [f"fully covered by {source}"]
            else:
                why = [f"partly covered by {source}", f"the entry adds: {match.angle}"]
            if verdict.claim:
                why.append(f"according to {verdict.claim.credit}")
            if not entries.is_writable(entry):
                why.append("its folder is adopted for reading only")
            quote = flatten(match.quote)
            yield cls(entry=entry, quote=quote, date=store.today, why=why, rank=2.0, verdict=verdict, source=source)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        with self._changing(store) as batch:
            raise_if_refused(verdicts.apply_verdict(store, batch, self.verdict, "user"))
        return ActionResult("accepted", self.entry.path)

    def reject(self, store: Store, batch: Batch) -> None:
        veto = veto_of(self.verdict.match.verdict, store.folders.key(self.entry.path), str(self.source))
        suppress(store, batch, veto)

    def json_fields(self) -> dict[str, Any]:
        return {"verdict": self.verdict.match.verdict, "source": self.source}


@dataclass(kw_only=True)
class Ineffective(Item):
    """Advice on an entry that is ignored, shown too often, or not shown when it is needed."""

    type = "outcome"
    takes_wording = True

    advice: Advice
    replayed: Preview | None = None
    """What the checks on offer would have stopped."""

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for advice in advice_on(store, effects_of(store)):
            why = [advice.message]
            item = cls(entry=advice.entry, date=store.today, why=why, rank=4.0, key=advice.kind, advice=advice)
            if advice.checks:
                # In its id, so that a yes holds only for the checks that were shown.
                item.key = " ".join(map(options_of, advice.checks))
                item.replayed = preview(store, advice.entry, list(advice.checks))
            yield item

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        if wording != Wording():
            return self._reword(store, wording)
        if self.advice.mend:
            return self._reword(store, self.advice.mend)
        if self.advice.checks:
            return switch_on(store, self.entry, list(self.advice.checks))
        if self.advice.kind == "narrow":
            raise UserError(
                "No keyword would be left. Give new ones with --keywords; `consolidator backtest` tries them."
            )
        return self._remember(store, self.advice.ruling_id(store), "noted")

    def reject(self, store: Store, batch: Batch) -> None:
        suppress(store, batch, self.advice.ruling_id(store))

    def json_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"advice": self.advice.kind}
        if self.advice.mend:
            fields["offered"] = asdict(self.advice.mend)
        if self.replayed:
            fields["checks"] = list(map(options_of, self.advice.checks))
            fields["stopped"] = list(map(asdict, self.replayed.stopped))
        return fields

    def details(self) -> list[tuple[str, str]]:
        if self.advice.mend:
            return [("accept", "makes that change")]
        if self.replayed:
            stopped = self.replayed.stopped
            return [
                *(("check", check.describe()) for check in self.advice.checks),
                ("history", f"it would have stopped {len(stopped):,} of {count_of(self.replayed.calls, 'call')}"),
                *(("stopped", f"{found.time[:10]} {shorten(found.text, 80)}") for found in stopped[:3]),
                ("accept", "switches it on"),
            ]
        return [("accept", "notes the advice")] if self.advice.kind == "enforce" else []


@dataclass(kw_only=True)
class Stale(Item):
    """A note that may no longer be true."""

    type = "stale"
    takes_wording = True

    flag: Flag

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        suppressed = suppressed_ids(store)
        for flag in store.stale_flags.all():
            note = store.index.at(flag.path)
            if note and ruling_id(store, flag) not in suppressed:
                rank = 3.0 if note.kind == "feedback" else 1.0
                yield cls(entry=note, date=store.today, why=[flag.reason], rank=rank, key=flag.cause, flag=flag)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        if wording != Wording():
            return self._reword(store, wording)
        if self.entry.kind == "feedback":
            return changes.retire(store, self.entry, self.flag.reason)
        return self._remember(store, ruling_id(store, self.flag), "confirmed")

    def reject(self, store: Store, batch: Batch) -> None:
        store.stale_flags.drop(self.flag)
        suppress(store, batch, ruling_id(store, self.flag))

    def json_fields(self) -> dict[str, Any]:
        return {"stale": self.flag.reason}

    def details(self) -> list[tuple[str, str]]:
        accepted = "retires it" if self.entry.kind == "feedback" else "keeps it flagged"
        return [("accept", f"{accepted}; reject says that it still holds")]


@dataclass(kw_only=True)
class Duplicate(Item):
    """Of two entries that are near in meaning, the one that could go: a proposal, or else the narrower or newer."""

    type = "duplicate"

    kept: Note

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        suppressed, seen = suppressed_ids(store), set()
        for first, second, _ in near_entries(store):
            kept, spare = sorted((first, second), key=lambda e: (e.state, -breadth(e.scope), e.date, e.path))
            key = f"twins:{digest(*sorted(map(store.identity_of, (kept, spare))))[:12]}"
            is_open = key not in suppressed and spare.path not in seen and entries.is_writable(spare)
            if is_open and relation(rule_of(kept), rule_of(spare)) != "opposite":
                seen.add(spare.path)
                why = [f"is near in meaning to “{rule_of(kept)}”"]
                yield cls(entry=spare, date=spare.date, why=why, rank=1.5, key=key, kept=kept)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        if (folder := store.folder_of(self.kept.path)) and folder.writable:
            return changes.merge(store, self.entry, self.kept)
        if self.entry.state == "proposed":
            return changes.forget(store, self.entry, "rejected")
        return changes.retire(store, self.entry, f"the same as “{rule_of(self.kept)}”")

    def reject(self, store: Store, batch: Batch) -> None:
        suppress(store, batch, self.key)

    def json_fields(self) -> dict[str, Any]:
        return {"twin": self.kept.path}

    def details(self) -> list[tuple[str, str]]:
        return [("accept", "merges this one into that; reject says that they differ")]


@dataclass(kw_only=True)
class DoubtfulActivation(Item):
    """An entry that an earlier release made active by itself, and that today's policy would have left to the user."""

    type = "activation"
    answers_to_name = True

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for entry in store.index.notes("feedback", "active"):
            if (
                entries.is_writable(entry)
                and _activated_itself_earlier(entry)
                and (doubt := _doubt(store, entries, entry))
            ):
                why = [f"became active without you, although {doubt}"]
                yield cls(entry=entry, quote=entry.evidence[-1].quote, date=store.today, why=why, rank=12.0)

    def accept(self, store: Store, amendment: Amendment) -> ActionResult:
        return changes.amend(
            store, self.entry, True, amendment.wording, amendment.scope, amendment.replaced, amendment.cwd
        )

    def reject(self, store: Store, batch: Batch) -> None:
        changes.forget_entry(store, batch, self.entry, "rejected")

    def quotes(self) -> list[tuple[str, str]]:
        return quotes_of(self.entry)

    def details(self) -> list[tuple[str, str]]:
        return [("accept", "keeps it active; reject removes it")]


def _activated_itself_earlier(entry: Note) -> bool:
    """Earlier releases did not record who made an entry active. With none of these signs, it was the user."""
    if not entry.id or not entry.evidence or activation_in(entry.body) or is_accepted(entry):
        return False
    sessions = typed_in(f"{entry.body}\n")
    said_to_last = any(says(name, cited.quote) for cited in entry.evidence for name in ("lasting", "absolute"))
    return len(sessions) > 1 or (bool(sessions) and (said_to_last or bool(credit_in(entry.body))))


def _doubt(store: Store, entries: Entries, entry: Note) -> str:
    status = status_from_quotes(store, entries, entry)
    if status.state != "active" and status.reason != REVIEW_ONLY:
        return status.reason
    own = [said for said in quotes_behind(store, entry) if said.is_own]
    was_active_first = len(own) > 2 or (len(own) == 2 and (own[0].is_standing or bool(credit_in(entry.body))))
    if scope_reason(entry.body) == SECOND_PROJECT and not was_active_first:
        return "it was not active in one project before it was given to all"
    return ""
