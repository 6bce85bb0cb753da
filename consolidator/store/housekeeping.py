"""Backs the database up, and removes what is old or forgotten. A store that cannot land changes no file here."""

from contextlib import suppress
from datetime import timedelta

from consolidator.home import paths
from consolidator.store.db import database
from consolidator.store.landing.git import GitError
from consolidator.store.ledger.retention import CLOCK_PROBATION, trusted_time
from consolidator.store.store import Store

_DAY = 24 * 3600
_LONGEST_RETENTION = 100_000  # days; more would overflow a date


def back_up_daily(store: Store) -> None:
    """Also packs the tool calls and the git history. A scrub that was cut short is finished in their place."""
    if (store.home.root / paths.FORGETTING_VALUE).exists():
        store.notices.append(
            "`consolidator forget --text` was cut short. Run it again, with the same value and options."
        )
    if store.can_land and (store.home.root / paths.FORGETTING).exists():
        scrub(store)
    elif database.backup_is_due(store.home, store.now):
        compact(store)
        back_up(store)
        _pack_history(store)


def _pack_history(store: Store) -> None:
    if store.can_land and store.git:
        try:
            store.git.pack()
        except GitError as error:
            store.notices.append(f"The history in {store.git.folder} could not be packed: {error}.")


def compact(store: Store) -> None:
    """Packs the tool calls that came a few at a time, and gives back the room that this frees."""
    if not store.can_land:
        return
    packs = store.ledger.packs
    with store.transaction():
        packs.unpack_stale()
        for session in packs.sessions_to_pack():
            packs.pack(session)
    database.shrink(store.db)


def back_up(store: Store) -> None:
    if store.can_land:
        database.back_up(store.db, store.home, store.notices)


def prune(store: Store) -> int:
    """Drops the observations that are past `[retention] observation_days`, and returns the number of sessions."""
    days = min(store.config.retention_observation_days, _LONGEST_RETENTION)
    if not days:
        return 0
    now = trusted_time(store.home.root / paths.CLOCK, store.now, save=store.can_land)
    if now != store.now:
        store.notices.append(f"The clock is far past the last run, so pruning waits {CLOCK_PROBATION.days} days.")
    with store.transaction():
        count = store.retention.prune((now - timedelta(days)).date().isoformat())
    if count and store.can_land:
        database.scrub(store.db, store.home, store.notices)
    return count


def clear_old_hook_state(store: Store) -> None:
    """Cooldowns and grants last an hour at most. A hook that was killed leaves a temporary file."""
    if not store.can_land:
        return
    for file in [*store.home.root.glob(f"{paths.HOOKS}/*/*"), *store.home.spool.glob(".*.json.*.tmp")]:
        with suppress(FileNotFoundError):
            is_brief = file.parent == store.home.root / paths.BRIEFS  # which a run renews or removes
            if abs(store.now.timestamp() - file.stat().st_mtime) > _DAY and not is_brief:
                file.unlink()


def promise_scrub(store: Store) -> None:
    """Call before forgetting, so that `run` finishes the scrub if a crash or a full disk cuts it short."""
    (store.home.root / paths.FORGETTING).touch()
    _remove_briefs(store)


def _remove_briefs(store: Store) -> None:
    for brief in store.home.root.glob(f"{paths.BRIEFS}/*"):
        brief.unlink(missing_ok=True)


def scrub(store: Store) -> None:
    """Call after forgetting: no copy of the text stays in the database, its log, its backup or the report."""
    root = store.home.root
    if (root / paths.FORGETTING_VALUE).exists():  # the index has the value in pieces, and as vectors
        store.index_files(rebuild=True)
    store.undo_log.clear()
    for report in root.glob(f"*{paths.REPORT}*"):  # also one that a crash left half written
        report.unlink(missing_ok=True)
    for waiting in root.glob(f"{paths.WAITING}/*"):  # recalled text that no agent has been given yet
        waiting.unlink(missing_ok=True)
    _remove_briefs(store)
    database.scrub(store.db, store.home, store.notices)
    (root / paths.FORGETTING).unlink(missing_ok=True)
