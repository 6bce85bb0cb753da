"""Gathers what the report shows, project by project."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from consolidator.model import Note
from consolidator.notes.pages.kinds import PageKey
from consolidator.report.addresses import Addresses, project_anchor
from consolidator.report.full_lists import FullList, full_lists
from consolidator.report.proposals import Waiting, waiting_proposals
from consolidator.report.redaction import public_note
from consolidator.report.repeats import Repeat, repeats_of
from consolidator.review.describing import moment_of
from consolidator.scopes import USER_SCOPE, is_shared
from consolidator.store.ledger.refusals import Refused
from consolidator.store.ledger.spend import Spent
from consolidator.store.store import Store
from consolidator.upkeep.advice import advice_on
from consolidator.upkeep.check_states import CheckState, check_states, denial_count
from consolidator.upkeep.effect import EntryEffect, effects_of

# Of each kind. Older pages keep their title, summary and entities, so that the file stays quick to open.
_PAGES_IN_FULL = {"session": 500, "topic": 500}
_OTHER_PAGES_IN_FULL = 2000
_STATES = ("active", "proposed", "retired")
_SEE_REVIEW = "see `consolidator review`"


@dataclass
class Page:
    """A note as the report shows it."""

    note: Note
    anchor: str
    file: str
    stale: str
    replaced_by: Note | None = None
    agent: str = ""
    in_full: bool = True
    mentions: int = 0
    """For a topic, the number of sessions that mention it."""
    lists: list[FullList] = field(default_factory=list)


@dataclass
class Lesson:
    """A feedback entry, and how well it has worked."""

    page: Page
    outcome: EntryEffect
    repeats: list[Repeat]
    advice: list[str]
    waiting: Waiting | None
    """For a proposal."""
    checks: CheckState | None

    @property
    def moment(self) -> str:
        return moment_of(self.page.note)

    @property
    def needs_attention(self) -> bool:
        return bool(self.advice or self.page.stale)

    @property
    def rank(self) -> tuple[int, int, bool, int, int]:
        return (
            _STATES.index(self.page.note.state),
            self.waiting.place if self.waiting else 0,
            not self.needs_attention,
            -len(self.repeats),
            -self.outcome.shown,
        )


@dataclass
class ReportSection:
    """A project, or the user scope. Lists are in the order in which they are shown."""

    name: str
    id: str | None
    anchor: str
    lessons: list[Lesson] = field(default_factory=list)
    sessions: list[Page] = field(default_factory=list)
    decisions: list[Page] = field(default_factory=list)
    fixes: list[Page] = field(default_factory=list)
    topics: list[Page] = field(default_factory=list)
    others: list[Page] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    """Repeats of its own entries, and repeats of user-scope entries that happened in its sessions."""
    refusals: list[Refused] = field(default_factory=list)

    @property
    def last_day(self) -> str:
        return self.sessions[0].note.date if self.sessions else ""

    def lessons_that_are(self, state: str) -> list[Lesson]:
        return [lesson for lesson in self.lessons if lesson.page.note.state == state]

    def pages(self, kind: str) -> list[Page]:
        lists = {"session": self.sessions, "decision": self.decisions, "fix": self.fixes, "topic": self.topics}
        return lists.get(kind, self.others)


@dataclass
class Contents:
    """Everything that the report shows."""

    time: datetime
    parts: list[ReportSection]
    refusals: list[Refused]
    spent: Spent
    spent_by_day: list[tuple[str, str, Spent]]
    addresses: Addresses
    denials: int

    @property
    def repeats(self) -> list[Repeat]:
        return [repeat for part in self.parts for lesson in part.lessons for repeat in lesson.repeats]

    def lessons_that_are(self, state: str) -> list[tuple[ReportSection, Lesson]]:
        found = [(part, lesson) for part in self.parts for lesson in part.lessons_that_are(state)]
        return sorted(found, key=lambda pair: pair[1].rank)

    @property
    def counts(self) -> dict[str, int]:
        kinds = ("sessions", "lessons", "decisions", "fixes", "topics")
        return {
            "projects": sum(part.id is not None for part in self.parts),
            **{kind: sum(len(getattr(part, kind)) for part in self.parts) for kind in kinds},
            "active": len(self.lessons_that_are("active")),
            "proposals": len(self.lessons_that_are("proposed")),
            "repeats": len(self.repeats),
            "denials": self.denials,
        }


def gather(store: Store) -> Contents:
    ends = {session: end for session, *_, end in store.facts.extents()}
    indexed = store.index.notes()
    indexed.sort(key=lambda note: (note.date, ends.get(note.session, "")), reverse=True)
    notes = [public_note(note) for note in indexed]
    builder = _SectionBuilder(store, notes)
    for note, as_indexed in zip(notes, indexed, strict=True):
        if note.kind != "overview":
            builder.add(note, has_private_spans=note is not as_indexed)
    refusals = [builder.add_refusal(refused) for refused in store.refusals.latest()]
    spent = store.spend.on(), store.spend.by_day()
    return Contents(store.now, builder.parts(), refusals, *spent, builder.addresses, denial_count(store))


class _SectionBuilder:
    def __init__(self, store: Store, notes: list[Note]) -> None:
        self.addresses = Addresses(store, notes)
        self._store = store
        self._notes = {note.path: note for note in notes}
        self._waiting = waiting_proposals(store)
        self._projects = store.projects()
        self._stale = store.stale_flags.reasons()
        self._successor_ids = {
            flag.path: flag.cause.removeprefix("decision:")
            for flag in store.stale_flags.all()
            if flag.cause.startswith("decision:")
        }
        self._outcomes = {outcome.entry.path: outcome for outcome in effects_of(store)}
        self._checks = {state.path: state for state in check_states(store)}
        self._advice: dict[Path, list[str]] = defaultdict(list)
        for advice in advice_on(store, list(self._outcomes.values())):
            self._advice[advice.entry.path].append(advice.message)
        self._parts: dict[str, ReportSection] = {}
        self._seen = Counter[str]()

    def _part(self, scope: str) -> ReportSection:
        project = self._projects.get(scope)
        if project.slug not in self._parts:
            named = ReportSection(project.name, project.id, project_anchor(project.slug))
            self._parts[project.slug] = ReportSection("User scope", None, "user") if scope == USER_SCOPE else named
        return self._parts[project.slug]

    def add(self, note: Note, has_private_spans: bool) -> None:
        """Call it with the newest note first."""
        part = self._part(note.scope)
        stale, advice = self._stale.get(note.path, ""), self._advice[note.path]
        if has_private_spans:  # both may quote a private span
            stale = _SEE_REVIEW if stale else ""
            advice = [_SEE_REVIEW] if advice else []
        page = Page(note, self.addresses.of(note), self._store.folders.key(note.path), stale)
        if successor_id := self._successor_ids.get(note.path):
            page.replaced_by = self.addresses.page(note.scope, successor_id)
        if note.kind == "feedback":
            self._add_lesson(part, page, advice)
            return
        self._seen[note.kind] += 1
        page.in_full = self._seen[note.kind] <= _PAGES_IN_FULL.get(note.kind, _OTHER_PAGES_IN_FULL)
        if page.in_full:
            page.lists = full_lists(self._store, note, self.addresses)
        if note.session and (session := self._store.sessions.get(note.session)):
            page.agent = session.agent
        if note.kind == "topic" and (origin := self._store.facts.origin(note.scope, PageKey.from_id(note.id))):
            page.mentions = origin.sessions
        part.pages(note.kind).append(page)

    def _add_lesson(self, part: ReportSection, page: Page, advice: list[str]) -> None:
        outcome = self._outcomes.get(page.note.path) or EntryEffect(page.note)
        repeats = repeats_of(page.note, outcome)
        if waiting := self._waiting.get(page.note.path):
            opposes = [self._notes[entry.path] for entry in waiting.opposes if entry.path in self._notes]
            waiting = replace(waiting, opposes=opposes)  # without their private spans
        part.lessons.append(Lesson(page, outcome, repeats, advice, waiting, self._checks.get(page.note.path)))
        part.repeats += repeats
        if part.id is not None:
            return
        for repeat in repeats:  # a user-scope entry's repeat also counts for the project in which it happened
            session = self._store.sessions.get(repeat.session)
            if session and not is_shared(session.scope):
                self._part(session.scope).repeats.append(repeat)

    def add_refusal(self, refused: Refused) -> Refused:
        """Call it after `add`. If the refused write was a project's first, the project has no section."""
        part = None if refused.scope is None else self._parts.get(self._projects.get(refused.scope).slug)
        if part is None:
            return replace(refused, scope=None)
        part.refusals.append(refused)
        return refused

    def parts(self) -> list[ReportSection]:
        """The user scope, then the projects by their latest session."""
        parts = sorted(self._parts.values(), key=lambda part: part.name)
        _disambiguate_names(parts)
        for part in parts:
            part.lessons.sort(key=lambda lesson: lesson.rank)
            part.topics.sort(key=lambda page: -page.mentions)
        return sorted(parts, key=lambda part: (part.id is None, part.last_day), reverse=True)


def _disambiguate_names(parts: list[ReportSection]) -> None:
    """Projects of the same name each get the part of their path or URL that the fewest others have."""
    by_name: dict[str, list[ReportSection]] = defaultdict(list)
    for part in parts:
        by_name[part.name].append(part)
    for group in by_name.values():
        if len(group) == 1:
            continue
        pieces = [re.split(r"[/\\]", part.id or "") for part in group]
        holders = Counter(piece for own in pieces for piece in set(own))
        for part, own in zip(group, pieces, strict=True):
            distinctive = [piece for piece in reversed(own) if piece and holders[piece] < len(group)]
            if distinctive:
                part.name += f" ({min(distinctive, key=lambda piece: holders[piece])})"
