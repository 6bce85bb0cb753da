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
from consolidator.notes.merging.pages import is_placeholder, is_shared, merge_pages
from consolidator.notes.pages.base import PageContext, Reference, file_name, is_as_generated
from consolidator.notes.pages.kinds import KINDS, OVERVIEW, PageKey
from consolidator.notes.pages.session import narrative_in
from consolidator.pages.refiled import RefiledFixes
from consolidator.pages.users_links import UsersLinks
from consolidator.scopes import USER_SCOPE
from consolidator.store.landing.generated import Generated
from consolidator.store.projects import Projects
from consolidator.store.store import Store
from consolidator.text.prose import digest, fold


@dataclass(frozen=True)
class _Existing:
    """A file that holds a page, with the text that we last generated for it."""

    scope: str
    path: Path
    generated: Generated | None

    @property
    def is_where_we_put_it(self) -> bool:
        return self.generated is not None and self.generated.path == self.path


def _is_fed_elsewhere(page: PageKey, known: Generated | None, text: str) -> bool:
    """Whether the page has lines from another machine's ledger."""
    return not page.is_session and (is_shared(text) or (known is not None and is_placeholder(known.text)))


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
        self._refiled = RefiledFixes(store, self._scope)
        forgotten = [record for record in store.records.forgotten() if record.scope in self._scopes]
        self._forgotten = {record.id for record in forgotten} | self._refiled.forgotten_with(forgotten)
        self._stale: set[PageKey] = set()
        self._planned: dict[PageKey, Path | None] = {}
        """Where each stale page will lie; None if it is not to exist."""
        self._claimed_paths: set[str] = set()
        self._wanted_but_taken: dict[PageKey, Path] = {}
        self._being_saved: list[Reference] = []
        self._existing_cache: dict[PageKey, list[_Existing]] = {}
        self._link_cache: dict[PageKey, Path] = {}
        self._users_links: UsersLinks | None = None

    def include(self, saved: Reference, path: Path) -> None:
        """Tells of a page that the user is saving in this same landing."""
        self._being_saved.append(saved)
        self._planned[saved.page] = path

    def _saved_by_user(self, kind: str) -> list[Reference]:
        notes = self._store.index.pages_without_facts(kind, self._scopes)
        new = [saved for saved in self._being_saved if saved.page.kind == kind]
        return new + [Reference(PageKey.from_id(note.id), note.title, note.date) for note in notes]

    def update(self, pages: Iterable[PageKey]) -> None:
        """Proposes the writes that bring these pages, the overview and the links to them up to date."""
        stale = self._stale = {*pages, OVERVIEW}
        for page in sorted(stale):
            self._planned[page] = self._choose_path(page)
        for page in [page for page in stale if self._planned[page] != self._current_path(page)]:
            stale |= self._pages_linking_to(page)
        for page in sorted(stale - self._planned.keys()):
            self._existing_cache.pop(page, None)
            self._planned[page] = self._current_path(page)
        for page in sorted(stale):
            self._write(page)
        # A name that this landing frees can only be taken in the next one.
        for page, wanted in self._wanted_but_taken.items():
            if self._batch.frees(wanted):
                self._store.sessions.mark_dirty(self._store.facts.sessions_of(self._scope, page))

    def _pages_linking_to(self, page: PageKey) -> set[PageKey]:
        """Its sessions' pages and, unless it is a hub, the other pages that those sessions contribute to."""
        linking = set()
        for session in self._store.facts.sessions_of(self._scope, page):
            linking.add(PageKey("session", session))
            if not KINDS[page.kind].is_hub:
                linking.update(other for _, other in self._store.facts.pages_of(session))
        return linking

    def _existing(self, page: PageKey) -> list[_Existing]:
        """Several, if projects were merged or the user copied the file; the one that we wrote comes first."""
        if page not in self._existing_cache:
            files = self._find_files(page)
            if (successor := self._refiled.successor_of(page)) and not self._find_files(successor):
                files = [file for file in files if file.generated is None]
            elif not files and (former := self._refiled.predecessor_of(page)):
                files = [file for file in self._find_files(former) if file.generated]
            self._existing_cache[page] = files
        return self._existing_cache[page]

    def _find_files(self, page: PageKey) -> list[_Existing]:
        written = {item.scope: item for item in self._store.generated.with_id_in(page.id, self._scopes)}
        files = [
            (scope, path)
            for scope, path in self._store.index.paths_with_id(page.id, self._scopes)
            if not self._batch.frees(path)
        ]
        # The index does not know the page by its id if the user has removed its frontmatter.
        indexed = {scope for scope, _ in files}
        files += [(scope, item.path) for scope, item in written.items() if scope not in indexed and item.path.is_file()]
        found = [_Existing(scope, path, self._base(page, scope, path, written.get(scope))) for scope, path in files]
        return sorted(found, key=lambda file: (file.scope != self._scope, not file.is_where_we_put_it))

    def _base(self, page: PageKey, scope: str, path: Path, stored: Generated | None) -> Generated | None:
        """What we last wrote. After the database is restored or lost, the page is newer than our record of it."""
        if stored and stored.path == path and page not in self._stale:
            return stored
        text = self._batch.read(path) or ""
        if (stored and stored.text == text) or not is_as_generated(text) or _is_fed_elsewhere(page, stored, text):
            return stored
        return Generated(page.id, scope, path, text) if self._ledger_has_all_of(page, path, text) else None

    def _ledger_has_all_of(self, page: PageKey, path: Path, text: str) -> bool:
        """Whether drawing the page afresh would lose nothing."""
        facts = self._store.facts
        if page.is_session:
            known = facts.occurrences(self._scope, page, SessionFacts, 1)
            return bool(known) and known[0][1].events >= int(frontmatter.parse(text).text("events") or 0)
        linked = map(self._store.index.at, linked_paths(text, path))
        sessions = [note.session for note in linked if note and note.session]
        return all(facts.origin(self._scope, PageKey("session", session)) for session in sessions)

    def _current_path(self, page: PageKey) -> Path | None:
        files = self._existing(page)
        return files[0].path if files else None

    def _locate(self, page: PageKey) -> Path | None:
        if page in self._planned:
            return self._planned[page]
        if page in self._link_cache:
            return self._link_cache[page]
        # A shortcut: nearly every page that is linked to has just one file, which then need not be read.
        if page not in self._existing_cache:
            paths = [path for _, path in self._store.index.paths_with_id(page.id, self._scopes)]
            if len(paths) == len(self._scopes) == 1 and not self._batch.frees(paths[0]):
                self._link_cache[page] = paths[0]
                return paths[0]
        return self._current_path(page)

    def _is_untouched(self, existing: _Existing) -> bool:
        if existing.generated is None:
            return False
        return self._batch.read(existing.path) == existing.generated.text and existing.is_where_we_put_it

    def _choose_path(self, page: PageKey) -> Path | None:
        kind = KINDS.get(page.kind)  # None if the user has changed the page's id
        files = self._existing(page)
        sessions = self._store.facts.session_count(self._scope, page)
        if files and not self._is_untouched(files[0]):
            is_erased = self._erasing and not sessions and kind is not None and not kind.is_hub
            return None if is_erased else files[0].path
        path = self._own_path(page, sessions)
        if files and path != files[0].path and not self._erasing and self._is_linked_by_user(files[0]):
            return files[0].path
        if path:
            self._claimed_paths.add(fold(str(path)))
        return path

    def _is_linked_by_user(self, existing: _Existing) -> bool:
        """We mend only our own links, so a page that the user's text links to is neither renamed nor removed."""
        if existing.scope != self._scope:  # the pages of a project that was merged into this one all move
            return False
        if self._users_links is None:
            self._users_links = UsersLinks(self._store.generated.lines_by_user([*self._scopes, USER_SCOPE]))
        return self._users_links.lead_to(existing.path)

    def _own_path(self, page: PageKey, sessions: int) -> Path | None:
        """Where the page belongs, if its facts make one."""
        kind = KINDS.get(page.kind)
        if kind is None or sessions < kind.min_sessions or (not self._existing(page) and page.id in self._forgotten):
            return None
        if kind.selective and not kind.module.is_worth_writing(page, self._scope, self._store.facts):
            return None
        folder = self._store.folders.own(self._scope)
        if not kind.folder:
            return folder / "README.md"
        for name in self._possible_names(page):
            path = folder / kind.folder / f"{name}.md"
            is_free = self._batch.is_free(path) and fold(str(path)) not in self._claimed_paths
            if is_free or path == self._current_path(page):
                break
            self._wanted_but_taken.setdefault(page, path)
        return path

    def _possible_names(self, page: PageKey) -> list[str]:
        """Best first. Of the dated pages that want one name, only the oldest may have it without a suffix."""
        origin = self._store.facts.origin(self._scope, page)
        assert origin is not None  # sessions contribute to it
        name = file_name(page.kind, origin.date, origin.title)
        suffixed = [f"{name}-{digest(page.id)[:length]}" for length in (6, 24)]
        if KINDS[page.kind].is_hub or self._store.facts.namesakes(self._scope, page.kind, name)[0] == page:
            return [name, *suffixed]
        return suffixed

    def narrate(self, page: PageKey, model_summary: str) -> list[Refusal]:
        """Gives a session's page a model's summary. The gate's refusals are the caller's to report."""
        self._stale = {page}
        self._planned[page] = self._current_path(page)
        earlier = len(self._batch.refusals)
        self._write(page, model_summary)
        refusals = self._batch.refusals[earlier:]
        del self._batch.refusals[earlier:]
        return refusals

    def _render(self, page: PageKey, path: Path, model_summary: str) -> str:
        context = PageContext(
            path=path,
            scope=self._scope,
            project_id=self._project.id,
            project_name=self._project.name,
            facts=self._store.facts,
            locate=self._locate,
            saved_by_user=self._saved_by_user,
            model_summary=model_summary,
        )
        return KINDS[page.kind].module.render(page, context)

    def _write(self, page: PageKey, model_summary: str = "") -> None:
        path, copies = self._planned[page], self._existing(page)
        existing = copies[0] if copies and path else None
        for copy in copies:
            if copy is not existing and (self._is_untouched(copy) or (self._erasing and path is None)):
                self._batch.propose(Write(copy.path, None))
                self._store.generated.drop(page.id, copy.scope)
        if path is None:
            return
        known = existing.generated if existing else None
        base = known.text if known and not is_placeholder(known.text) else None
        if self._store.facts.session_count(self._scope, page):
            generated = self._render(page, path, model_summary or narrative_in(base or ""))
        elif self._erasing and base:
            # An edited page that has lost its last session keeps its heading and the user's lines.
            generated = base.partition("\n## ")[0]
        else:
            return
        source = existing.path if existing else path
        current = self._batch.read(source) if source.is_file() or existing else None
        if current is not None and _is_fed_elsewhere(page, known, current):
            text = merge_pages(base, generated, current, generated)
        else:
            text, unmerged = (generated, []) if current is None else merge(base, generated, current)
            self._store.notices += [unmerged_notice(path, line) for line in unmerged]
        if source != path or text != current:
            refusals = self._batch.propose(Write(path, text, moved_from=source if source != path else None))
            if refusals:
                return
        self._remember(page, existing, path, generated)

    def _remember(self, page: PageKey, existing: _Existing | None, path: Path, generated: str) -> None:
        if existing and existing.generated and existing.generated.id != page.id:
            self._store.generated.drop(existing.generated.id, existing.scope)
        if existing is None or existing.path != path:
            self._store.generated.drop(page.id, existing.scope if existing else self._scope)
            self._store.generated.save(Generated(page.id, self._scope, path, generated))
        else:
            # Keeping our own name for a page that the user renamed is what marks it as renamed.
            chosen = existing.generated.path if existing.generated else path
            self._store.generated.save(Generated(page.id, existing.scope, chosen, generated))
