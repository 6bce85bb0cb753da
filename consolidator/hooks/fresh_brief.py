"""Makes a brief from the whole store, and keeps it if the next session can use it too."""

import os
from pathlib import Path

from consolidator.hooks.opening import index_now, open_read_only, settings_of
from consolidator.hooks.state import HookState
from consolidator.recall.brief import brief, subagent_brief
from consolidator.recall.handoff import Spooled
from consolidator.recall.prepared import Audience
from consolidator.recall.preparing import prepare, save
from consolidator.store.db.database import DatabaseError
from consolidator.store.db.revision import read_revision, revision_for
from consolidator.store.store import Store

_PAUSED = "New sessions wait until the user has finished with git in the memory. `consolidator status` says more."


class FreshBrief:
    """The brief for one session or subagent."""

    def __init__(
        self,
        state: HookState,
        audience: Audience,
        session: str,
        spooled_project: tuple[str, str] | None,
        compacted: bool,
    ) -> None:
        self._state = state
        self._audience = audience
        self._session = session
        self._compacted = compacted
        self._spooled: list[Spooled] = []
        if spooled_project:
            from consolidator.recall.spooled import spooled_sessions

            # The spool is read first: what a run takes from it meanwhile is then in the store.
            self._spooled = spooled_sessions(*settings_of(state), *spooled_project)

    def make(self) -> tuple[list[str], list[str]]:
        """Its lines, and the paths of the entries among them. One that was edited by hand is indexed first."""
        with open_read_only(self._state) as store:
            lines, rules = self._from(store)
            if store.pause or store.index.is_current(map(Path, rules)):
                return lines, rules
        try:
            index_now(self._state)
        except (OSError, DatabaseError):  # as on a full disk, where the old words are better than none
            return lines, rules
        with open_read_only(self._state) as store:
            return self._from(store)

    def _from(self, store: Store) -> tuple[list[str], list[str]]:
        audience, revision = self._audience, revision_for(store.db, self._session)
        scope, client, checkout = audience.scope, audience.client, audience.checkout
        if revision is not None and not self._spooled and not store.pause and os.path.isabs(checkout):
            prepared = prepare(store, audience, revision)
            save(store, audience, prepared)
            # Something may have been forgotten meanwhile, and the briefs removed before this one was saved.
            if read_revision(self._state.database, self._session) != revision:
                Path(audience.file(self._state.root)).unlink(missing_ok=True)
            return prepared["lines"], prepared["rules"]
        if audience.for_subagent:
            lines, rules = subagent_brief(store, scope, client, checkout)
        else:
            lines, rules = brief(store, scope, self._session, client, self._spooled, checkout, self._compacted)
            lines += [_PAUSED] if store.pause else []
        return lines, list(map(str, rules))
