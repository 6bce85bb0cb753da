"""Writes an event to the spool, and starts a run when one is due."""

import os
import sys

from consolidator.checkout import locate
from consolidator.clients.base import Client, Event
from consolidator.files import quickjson
from consolidator.home.paths import HOOK_RUN_LOG, MIGRATION_STARTED
from consolidator.hooks.state import HookState
from consolidator.lightweight import cached_property
from consolidator.privacy.clip import PROMPT_LIMIT, REPLY_LIMIT, clean, redact_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RUN_AFTER_SECONDS = 10 * 60


class Recorder:
    """Records one event, and knows where it took place."""

    def __init__(self, state: HookState, client: Client, event: Event) -> None:
        self._state = state
        self._client = client
        self.event = event
        self.root, self.folder, self.url, _ = locate(event.cwd)
        self.memory_folders = [state.memory, *(record["path"] for record in state.records("adopted"))]
        self.is_overdue = False

    @cached_property
    def settings(self) -> "dict[str, Any]":
        return self._state.settings()

    @cached_property
    def is_excluded(self) -> bool:
        if not self.settings["excluded"]:  # as is usual, so the import is spared
            return False
        from consolidator.checkout.marks import earlier_folders
        from consolidator.privacy.excluded import ExcludedProjects

        names = self.event.cwd, self.folder, self.url, *earlier_folders(self.folder)
        return ExcludedProjects(self.settings["excluded"]).has(*names)

    def capture(self) -> None:
        """Spools the event, and starts a run if one is due."""
        kind = self.event.kind
        if kind in ("action", "subagent"):
            return
        self.is_overdue = kind in ("start", "reply") and self._spool_is_overdue()
        self._spool_event()
        if kind == "end" or self.is_overdue or (kind in ("start", "prompt") and self._claim_migration()):
            try:
                self._start_run()
            except OSError as error:  # the brief is still due
                self._state.log(f"no run could be started: {error}")

    def _spool_event(self) -> None:
        event = self.event
        if event.kind == "tool":
            from consolidator.privacy.ignore import IgnoredPaths
            from consolidator.privacy.tool_calls import storable_call

            settings, folders = self.settings, [self._state.root, *self.memory_folders]
            ignored = IgnoredPaths(settings["ignore"], folders, self._state.user, settings.get("named_paths", ()))
            arguments, output = storable_call(event.tool, event.arguments, event.text, ignored, event.cwd, self.root)
            tool = {
                "name": redact_field(event.tool),
                "input": arguments,
                "output": output,
                "exit_code": event.exit_code,
            }
            self.spool("tool", event.id, tool=tool, delegated=event.delegated)
        elif event.kind == "prompt":
            from consolidator.clients.typed_text import typed_text

            # The prompt event also fires for the client's own notices, which get no reminder either.
            event.text = "" if event.delegated else clean(typed_text(event.text), PROMPT_LIMIT)
            if event.text:
                self.spool("prompt", event.id, text=event.text, origin=event.origin)
        elif event.kind != "reply":
            self.spool(event.kind, event.id)
        elif event.text:
            self.spool("reply", event.id, text=clean(event.text, REPLY_LIMIT))

    def spool(self, kind: str, event_id: str = "", **fields: object) -> None:
        event, state = self.event, self._state
        if self.is_excluded:
            return
        name = state.spool_name()
        record = {
            "v": 1,
            "id": redact_field(event_id) or name,
            "session": redact_field(event.session),
            "agent": self._client.name,
            "time": state.time,
            "cwd": redact_field(event.cwd),
            "project": redact_field(self.url or self.folder),
            "kind": kind,
        }
        if event.twin and kind == event.kind:
            record["twin"] = redact_field(event.twin)
        state.write(os.path.join(state.spool, f"{name}.json"), quickjson.dumps(record | fields).encode() + b"\n")

    def _spool_is_overdue(self) -> bool:
        """Whether a run is due although no session has ended. A client may be killed, or send no end event."""
        try:
            times = [name.partition("-")[0] for name in os.listdir(self._state.spool) if not name.startswith(".")]
        except FileNotFoundError:
            return False
        # `abs`, because after the clock is set back the waiting events lie in the future.
        ages = [abs(self._state.now - (int(time) / 1e6 if time.isdecimal() else 0)) for time in times]
        return bool(ages) and (self.event.kind == "start" or max(ages) > _RUN_AFTER_SECONDS)

    def _claim_migration(self) -> bool:
        """Whether an earlier release left the database, and no hook has just started the run that migrates it."""
        from consolidator.store.db.schema import VERSION, version_in_header

        state = self._state
        if not (0 < version_in_header(state.database) < VERSION and self.settings["run"]):
            return False
        mark = state.path(MIGRATION_STARTED)
        if os.path.exists(mark) and abs(state.now - os.path.getmtime(mark)) < _RUN_AFTER_SECONDS:
            return False
        return state.write(mark, b"")

    def _start_run(self) -> None:
        if not self.settings["run"]:
            return
        import subprocess

        state, flags = self._state, 0
        if sys.platform == "win32":  # which ignores `start_new_session`; these keep the client's Ctrl-C away
            flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        with open(state.path(HOOK_RUN_LOG), "wb") as log:
            subprocess.Popen(
                [sys.executable, "-P", "-m", "consolidator", "run", "--no-download"],
                cwd=state.root,
                env={
                    **self._client.run_environment(state.environment, self.event.cwd),
                    "CONSOLIDATOR_HOME": state.root,
                    "CONSOLIDATOR_STARTED_BY": "hook",
                },
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=flags,
            )
