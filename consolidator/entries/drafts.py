"""Takes an entry that a model or an agent worded. The wording is theirs; its state follows from the user's words."""

from dataclasses import dataclass, replace

from consolidator.entries.changes import ActionResult, raise_if_refused, require_entry, scope_here
from consolidator.entries.grounds import grounds_for
from consolidator.entries.mining import note_relapse, with_new_scope
from consolidator.entries.moves import Entries, name_for, new_id, new_keywords, rule_of
from consolidator.entries.policy import Grounds, Status, Writer, decide
from consolidator.entries.quotes import Said, context_of, quotes_behind, sightings_behind
from consolidator.entries.rewording import with_triggers
from consolidator.errors import RefusedError, UserError
from consolidator.extract.corrections.grounding import (
    bears_on,
    is_bare_objection,
    is_faithful,
    is_mostly_in,
    overlap,
    shares_terms,
    turned_around,
    unfounded_names,
)
from consolidator.extract.corrections.wording import reminder_from, route
from consolidator.gate.batch import Batch
from consolidator.gate.feedback import wording_refusals
from consolidator.language.dates import relative_date_in
from consolidator.language.speech import is_acknowledgement
from consolidator.language.stance import relation, terms_in
from consolidator.model import Author, Note, Refusal
from consolidator.notes import entry as entry_format
from consolidator.notes.entry import Wording
from consolidator.redact import REDACTED
from consolidator.scopes import USER_SCOPE, is_shared, visible_from
from consolidator.store.store import Store
from consolidator.text.prose import shorten

_MOST_KEYWORDS = 10


@dataclass(frozen=True)
class Draft:
    """An entry as a model or an agent worded it."""

    wording: Wording
    credit: str
    """Who worded it, as Markdown."""
    for_user: bool = False
    placement: str = ""
    why: str = ""
    sure: bool = False

    @property
    def asked_scope(self) -> str | None:
        return USER_SCOPE if self.for_user else None


@dataclass(frozen=True)
class DraftResult(ActionResult):
    """What became of a draft."""

    reason: str = ""
    """Why its entry is in the state that it is in, if the policy was asked."""


def judge_wording(wording: Wording, quotes: list[str]) -> None:
    """A draft meets the rules for active entries at once, while its writer is there to mend it."""
    refusals = wording_refusals(wording)
    if phrase := relative_date_in(wording.reminder):
        refusals.append(Refusal("date", f"“{phrase}” will mean nothing later. Leave it out."))
    if REDACTED in " ".join([wording.reminder, *wording.keywords, *wording.triggers]):
        refusals.append(Refusal("secret", "The wording holds a credential. Say where it is kept instead."))
    for quote in quotes:
        if words := turned_around(wording.reminder, quote):
            message = f"With {listed(words)}, the reminder opposes what the user said: “{shorten(quote, 80)}”"
            refusals.append(Refusal("trust", message))
    raise_if_refused(refusals)


def listed(words: list[str]) -> str:
    return ", ".join(f"“{shorten(word, 40)}”" for word in words[:6])


def unfounded_in(store: Store, text: str, quotes: list[Said]) -> list[str]:
    """The commands, paths and addresses that a drafter brought in by itself."""
    own = [said for said in quotes if said.is_own]
    context = "\n".join(context_of(store, said) for said in own)
    return unfounded_names(text, [said.evidence.quote for said in own], context)


def is_grounded(store: Store, reminder: str, quotes: list[Said]) -> bool:
    """What it takes for a model's confidence to count: it may paraphrase, but not invent or contradict."""
    own = [said for said in quotes if said.is_own]
    if unfounded_in(store, reminder, own) or any(turned_around(reminder, said.evidence.quote) for said in own):
        return False
    return any(bears_on(said.evidence.quote, reminder, said.prompt.origin == "rejection") for said in own)


class Drafts:
    """Saves drafts in one project. Each method either changes nothing and raises `RefusedError`, or works whole."""

    def __init__(self, store: Store, batch: Batch, scope: str, by_agent: bool = False) -> None:
        author: Author = "agent" if by_agent else "extractor"
        self._store, self._scope, self._by_agent = store, scope, by_agent
        self._writer: Writer = "agent" if by_agent else "model"
        self._batch, self._entries = batch, Entries(store, batch, author)

    def check(self, draft: Draft, quotes: list[Said]) -> None:
        """Raises what `save` would for a model's draft, so that the caller can make room for it first."""
        reminder = draft.wording.reminder
        judge_wording(draft.wording, [quotes[0].evidence.quote])
        if draft.sure and quotes[0].is_own and (names := unfounded_in(self._store, reminder, quotes)):
            message = f"Neither the user nor the agent named {listed(names)}. Leave that out of the reminder."
            raise RefusedError([Refusal("trust", message)])

    def would_activate(self, draft: Draft, said: Said) -> bool:
        return decide(None, self._grounds(said, draft.wording, draft.sure), self._writer).state == "active"

    def save(self, draft: Draft, said: Said | None) -> DraftResult:
        reminder = draft.wording.reminder
        judge_wording(draft.wording, [said.evidence.quote] if said else [])
        entries, from_quote = self._entries, self._made_from(said, reminder) if said else None
        same = entries.same_as(reminder, self._scope)
        if same and not entries.is_visible(same, self._scope) and not (said and self._bears_on(said, same)):
            same = None
        if same and from_quote and said and same.path != from_quote.path and self._is_spare(from_quote, said):
            ruled = self._merge(same, said, draft, draft.sure)
            entries.delete(from_quote, None)
            return ruled
        known = from_quote or same
        if known is None or not entries.is_visible(known, self._scope):
            self._refuse_if_forgotten(reminder, said)
        return self._merge(known, said, draft, draft.sure) if known else self._create(draft, said)

    def _made_from(self, said: Said, reminder: str) -> Note | None:
        """The entry that was made of the same words. One sentence may hold two rules."""
        citing = [entry for entry in self._batch.entries() if self._cites(entry, said)]
        citing = [entry for entry in citing if self._is_about(entry, reminder, said.evidence.quote)]
        if citing:
            return max(citing, key=lambda entry: len(terms_in(rule_of(entry)) & terms_in(reminder)))
        mined = reminder_from(said.evidence.quote)
        known = self._entries.same_as(mined, self._scope) if shares_terms(mined, reminder) else None
        return known if known and not self._cites(known, said) else None

    def _is_about(self, entry: Note, reminder: str, quote: str) -> bool:
        rule = rule_of(entry)
        if entry_format.credit_in(entry.body):  # an agent that calls again may word it afresh
            return shares_terms(rule, reminder) if self._by_agent else relation(rule, reminder) == "same"
        return is_mostly_in(rule, quote) and (entry.state == "proposed" or shares_terms(rule, reminder))

    def _is_spare(self, from_quote: Note, said: Said) -> bool:
        """Whether it is a mined proposal with nothing in it but these words."""
        is_bare = from_quote.state == "proposed" and len(from_quote.evidence) == 1 and self._cites(from_quote, said)
        return is_bare and self._is_as_mined(from_quote) and self._entries.is_writable(from_quote)

    @staticmethod
    def _cites(entry: Note, said: Said) -> bool:
        return any(e.session == said.evidence.session and overlap(e.quote, said.evidence.quote) for e in entry.evidence)

    @staticmethod
    def _bears_on(said: Said, entry: Note) -> bool:
        words = " ".join([rule_of(entry), *(evidence.quote for evidence in entry.evidence)])
        return said.is_own and shares_terms(said.evidence.quote, words)

    def _refuse_if_forgotten(self, reminder: str, said: Said | None) -> None:
        scopes = visible_from(self._store.scopes_of(self._scope))
        for record in self._store.records.forgotten():
            forms = [reminder, *([said.evidence.quote] if said else [])]
            is_same = record.scope in scopes and any(relation(form, record.rule) == "same" for form in forms)
            from_there = said and said.evidence.session in record.sessions
            if record.rule and (is_same or (from_there and any(shares_terms(form, record.rule) for form in forms))):
                message = f"The user {record.how} this rule on {record.date}. Only they can bring it back."
                raise RefusedError([Refusal("forgotten", message)])

    def _grounds(self, said: Said | None, wording: Wording, sure: bool = False, entry: Note | None = None) -> Grounds:
        grounds = grounds_for(self._store, self._entries, wording.reminder, self._scope)
        if said is None:
            return grounds
        is_supported = self._is_supported(said, wording)
        if sure and not is_supported:
            earlier = quotes_behind(self._store, entry) if entry else []
            is_supported = is_grounded(self._store, wording.reminder, [said, *earlier])
        return replace(
            grounds,
            own_words=said.is_own,
            supported=is_supported and bool(wording.reminder),
            sure=sure and not is_acknowledgement(said.evidence.quote),
            standing=said.is_standing,
            universal=route(said.evidence.quote)[0],
        )

    def _is_supported(self, said: Said, wording: Wording) -> bool:
        quote, session = said.evidence.quote, self._store.sessions.get(said.evidence.session)
        if self._by_agent and session and session.scope in self._store.scopes_of(self._scope):
            # `Don't do that again` names nothing, and only the agent knows what it had done.
            return shares_terms(" ".join([wording.reminder, *wording.keywords]), quote) or is_bare_objection(quote)
        return is_faithful(wording.reminder, [quote])

    def _create(self, draft: Draft, said: Said | None) -> DraftResult:
        entries, rule, today = self._entries, draft.wording.reminder, self._store.today
        grounds = replace(self._grounds(said, draft.wording, draft.sure), asked_scope=draft.asked_scope)
        status = decide(None, grounds, self._writer)
        scope = status.scope
        why = [said.block(first=True) if said else f"**Why:** On {today} an agent proposed it, with no quote."]
        if draft.why:
            why.append(entry_format.context_line(draft.why, said.evidence.session if said else ""))
        if draft.placement:
            why.append(entry_format.placement_line(draft.placement))
        name = name_for(rule)
        text = entry_format.render_entry(
            new_id(rule, scope, said.evidence.session if said else today),
            name,
            with_triggers(draft.wording),
            rule,
            why,
            "user, because its drafter found it general."
            if is_shared(scope)
            else "project, until it comes up elsewhere.",
            today,
        )
        path, refusals = entries.create(name, entry_format.with_credit(text, draft.credit), status, report=False)
        raise_if_refused(refusals)
        return DraftResult("saved" if status.state == "active" else "proposed", path, status.reason)

    def repeat(self, entry: Note, said: Said, sure: bool) -> DraftResult:
        return self._merge(entry, said, None, sure)

    def _merge(self, entry: Note, said: Said | None, draft: Draft | None, sure: bool) -> DraftResult:
        entries = self._entries
        if said is None or not (said.is_own or self._cites(entry, said)):  # other people's words are no repeat
            return DraftResult("known", entry.path)
        is_new_quote, is_visible = not self._cites(entry, said), entries.is_visible(entry, self._scope)
        if is_new_quote and turned_around(rule_of(entry), said.evidence.quote):
            raise RefusedError([Refusal("contradiction", f"The quote opposes “{rule_of(entry)}”, so it is no repeat.")])
        if is_new_quote and is_visible and (sure or self._bears_on(said, entry)):
            note_relapse(self._store, entry, said.evidence.session, said.prompt.time)
        if not entries.is_writable(entry):
            return DraftResult("waiting" if is_new_quote else "known", entry.path)

        before = text = entries.text(entry)
        if is_new_quote:
            text = entry_format.with_block(text, said.block(first=False))
        wording = Wording(entry.reminder, entry.keywords)
        if draft and (better := self._better_wording(entry, draft, said)):
            text, wording = entry_format.with_credit(entry_format.with_wording(text, better), draft.credit), better
        grounds = replace(
            self._grounds(said, wording, sure and entry.state == "proposed", entry),
            returned=is_new_quote and self._has_returned(entry, said, text),
            other_project=not is_visible and self._bears_on(said, entry),
            asked_scope=draft.asked_scope if draft else None,
        )
        status = decide(Status(entry.state, entry.scope), grounds, self._writer)
        if status != Status(entry.state, entry.scope):
            path, refusals = entries.move(entry, with_new_scope(text, entry, status), status, report=False)
            if not refusals:
                return DraftResult("merged", path)
            if self._by_agent:
                raise RefusedError(refusals)
        if text == before:
            return DraftResult("known", entry.path, status.reason)
        raise_if_refused(entries.update(entry, text, report=False))
        return DraftResult("merged", entry.path, status.reason)

    def _has_returned(self, entry: Note, said: Said, text: str) -> bool:
        """A model's word that this is a repeat is not enough: the rules must have seen a correction in it too."""
        is_correction = said.has_cues or bool(sightings_behind(self._store, entry))
        return is_correction and len(entry_format.typed_in(text)) > 1

    def _better_wording(self, entry: Note, draft: Draft, said: Said) -> Wording | None:
        """Words that the user wrote or accepted stay. What was only mined gives way to a draft."""
        if entry.state == "retired":
            return None
        if entry.reminder and not (self._is_as_mined(entry) and self._cites(entry, said)):
            status = decide(None, self._grounds(said, draft.wording), self._writer)
            takes_over = self._by_agent and entry.state == "proposed" and status.state == "active"
            return draft.wording if takes_over else None
        was_not_reviewed = said.is_standing and is_faithful(draft.wording.reminder, [said.evidence.quote])
        if entry.state == "proposed" or (self._by_agent and was_not_reviewed):
            return draft.wording
        added = new_keywords(entry, draft.wording)
        return Wording("", [*entry.keywords, *added][:_MOST_KEYWORDS]) if added else None

    def _is_as_mined(self, entry: Note) -> bool:
        mined = [reminder_from(sighting.correction.sentence) for sighting in sightings_behind(self._store, entry)]
        return bool(mined) and entry.reminder in ("", *mined) and not entry_format.credit_in(entry.body)

    def word(self, entry: Note, draft: Draft) -> DraftResult:
        """Rewords a proposal, which stays one."""
        judge_wording(draft.wording, [evidence.quote for evidence in entry.evidence])
        if not self._entries.is_writable(entry):
            raise RefusedError([Refusal("path", f"{entry.path} is in a folder that was adopted for reading only.")])
        text = entry_format.with_credit(
            entry_format.with_wording(self._entries.text(entry), draft.wording), draft.credit
        )
        raise_if_refused(self._entries.update(entry, text, report=False))
        return DraftResult("worded", entry.path)


def save_for_agent(store: Store, draft: Draft, said: Said | None, cwd: str) -> DraftResult:
    with store.landing("Save an agent's entry") as plan:
        return Drafts(store, plan.batch, scope_here(store, plan.batch, cwd), by_agent=True).save(draft, said)


def word_for_agent(store: Store, entry: Note, draft: Draft) -> DraftResult:
    if entry.kind == "feedback" and entry.state != "proposed":
        raise UserError(f"{entry.path} is {entry.state}. Only the user rewords it, with `consolidator review --edit`.")
    require_entry(entry, "proposed")
    with store.landing(f"Word {entry.path.name}") as plan:
        return Drafts(store, plan.batch, entry.scope, by_agent=True).word(entry, draft)
