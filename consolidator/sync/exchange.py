"""One sync from start to end: fetch, merge, push. The store is locked only while the network is not in use."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from consolidator.actions.erase_session import erased_sessions
from consolidator.errors import UserError
from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.notes.merging.other_version import LABEL
from consolidator.privacy.forgotten_values import ForgottenValues
from consolidator.redact import redact
from consolidator.store.db.lock import Lock
from consolidator.store.opening import Opener
from consolidator.store.records import Suppression
from consolidator.sync.arrival import Arrival, take_in
from consolidator.sync.departure import Changes, FirstPush, changes_to_send, describe, refuse_secrets
from consolidator.sync.records import records_in
from consolidator.sync.remote import Remote, RemoteError
from consolidator.sync.snapshot import (
    FINGERPRINTS,
    FORGOTTEN,
    FORMAT_FILE,
    Snapshot,
    from_tree,
    is_note_path,
    require_readable,
)
from consolidator.sync.state import Base, SyncState
from consolidator.text.prose import count_of, digest
from consolidator.text.times import format_time
from consolidator.text.unicode import well_formed

_ATTEMPTS = 5
_PUSHES_REMEMBERED = 20


@dataclass
class Outcome:
    """What a sync did. The lists of paths are of notes and index files."""

    remote: str
    created: list[Path] = field(default_factory=list)
    updated: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    sent: list[Path] = field(default_factory=list)
    conflicts: list[Path] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    first_push: FirstPush | None = None
    remote_keeps_forgotten: bool = False
    """Something forgotten has just left the remote's latest files, and is still in its earlier commits."""


@dataclass(frozen=True)
class Request:
    """What a front end asks of a sync."""

    remote: str = ""
    """A new one, if any."""
    may_ask: bool = False
    """Whether git may ask for a password on the terminal."""
    before_first_push: Callable[[str, FirstPush], None] | None = None
    """Tells the user, and may raise to call the push off. With none, there is no first push."""


def sync(home: Home, open_store: Opener, environment: Mapping[str, str], request: Request) -> Outcome:
    if not (request.remote or SyncState.load(home).remote):
        raise UserError("No remote is set. Make an empty private repository, and run `consolidator sync --remote URL`.")
    with closing(_lock(home)) as lock:
        lock.acquire()
        return _Exchange(home, open_store, environment, request).run()


def sync_quietly(home: Home, open_store: Opener, environment: Mapping[str, str]) -> list[str]:
    """For `[sync] auto`. It asks nothing and fails nothing, and returns what the user should hear."""
    if not SyncState.load(home).last_success:
        return ["`[sync] auto` starts once `consolidator sync` has worked by hand."]
    try:
        with closing(_lock(home)) as lock:
            if not lock.try_acquire():
                return []
            outcome = _Exchange(home, open_store, environment, Request()).run()
    except (UserError, OSError) as error:
        return [] if isinstance(error, RemoteError) and error.is_offline else [redact(f"Sync failed: {error}")]
    return [conflicts_notice(outcome)] if outcome.conflicts else []


def conflicts_notice(outcome: Outcome) -> str:
    files = count_of(len(outcome.conflicts), "file")
    return f"The same lines of {files} were changed on two machines. Choose in `consolidator review`."


def _lock(home: Home) -> Lock:
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home.root / paths.SYNC_LOCK
    path.parent.mkdir(mode=0o700, exist_ok=True)
    return Lock(path)


class _Exchange:
    def __init__(self, home: Home, open_store: Opener, environment: Mapping[str, str], request: Request) -> None:
        self._home = home
        self._open_store = open_store
        self._request = request
        self._state = SyncState.load(home)
        url = request.remote or self._state.remote
        self._state.remote = self._state.remote or url
        self._remote = Remote(url, home.root / paths.SYNC_REPOSITORY, environment, request.may_ask)
        self._outcome = Outcome(url)

    def run(self) -> Outcome:
        try:
            if not any(self._attempt() for _ in range(_ATTEMPTS)):
                raise RemoteError("Another machine kept pushing first. Nothing is lost: sync again.")
        except (UserError, OSError) as error:
            if self._state.remote == self._remote.url:  # a mistyped address does not replace one that works
                is_offline = isinstance(error, RemoteError) and error.is_offline
                said = ForgottenValues(self._home.root).redact(redact(well_formed(str(error)).partition("\n")[0]))
                with suppress(OSError):
                    replace(self._state, last_failure=_now(), error=said, offline=is_offline).save(self._home)
            raise
        SyncState(self._remote.url, last_success=_now()).save(self._home)
        return self._outcome

    def _attempt(self) -> bool:
        """False if another machine pushed meanwhile."""
        remote, home = self._remote, self._home
        head = remote.fetch([commit for commit in self._state.possible_bases(Base.load(home)) if commit])
        tree = remote.files_in(head)
        require_readable(tree, remote.url)
        theirs = from_tree(tree)
        if self._state.remote != remote.url:
            self._state = SyncState(remote.url, pushing=self._state.pushing)
        self._state.save(home)
        with self._open_store() as store:
            arrival = take_in(store, self._base(head, theirs), theirs, head)
            changes = changes_to_send(store, theirs, arrival)
            erased = erased_sessions(store.records.forgotten())
        self._note_arrival(arrival)
        if changes:
            head = self._push(head, changes)
            if not head:
                return False
            with self._open_store() as store, store.landing("Sync: note what was pushed", undoable=False) as plan:
                plan.batch.propose(Base(head, sorted(filter(is_note_path, arrival.skipped))).saving(home))
            self._note_departure(changes, theirs, erased)
        fingerprints = ForgottenValues(home.root).fingerprints
        if erased or fingerprints:  # the fetched history may hold them
            remote.keep_only(head, digest(sorted(erased), fingerprints, head if arrival.forgotten_on_remote else ""))
        return True

    def _base(self, head: str, theirs: Snapshot) -> Snapshot:
        """Empty if the two have no past in common, as with a new or replaced remote. Then nothing counts as removed."""
        known = Base.load(self._home)
        commit = self._remote.first_in_history(self._state.possible_bases(known), head)
        if known is None or not commit:
            return Snapshot()
        files = (theirs if commit == head else from_tree(self._remote.files_in(commit))).files
        if FORMAT_FILE in files and FORMAT_FILE not in theirs.files:  # somebody has emptied the remote
            return Snapshot()
        return Snapshot({path: text for path, text in files.items() if path not in known.unsettled})

    def _push(self, head: str, changes: Changes) -> str:
        """Returns the new commit, or nothing if the remote has moved on."""
        scanners = refuse_secrets(self._home, changes)
        if not self._state.last_success and not self._outcome.first_push and self._request.before_first_push:
            self._outcome.first_push = describe(changes, scanners)
            self._request.before_first_push(self._remote.url, self._outcome.first_push)
        commit = self._remote.commit(head, changes, datetime.now(UTC))
        # Noted first: after a kill, only the remote's history can tell whether the push arrived.
        earlier = self._state.possible_bases(Base(head))
        self._state.pushing = [commit, *earlier[:-1][:_PUSHES_REMEMBERED], head]
        self._state.save(self._home)
        return commit if self._remote.push(commit) else ""

    def _note_arrival(self, arrival: Arrival) -> None:
        outcome = self._outcome
        outcome.skipped = {redact(well_formed(path)): why for path, why in sorted(arrival.skipped.items())}
        for change in arrival.changes:
            if change.path.suffix.lower() != ".md":
                continue
            if change.after is None:
                outcome.removed.append(change.path)
            elif change.before is None:
                outcome.created.append(change.path)
            elif change.path not in outcome.updated:
                outcome.updated.append(change.path)
            if (change.after or b"").count(LABEL.encode()) > (change.before or b"").count(LABEL.encode()):
                outcome.conflicts.append(change.path)

    def _note_departure(self, changes: Changes, theirs: Snapshot, erased: set[str]) -> None:
        self._outcome.sent = [self._home.memory / path for path in sorted(changes) if is_note_path(path)]
        newly_erased = erased - erased_sessions(records_in(theirs.files, FORGOTTEN, Suppression))
        had_session = any(session in text for session in newly_erased for text in theirs.files.values())
        self._outcome.remote_keeps_forgotten = had_session or FINGERPRINTS in changes


def _now() -> str:
    return format_time(datetime.now(UTC))
