"""Checks each link from the clients to the store, and changes nothing."""

import os
import shlex
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from consolidator.config import Home, load_config
from consolidator.errors import UserError
from consolidator.install import wiring
from consolidator.install.clients import Client, clients
from consolidator.install.nightly import Nightly
from consolidator.store.database import DatabaseError, explain, open_if_current
from consolidator.text.files import read_text
from consolidator.text.prose import count_of
from consolidator.text.times import format_time

_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "note", "problem"]
    message: str


def examine(home: Home, environment: Mapping[str, str], now: datetime, platform: str) -> list[Finding]:
    path = environment.get("PATH", "")
    found = [_config(home), _database(home)]
    found.append(
        Finding("git", "ok", "found")
        if shutil.which("git", path=path)
        else Finding("git", "note", "not installed, so no history is kept")
    )
    for client in clients(home).values():
        found += _client(client, home) if client.is_present(path) else [Finding(client.name, "note", "not found")]
        found.append(_last_event(client, home))
    scheduler = Nightly(home, environment, platform).scheduler
    found.append(
        Finding("nightly", "ok", f"set up with {scheduler}")
        if scheduler
        else Finding("nightly", "note", "not set up: `consolidator install --nightly`")
    )
    return [*found, _spool(home, now), _hook_errors(home, now), *_last_run(home)]


def _config(home: Home) -> Finding:
    try:
        load_config(home)
    except (UserError, OSError) as error:
        return Finding("settings", "problem", f"{error}. Hooks capture nothing until it is mended.")
    return Finding("settings", "ok", "valid")


def _database(home: Home) -> Finding:
    if not home.database.exists() and not home.memory.exists():
        return Finding("database", "note", "not made yet; the first run makes it")
    try:
        db = open_if_current(home)
    except (UserError, DatabaseError) as error:
        return Finding("database", "problem", explain(error) if isinstance(error, DatabaseError) else str(error))
    if db is None:
        return Finding("database", "problem", "missing, damaged or of an older release: run `consolidator rebuild`")
    db.close()
    return Finding("database", "ok", str(home.database))


def _client(client: Client, home: Home) -> Iterator[Finding]:
    name = client.name
    try:
        settings = wiring.parse_settings(client.settings, read_text(client.settings))
        stale = wiring.plan(client, home, installing=True)
    except (UserError, OSError) as error:
        yield Finding(f"{name} hooks", "problem", str(error))
        return
    commands = {handler["command"] for event in client.events for handler in wiring.handlers(settings, event)}
    if not commands:
        yield Finding(f"{name} hooks", "note", f"not installed: `consolidator install {name}`")
        return
    programs = [
        word for command in commands for word in shlex.split(command) if "consolidator-hook" in word or "python" in word
    ]
    gone = [program for program in programs if os.path.isabs(program) and not os.access(program, os.X_OK)]
    for about, path in (("hooks", client.settings), ("routing snippet", client.instructions), ("skill", client.skill)):
        if about == "hooks" and gone:
            yield Finding(f"{name} hooks", "problem", f"they run {gone[0]}, which is gone: `consolidator install`")
        elif about == "hooks" and settings.get("disableAllHooks"):
            yield Finding(f"{name} hooks", "problem", f"`disableAllHooks` is set in {path}")
        elif any(edit.path == path for edit in stale):
            yield Finding(f"{name} {about}", "problem", f"missing or out of date in {path}: `consolidator install`")
        else:
            yield Finding(f"{name} {about}", "ok", str(path))
    if name == "codex" and not _has_trusted_hooks(client):
        yield Finding("codex trust", "note", client.advice)


def _has_trusted_hooks(client: Client) -> bool:
    try:
        states = tomllib.loads(read_text(client.folder / "config.toml") or "").get("hooks", {}).get("state", {})
    except (tomllib.TOMLDecodeError, AttributeError):
        return False
    return any(key.startswith(str(client.settings)) for key in states)


def _last_event(client: Client, home: Home) -> Finding:
    file = home.root / "hooks" / f"last-{client.name}"
    if not file.exists():
        return Finding(f"{client.name} events", "note", "none delivered yet")
    return Finding(
        f"{client.name} events",
        "ok",
        f"last delivered {format_time(datetime.fromtimestamp(file.stat().st_mtime, UTC))}",
    )


def _spool(home: Home, now: datetime) -> Finding:
    ages = [now.timestamp() - path.stat().st_mtime for path in home.spool.glob("[!.]*")]
    if ages and max(ages) > timedelta(days=2).total_seconds():
        return Finding(
            "spool", "problem", f"{count_of(len(ages), 'event')}, some over two days old: `consolidator run`"
        )
    return Finding("spool", "ok", f"{count_of(len(ages), 'event')} waiting")


def _hook_errors(home: Home, now: datetime) -> Finding:
    log = home.root / "hooks" / "errors.log"
    recent = [line for line in (read_text(log) or "").splitlines() if line >= format_time(now - _RECENT)]
    if not recent:
        return Finding("hook errors", "ok", "none in 7 days")
    return Finding("hook errors", "problem", f"{len(recent)} in 7 days, in {log}. The last: {recent[-1]}")


def _last_run(home: Home) -> Iterator[Finding]:
    lines = (read_text(home.root / "hooks" / "run.log") or "").splitlines()
    if failure := next((line for line in lines if line.startswith("Error")), None):
        yield Finding("last run", "problem", failure)
