"""Opens the store for a front end. The process's environment and clock enter the program here."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING

from consolidator.errors import RefusedError
from consolidator.home import paths
from consolidator.home.config import Home, load_config
from consolidator.store.db import database
from consolidator.store.view import View, view_if_settled

if TYPE_CHECKING:
    from consolidator.store.ledger.refusals import Writer
    from consolidator.store.opening import Mode
    from consolidator.store.store import Store


class App:
    """One home, as a front end uses it."""

    def __init__(self, home: Home, warn: Callable[[str], None], writer: "Writer" = "user", cwd: str = "") -> None:
        """`writer` is who a refused write is recorded against."""
        self.home = home
        self._warn = warn
        self._writer = writer
        self.cwd = cwd
        self._warned: set[str] = set()

    def warn(self, notice: str) -> None:
        """Gives each notice once, since one command may open the store many times."""
        if notice not in self._warned:
            self._warned.add(notice)
            self._warn(notice)

    @contextmanager
    def open(self, mode: "Mode") -> Iterator["Store"]:
        from consolidator.redact import redact
        from consolidator.store.hand_edits import has_edits_to_follow
        from consolidator.store.opening import open_store

        config, now = load_config(self.home), datetime.now().astimezone()
        with ExitStack() as stack:
            try:
                store = stack.enter_context(open_store(self.home, config, mode, now, os.environ))
            except (OSError, database.DatabaseError) as error:
                if mode != "read" or not database.is_disk_failure(error):
                    raise
                store = stack.enter_context(open_store(self.home, config, "peek", now, os.environ))
                store.notices.append("The disk is full or read-only, so the answer may lack something.")
            store.cwd = self.cwd
            try:
                if mode != "inspect" and store.can_land and (self.home.root / paths.FORGETTING).exists():
                    from consolidator.actions.erase_session import erase_restored_sessions

                    erase_restored_sessions(store)
                may_follow = mode == "dry-run" or (mode != "inspect" and store.can_land)
                if may_follow and has_edits_to_follow(store):
                    from consolidator.actions.hand_edits import follow_hand_edits

                    follow_hand_edits(store, is_writing=mode in ("write", "dry-run"))
                if mode == "write":
                    from consolidator.entries.notices import watching_for_activations

                    stack.enter_context(watching_for_activations(store))
                yield store
            except RefusedError as error:
                with suppress(database.DatabaseError):  # telling the user matters more than recording the refusal
                    store.keep_refusals(error.refusals, self._writer)
                raise
            finally:
                for notice in store.notices:
                    self.warn(notice)
                for path, why in store.index.passed_over.items():
                    self.warn(redact(f"{path} is passed over: {why}."))
                if store.index.strays and mode != "inspect" and not store.pause:
                    self.warn("Some files are copies or archived, and are not used. `consolidator check` names them.")

    @contextmanager
    def view(self) -> Iterator[View]:
        """Like `open("read")`, and several times quicker when no file has changed since the last command."""
        config = load_config(self.home)
        if not config.semantic_enabled:  # search by meaning may have to embed new notes first
            with view_if_settled(self.home, config) as view:
                if view:
                    view.cwd = self.cwd
                    yield view
                    return
        with self.open("read") as store:
            yield store

    def retry_if_damaged(self, work: Callable[[], object]) -> None:
        """Runs `work`. If it meets a damaged database, runs it again, and opening the store then repairs that."""
        try:
            work()
        except Exception as error:
            if not database.is_damage(error):
                raise
            database.suspect(self.home)
            work()
