"""Decides which pages a project has and where they lie, and proposes the writes that make it so."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from consolidator.extract.facts import SessionFacts
from consolidator.gate.batch import Batch
from consolidator.model import Refusal, Write
from consolidator.notes import frontmatter
from consolidator.notes.markdown import linked_paths
from consolidator.notes.merge import merge, unmerged_notice
from consolidator.notes.pages.base import FOLDERS, OVERVIEW, PageContext, PageKey, Reference, file_name, is_as_generated
from consolidator.notes.pages.session import narrative_in
from consolidator.pages.rendering import render
from consolidator.store.landing.generated import Generated
from consolidator.store.projects import Projects
from consolidator.store.store import Store
from consolidator.text.prose import digest, fold


@dataclass(frozen=True)
class _Existing:
    scope: str
    path: Path
    generated: Generated | None


class PagePlanner:
    """Plans the pages of one project. A page is always drawn afresh from the facts, never patched, so the result
    does not depend on the pieces in which the sessions arrived."""

    def __init__(self, store: Store, batch: Batch, projects: Projects, scope: str, erasing: bool = False) -> None:
        """When `erasing` a session, even a page that the user edited goes if nothing else feeds it."""
        self._store = store
        self._batch = batch
        self._project = projects.get(scope)
        self._scopes = projects.scopes_of(scope)
        self._scope = self._project.slug
        self._erasing = erasing
        self._forgotten = {record.id for record in store.records.forgotten() if record.scope in self._scopes}
        self._found: dict[PageKey, list[_Existing]] = {}
        self._planned: dict[PageKey, Path | None] = {}
        self._linked: dict[PageKey, Path] = {}
        self._second_choices: dict[PageKey, Path] = {}
        self._stale: set[PageKey] = set()
        self._included: list[Reference] = []
        self._claimed: set[str] = set()

    def include(self, decision: Reference, path: Path) -> None:
        """Tells of a decision that the user is saving in this same landing."""
        self._included.append(decision)
        self._planned[decision.page] = path

    def _stated(self) -> list[Reference]:
        unfed = self._store.index.decisions_without_facts(self._scopes)
        return self._included + [Reference(PageKey.from_id(note.id), note.title, note.date) for note in unfed]

    def update(self, pages: Iterable[PageKey]) -> None:
        facts, stale = self._store.facts, {*pages, OVERVIEW}
        self._stale = stale
        for page in sorted(stale):
            self._planned[page] = self._choose_path(page)
        # A page that appears, moves or goes changes the links in the pages of its sessions.
        for page in [page for page in stale if self._planned[page] != self._current_path(page)]:
            for session in facts.sessions_of(self._scope, page):
                linking = {key for _, key in facts.pages_of(session)} if page.kind != "topic" else set()
                stale |= {PageKey("session", session), *linking}
        for page in sorted(stale - self._planned.keys()):
            self._found.pop(page, None)
            self._planned[page] = self._current_path(page)
        for page in sorted(stale):
            self._write(page)
        # A name that this landing frees can only be taken in the next one.
        for page, wanted in self._second_choices.items():
            if self._batch.frees(wanted):
                self._store.ledger.mark_dirty(facts.sessions_of(self._scope, page))

    def _existing(self, page: PageKey) -> list[_Existing]:
        """Several, if projects were merged or the user copied the file; the one that we wrote comes first."""
        if page not in self._found:
            written = {item.scope: item for item in self._store.written.with_id(page.id) if item.scope in self._scopes}
            places = [found for found in self._store.index.paths_with_id(page.id) if found[0] in self._scopes]
            places = [found for found in places if not self._batch.frees(found[1])]
            # The user may have removed the page's frontmatter.
            places += [(s, item.path) for s, item in written.items() if s not in dict(places) and item.path.is_file()]
            found = [
                _Existing(scope, path, self._base(page, scope, path, written.get(scope))) for scope, path in places
            ]
            found.sort(key=lambda e: (e.scope != self._scope, e.generated is None or e.generated.path != e.path))
            self._found[page] = found
        return self._found[page]

    def _base(self, page: PageKey, scope: str, path: Path, stored: Generated | None) -> Generated | None:
        """What we last wrote. After the database is restored or lost, the page is newer than our record of it."""
        if stored and stored.path == path and page not in self._stale:
            return stored
        text = self._batch.read(path) or ""
        if (stored and stored.text == text) or not is_as_generated(text):
            return stored
        return Generated(page.id, scope, path, text) if self._ledger_has_all_of(page, path, text) else None

    def _ledger_has_all_of(self, page: PageKey, path: Path, text: str) -> bool:
        """Whether drawing the page afresh would lose nothing."""
        facts = self._store.facts
        if page.kind == "session":
            known = facts.occurrences(self._scope, page, SessionFacts, 1)
            return bool(known) and known[0][1].events >= int(frontmatter.parse(text).text("events") or 0)
        linked = filter(None, map(self._store.index.at, linked_paths(text, path)))
        return all(facts.origin(self._scope, PageKey("session", note.session)) for note in linked if note.session)

    def _current_path(self, page: PageKey) -> Path | None:
        return next((existing.path for existing in self._existing(page)), None)

    def _locate(self, page: PageKey) -> Path | None:
        if page in self._planned:
            return self._planned[page]
        if page in self._linked:
            return self._linked[page]
        if page not in self._found:  # nearly every page that is linked to has just one file, whose text does not matter
            places = [path for scope, path in self._store.index.paths_with_id(page.id) if scope in self._scopes]
            if len(places) == len(self._scopes) == 1 and not self._batch.frees(places[0]):
                return self._linked.setdefault(page, places[0])
        return self._current_path(page)

    def _is_untouched(self, existing: _Existing) -> bool:
        generated = existing.generated
        return generated is not None and (existing.path, self._batch.read(existing.path)) == (
            generated.path,
            generated.text,
        )

    def _session_count(self, page: PageKey) -> int:
        if page == OVERVIEW:
            return self._store.facts.session_count(self._scope)
        origin = self._store.facts.origin(self._scope, page)
        return origin.sessions if origin else 0

    def _choose_path(self, page: PageKey) -> Path | None:
        existing = next(iter(self._existing(page)), None)
        sessions = self._session_count(page)
        if existing and not self._is_untouched(existing):
            return (
                None
                if self._erasing and not sessions and page.kind in ("session", "fix", "decision")
                else existing.path
            )
        if sessions < (2 if page.kind == "topic" else 1) or (not existing and page.id in self._forgotten):
            return None
        folder = self._store.folders.own(self._scope)
        origin = self._store.facts.origin(self._scope, page)
        if origin is None:
            return folder / "README.md"
        name = file_name(page.kind, origin.date, origin.title)
        names = [name, *(f"{name}-{digest(page.id)[:length]}" for length in (6, 24))]
        if page.kind != "topic" and self._store.facts.namesakes(self._scope, page.kind, name)[0] != page:
            del names[0]
        for path in (folder / FOLDERS[page.kind] / f"{name}.md" for name in names):
            if (existing and path == existing.path) or (
                self._batch.is_free(path) and fold(str(path)) not in self._claimed
            ):
                break
            self._second_choices.setdefault(page, path)
        self._claimed.add(fold(str(path)))
        return path

    def narrate(self, page: PageKey, narrated: str) -> list[Refusal]:
        """Gives a session's page a model's summary. The gate's refusals are the caller's to report."""
        self._stale, known = {page}, len(self._batch.refusals)
        self._planned[page] = self._current_path(page)
        self._write(page, narrated)
        refusals, self._batch.refusals[known:] = self._batch.refusals[known:], []
        return refusals

    def _write(self, page: PageKey, narrated: str = "") -> None:
        path, copies = self._planned[page], self._existing(page)
        existing = next(iter(copies), None) if path else None
        for copy in copies:
            if copy is not existing and (self._is_untouched(copy) or (self._erasing and path is None)):
                self._batch.propose(Write(copy.path, None))
                self._store.written.drop(page.id, copy.scope)
        if path is None:
            return
        place = PageContext(path, self._project.name, self._locate)
        base = existing.generated.text if existing and existing.generated else None
        narrated, generated = narrated or narrative_in(base or ""), None
        if self._session_count(page):
            generated = render(self._store.facts, self._project, page, place, self._stated, narrated)
        if generated is None and not (self._erasing and base):
            return
        # An edited page that has lost its last session keeps its heading and the user's lines.
        generated = generated or (base or "").partition("\n## ")[0]
        source = existing.path if existing else path
        current = self._batch.read(source) if source.is_file() or existing else None
        text, unmerged = (generated, []) if current is None else merge(base, generated, current)
        self._store.notices += [unmerged_notice(path, line) for line in unmerged]
        is_unchanged = source == path and text == current
        if is_unchanged or not self._batch.propose(Write(path, text, moved_from=source if source != path else None)):
            self._remember(page, existing, path, generated)

    def _remember(self, page: PageKey, existing: _Existing | None, path: Path, generated: str) -> None:
        if existing is None or existing.path != path:
            self._store.written.drop(page.id, existing.scope if existing else self._scope)
            self._store.written.save(Generated(page.id, self._scope, path, generated))
        else:
            # Keeping our own name for a page that the user renamed is what marks it as renamed.
            chosen = existing.generated.path if existing.generated else path
            self._store.written.save(Generated(page.id, existing.scope, chosen, generated))
