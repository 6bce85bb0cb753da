"""Checks each link from the clients to the store, and changes nothing."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from consolidator import __version__
from consolidator.clients import all_clients
from consolidator.clients.base import Client
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home import paths
from consolidator.home.config import Home, load_config
from consolidator.ingest.format_changes import format_changes
from consolidator.ingest.sources import find_sources
from consolidator.install.find_clients import is_present
from consolidator.install.hook_wiring import hooks_part, installed_commands, missing_program
from consolidator.install.mcp_wiring import mcp_part, registered
from consolidator.install.model_checks import check_model
from consolidator.install.network_disk import mount_table, network_type
from consolidator.install.nightly import Nightly
from consolidator.install.parts import InstalledPart
from consolidator.install.plugins import PROGRAM, Plugin, can_start, find_plugin
from consolidator.install.routing import routing_parts, snippet_parts
from consolidator.install.settings_file import parse_settings
from consolidator.install.wiring import both_present
from consolidator.search.semantic.model import health
from consolidator.store.db.database import DatabaseError, explain, is_older, open_if_current
from consolidator.sync.state import SyncState
from consolidator.text.prose import count_of
from consolidator.text.times import format_time

_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Finding:
    """The result of one check."""

    check: str
    status: Literal["ok", "note", "problem"]
    message: str


def examine(home: Home, environment: Mapping[str, str], now: datetime, platform: str) -> list[Finding]:
    path = environment.get("PATH", "")
    found = [_config(home), _database(home), *_disk(home, platform), _git(path)]
    for client in all_clients():
        if is_present(client, home, path):
            found += _client(client, home)
        else:
            found.append(Finding(client.name, "note", "not found"))
        found.append(_last_event(client, home))
    found += _formats(home, now)
    nightly = Nightly(home, environment, platform)
    found += [_nightly(nightly), *_extras(home, environment, nightly)]
    return [*found, _spool(home, now), _hook_errors(home, now), *_last_run(home)]


def _disk(home: Home, platform: str) -> Iterator[Finding]:
    if kind := network_type(home.root, mount_table(platform)):
        danger = f"{home.root} is on a network file system ({kind}), where the database can be damaged."
        advice = "Move it to a local disk, set CONSOLIDATOR_HOME, and share the memory with `consolidator sync`."
        yield Finding("disk", "problem", f"{danger} {advice}")


def _git(search_path: str) -> Finding:
    if shutil.which("git", path=search_path):
        return Finding("git", "ok", "found")
    return Finding("git", "note", "not installed, so no history is kept")


def _nightly(nightly: Nightly) -> Finding:
    if nightly.scheduler:
        return Finding("nightly", "ok", f"set up with {nightly.scheduler}")
    return Finding("nightly", "note", "not set up: `consolidator install --nightly`")


def _config(home: Home) -> Finding:
    try:
        load_config(home)
    except (UserError, OSError) as error:
        return Finding("settings", "problem", f"{error}. Hooks capture nothing until it is mended.")
    return Finding("settings", "ok", "valid")


def _extras(home: Home, environment: Mapping[str, str], nightly: Nightly) -> list[Finding]:
    try:
        config = load_config(home)
    except (UserError, OSError):  # reported under `settings`
        return []
    model = [Finding(*verdict) for verdict in check_model(home, config, environment, nightly)]
    sync = Finding("sync", *SyncState.load(home).health(config.sync_auto))
    return [Finding("search by meaning", *health(home, config)), *model, sync]


def _database(home: Home) -> Finding:
    if not home.database.exists() and not home.memory.exists():
        return Finding("database", "note", "not made yet; the first run makes it")
    try:
        db = open_if_current(home)
    except (UserError, DatabaseError) as error:
        return Finding("database", "problem", explain(error) if isinstance(error, DatabaseError) else str(error))
    if db is None and is_older(home):
        return Finding("database", "note", "of an older release; the next command upgrades it")
    if db is None:
        return Finding("database", "problem", "missing or damaged: run `consolidator rebuild`")
    db.close()
    return Finding("database", "ok", str(home.database))


def _formats(home: Home, now: datetime) -> list[Finding]:
    with suppress(UserError, DatabaseError):  # reported under `database`
        if db := open_if_current(home):
            with closing(db):
                changes = format_changes(home, db, find_sources([], home)[0], now.timestamp())
                return [Finding(f"{client} format", "problem", message) for client, message in changes]
    return []


def _client(client: Client, home: Home) -> Iterator[Finding]:
    name, hooks = client.name, hooks_part(client, home)
    try:
        text = read_text(hooks.path)
        hooks.added(text)  # refuses settings of the wrong shape
        commands = installed_commands(client, hooks.path, text)
        switch = "" if client.plugin else client.disabling_setting(parse_settings(client, hooks.path, text))
    except (UserError, OSError, ValueError) as error:
        yield Finding(f"{name} hooks", "problem", str(error))
        return
    plugin = find_plugin(client, home)
    if plugin and not commands:
        yield from _plugin(client, home, plugin, f"{switch} is set in {hooks.path}" if switch else "")
    elif not commands:
        yield Finding(f"{name} hooks", "note", f"not installed: `consolidator install {name}`")
    elif gone := missing_program([word for command in commands for word in command]):
        yield Finding(f"{name} hooks", "problem", f"they run {gone}, which is gone: `consolidator install`")
    elif switch:
        yield Finding(f"{name} hooks", "problem", f"{switch} is set in {hooks.path}")
    else:
        yield _part(f"{name} hooks", hooks)
    if commands:
        yield _mcp_server(client, home)
        yield from (_part(f"{name} {part.about}", part) for part in routing_parts(client, home))
        if client.awaits_trust(home):
            yield Finding(f"{name} trust", "note", client.advice)
        if plugin:
            yield Finding(f"{name} plugin", "note", both_present(client, home, plugin))


def _plugin(client: Client, home: Home, plugin: Plugin, obstacle: str) -> Iterator[Finding]:
    """For a client that only the plugin wires."""
    name, check = client.name, f"{client.name} plugin"
    if not can_start(home):
        advice = f"Add its folder to the PATH, or run `consolidator install {name}`."
        yield Finding(check, "problem", f"it runs {PROGRAM}, which is not on the PATH. {advice}")
    elif obstacle:
        yield Finding(check, "problem", obstacle)
    elif plugin.version != __version__:
        yield Finding(check, "note", f"it is version {plugin.version} and the program {__version__}: update the older")
    else:
        yield Finding(check, "ok", "it brings the hooks, the MCP server and the skills")
    if plugin.awaits_trust:
        yield Finding(f"{name} trust", "note", client.advice)
    if any(_part(check, part).status != "ok" for part in snippet_parts(client, home)):
        advice = f"`consolidator install-instructions {name}`"
        yield Finding(f"{name} routing snippet", "note", f"missing or out of date, as a plugin brings none: {advice}")


def _part(check: str, part: InstalledPart) -> Finding:
    try:
        text = read_text(part.path)
        if part.added(text) != text:
            return Finding(check, "problem", f"missing or out of date in {part.path}: `consolidator install`")
    except (UserError, OSError) as error:
        return Finding(check, "problem", str(error))
    return Finding(check, "ok", str(part.path))


def _mcp_server(client: Client, home: Home) -> Finding:
    part = mcp_part(client, home)
    finding = _part(f"{client.name} {part.about}", part)
    if finding.status == "ok":
        entry = registered(client, part.path, read_text(part.path))
        if entry.get("enabled") is False or entry.get("disabled") is True:
            return Finding(finding.check, "note", f"switched off in {part.path}")
    return finding


def _last_event(client: Client, home: Home) -> Finding:
    file = home.root / paths.LAST_EVENT.format(client=client.name)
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
    log = home.root / paths.HOOK_ERROR_LOG
    recent = [line for line in (read_text(log) or "").splitlines() if line >= format_time(now - _RECENT)]
    if not recent:
        return Finding("hook errors", "ok", "none in 7 days")
    return Finding("hook errors", "problem", f"{len(recent)} in 7 days, in {log}. The last: {recent[-1]}")


def _last_run(home: Home) -> Iterator[Finding]:
    lines = (read_text(home.root / paths.HOOK_RUN_LOG) or "").splitlines()
    if failure := next((line for line in lines if line.startswith("Error")), None):
        yield Finding("last run", "problem", failure)
