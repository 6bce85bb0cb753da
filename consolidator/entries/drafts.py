"""Takes an entry that a model or an agent worded. The wording is theirs; its state follows from the user's words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from consolidator.entries.changes import Ruled, raise_if_refused
from consolidator.entries.mining import SECOND_PROJECT, note_relapse, sightings_behind
from consolidator.entries.moves import Entries, name_for, new_id, rule_of
from consolidator.errors import RefusedError
from consolidator.extract.corrections.grounding import (
    cues_in,
    find_quote,
    is_bare_objection,
    is_faithful,
    is_mostly_in,
    overlap,
    shares_terms,
    turns_around,
)
from consolidator.extract.corrections.wording import reminder_from, route, triggers_from
from consolidator.gate.batch import Batch
from consolidator.gate.feedback import wording_refusals
from consolidator.language.dates import relative_date_in
from consolidator.language.stance import relation, terms_in
from consolidator.model import Author, Evidence, Note, Observation, Refusal
from consolidator.notes import entry as entry_format
from consolidator.notes.entry import Wording
from consolidator.notes.markdown import one_line
from consolidator.redact import REDACTED
from consolidator.scopes import USER_SCOPE
from consolidator.store.store import Store
from consolidator.text.prose import fold, shorten

_MOST_KEYWORDS = 10


@dataclass(frozen=True)
class Said:
    """A quote, with the whole prompt that holds it."""

    evidence: Evidence
    prompt: Observation

    @classmethod
    def find(cls, quote: str, prompts: Iterable[Observation]) -> "Said | None":
        """In the first prompt that holds it; one that a person typed comes before a headless one."""
        for prompt in sorted(prompts, key=lambda prompt: prompt.origin == "headless"):
            if found := find_quote(quote, prompt.text):
                return cls(Evidence(one_line(found), prompt.session, prompt.time[:10]), prompt)
        return None

    @property
    def headless(self) -> bool:
        return self.prompt.origin == "headless"

    @property
    def has_cues(self) -> bool:
        return bool(cues_in(self.evidence.quote, self.prompt.text, self.prompt.origin))

    @property
    def is_standing(self) -> bool:
        return any(cue.standing for cue in cues_in(self.evidence.quote, self.prompt.text, self.prompt.origin))

    def block(self, first: bool) -> str:
        return entry_format.sighting(self.evidence, self.headless, first)


@dataclass(frozen=True)
class Draft:
    wording: Wording
    credit: str
    """Who worded it, as Markdown."""
    for_user: bool = False
    placement: str = ""
    why: str = ""


def judge_wording(wording: Wording, quotes: list[str]) -> None:
    """A draft meets the rules for active entries at once, while its writer is there to mend it."""
    refusals = wording_refusals(wording)
    if phrase := relative_date_in(wording.reminder):
        refusals.append(Refusal("date", f"“{phrase}” will mean nothing later. Leave it out."))
    if REDACTED in " ".join([wording.reminder, *wording.keywords, *wording.triggers]):
        refusals.append(Refusal("secret", "The wording holds a credential. Say where it is kept instead."))
    for quote in (quote for quote in quotes if turns_around(wording.reminder, quote)):
        refusals.append(Refusal("trust", f"The reminder opposes what the user said: “{shorten(quote, 80)}”"))
    raise_if_refused(refusals)


class Drafts:
    """Each method raises `RefusedError` before it has changed anything, or lands whole."""

    def __init__(self, store: Store, batch: Batch, scope: str, by_agent: bool = False) -> None:
        """An agent was there when the user spoke, so with their words it may save a rule. A model may only propose."""
        author: Author = "agent" if by_agent else "extractor"
        self._store, self._scope, self._by_agent = store, scope, by_agent
        self._batch, self._entries = batch, Entries(store, batch, author)

    def save(self, draft: Draft, said: Said | None) -> Ruled:
        reminder = draft.wording.reminder
        judge_wording(draft.wording, [said.evidence.quote] if said else [])
        entries, twin = self._entries, self._made_from(said, reminder) if said else None
        same = entries.same_as(reminder, self._scope)
        if same and not entries.is_visible(same, self._scope) and not (said and self._bears_on(said, same)):
            same = None
        if same and twin and said and same.path != twin.path and self._is_spare(twin, said):
            ruled = self._merge(same, said, draft)
            entries.delete(twin, None)
            return ruled
        known = twin or same
        if known is None or not entries.is_visible(known, self._scope):
            self._refuse_if_forgotten(reminder, said)
        return self._merge(known, said, draft) if known else self._create(draft, said)

    def _made_from(self, said: Said, reminder: str, but: Note | None = None) -> Note | None:
        """The entry that was made of the same words. One sentence may hold two rules."""
        quote = said.evidence.quote

        def is_it(entry: Note) -> bool:
            rule = rule_of(entry)
            if entry_format.credit_in(entry.body):  # an agent that calls again may word it afresh
                return shares_terms(rule, reminder) if self._by_agent else relation(rule, reminder) == "same"
            return is_mostly_in(rule, quote) and (entry.state == "proposed" or shares_terms(rule, reminder))

        citing = [
            e for e in self._batch.entries() if self._cites(e, said) and not (but and but.id == e.id) and is_it(e)
        ]
        best = max(citing, key=lambda entry: len(terms_in(rule_of(entry)) & terms_in(reminder)), default=None)
        rule = reminder_from(quote)
        known = self._entries.same_as(rule, self._scope) if shares_terms(rule, reminder) else None
        return best or (known if known and not self._cites(known, said) else None)

    def _is_spare(self, twin: Note, said: Said) -> bool:
        """Whether it is a mined proposal with nothing in it but these words."""
        is_bare = twin.state == "proposed" and len(twin.evidence) == 1 and self._cites(twin, said)
        return is_bare and self._is_as_mined(twin) and self._entries.is_writable(twin)

    @staticmethod
    def _cites(entry: Note, said: Said) -> bool:
        return any(e.session == said.evidence.session and overlap(e.quote, said.evidence.quote) for e in entry.evidence)

    @staticmethod
    def _bears_on(said: Said, entry: Note) -> bool:
        words = " ".join([rule_of(entry), *(evidence.quote for evidence in entry.evidence)])
        return not said.headless and shares_terms(said.evidence.quote, words)

    def _refuse_if_forgotten(self, reminder: str, said: Said | None) -> None:
        scopes = (USER_SCOPE, *self._store.scopes_of(self._scope))
        for record in self._store.records.forgotten():
            forms = [reminder, *([said.evidence.quote] if said else [])]
            is_same = record.scope in scopes and any(relation(form, record.rule) == "same" for form in forms)
            from_there = said and said.evidence.session in record.sessions
            if record.rule and (is_same or (from_there and any(shares_terms(form, record.rule) for form in forms))):
                message = f"The user {record.how} this rule on {record.date}. Only they can bring it back."
                raise RefusedError([Refusal("forgotten", message)])

    def _settles(self, said: Said | None, reminder: str, keywords: Iterable[str] = ()) -> bool:
        """Whether these words alone make the rule active."""
        if said is None or said.headless:
            return False
        quote, session = said.evidence.quote, self._store.ledger.session(said.evidence.session)
        if self._by_agent and session and session.scope in self._store.scopes_of(self._scope):
            # `Don't do that again` names nothing, and only the agent knows what it had done.
            return shares_terms(" ".join([reminder, *keywords]), quote) or is_bare_objection(quote)
        return (self._by_agent or said.is_standing) and is_faithful(reminder, [quote])

    def _create(self, draft: Draft, said: Said | None) -> Ruled:
        entries, rule, today = self._entries, draft.wording.reminder, self._store.today
        active = self._settles(said, rule, draft.wording.keywords) and (
            self._by_agent or not entries.opposed_to(rule, self._scope)
        )
        # An active rule reaches every project only if the user's words allow it, or an agent heard them.
        is_personal = draft.for_user and (not active or self._by_agent or (said and route(said.evidence.quote)[0]))
        scope, name = USER_SCOPE if is_personal else self._scope, name_for(rule)
        why = [said.block(first=True)] if said else [f"**Why:** On {today} an agent proposed it, with no quote."]
        why += [entry_format.context_line(draft.why, said.evidence.session if said else "")] * bool(draft.why)
        why += [entry_format.placement_line(draft.placement)] * bool(draft.placement)
        text = entry_format.render_entry(
            new_id(rule, scope, said.evidence.session if said else today),
            name,
            replace(draft.wording, triggers=draft.wording.triggers or triggers_from(rule)),
            rule,
            why,
            "user, because its drafter found it general." if is_personal else "project, until it comes up elsewhere.",
            today,
        )
        path = entries.free_path(scope, active, f"feedback_{name}")
        raise_if_refused(entries.create(path, entry_format.with_credit(text, draft.credit), report=False))
        return Ruled("saved" if active else "proposed", path)

    def repeat(self, entry: Note, said: Said) -> Ruled:
        """Mining does not know a rule in other words, and may have proposed these. That proposal is then needless."""
        ruled, twin = self._merge(entry, said), self._made_from(said, said.evidence.quote, but=entry)
        if (
            twin
            and ruled.action == "merged"
            and self._is_spare(twin, said)
            and is_mostly_in(rule_of(twin), rule_of(entry))
        ):
            self._entries.delete(twin, None)
        return ruled

    def _merge(self, entry: Note, said: Said | None, draft: Draft | None = None) -> Ruled:
        entries = self._entries
        if said and turns_around(rule_of(entry), said.evidence.quote) and not self._cites(entry, said):
            raise RefusedError([Refusal("contradiction", f"The quote opposes “{rule_of(entry)}”, so it is no repeat.")])
        if (
            said
            and not self._cites(entry, said)
            and self._bears_on(said, entry)
            and entries.is_visible(entry, self._scope)
        ):
            note_relapse(self._store, entry, said.evidence.session, said.prompt.time)
        if not entries.is_writable(entry):
            return Ruled("known" if said is None or self._cites(entry, said) else "waiting", entry.path)
        before = text = entries.text(entry)
        if said and not self._cites(entry, said):
            text = entry_format.with_block(text, said.block(first=False))
        wording = Wording(entry.reminder, entry.keywords)
        if draft and said and (better := self._better_wording(entry, draft, said)):
            text, wording = entry_format.with_credit(entry_format.with_wording(text, better), draft.credit), better
        is_wider = said and not entries.is_visible(entry, self._scope) and self._bears_on(said, entry)
        becomes_active = entry.state == "proposed" and said and self._activates(entry, said, wording, text)
        if entry.state != "retired" and (is_wider or becomes_active):
            moved = entry_format.with_scope(text, SECOND_PROJECT) if is_wider else text
            active = bool(becomes_active) or entry.state == "active"
            path, refusals = entries.move(entry, moved, USER_SCOPE if is_wider else entry.scope, active, report=False)
            if not refusals:
                return Ruled("merged", path)
            raise_if_refused(refusals if self._by_agent else [])
        raise_if_refused(entries.update(entry, text, report=False) if text != before else [])
        return Ruled("merged" if text != before else "known", entry.path)

    def _better_wording(self, entry: Note, draft: Draft, said: Said) -> Wording | None:
        """Words that the user wrote or accepted stay. What was only mined gives way to a draft."""
        if entry.state == "retired" or (entry.reminder and not (self._is_as_mined(entry) and self._cites(entry, said))):
            takes_over = (
                self._by_agent and entry.state == "proposed" and self._activates(entry, said, draft.wording, "")
            )
            return draft.wording if takes_over else None
        was_not_reviewed = said.is_standing and is_faithful(draft.wording.reminder, [said.evidence.quote])
        if entry.state == "proposed" or (self._by_agent and was_not_reviewed):
            return draft.wording
        known = set(map(fold, entry.keywords))
        new = [word for word in draft.wording.keywords if fold(word) not in known]
        return Wording("", [*entry.keywords, *new][:_MOST_KEYWORDS]) if new else None

    def _is_as_mined(self, entry: Note) -> bool:
        mined = [reminder_from(sighting.correction.sentence) for sighting in sightings_behind(self._store, entry)]
        return bool(mined) and entry.reminder in ("", *mined) and not entry_format.credit_in(entry.body)

    def _activates(self, entry: Note, said: Said, wording: Wording, text: str) -> bool:
        """A model's word that this is a repeat counts only if the new words themselves bear the reminder out."""
        if self._by_agent or said.is_standing:
            return self._settles(said, wording.reminder, wording.keywords)
        has_returned = len(entry_format.typed_in(text)) > 1 and not self._cites(entry, said) and not said.headless
        is_correction = said.has_cues or bool(sightings_behind(self._store, entry))
        return has_returned and is_correction and is_faithful(wording.reminder, [said.evidence.quote])

    def word(self, entry: Note, draft: Draft) -> Ruled:
        """Rewords a proposal, which stays one."""
        judge_wording(draft.wording, [evidence.quote for evidence in entry.evidence])
        if not self._entries.is_writable(entry):
            raise RefusedError([Refusal("path", f"{entry.path} is in a folder that was adopted for reading only.")])
        text = entry_format.with_credit(
            entry_format.with_wording(self._entries.text(entry), draft.wording), draft.credit
        )
        raise_if_refused(self._entries.update(entry, text, report=False))
        return Ruled("worded", entry.path)
