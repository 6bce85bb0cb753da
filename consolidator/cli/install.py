"""`consolidator install`, `uninstall`, `doctor` and `grant`."""

import difflib
import os
import shlex
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from consolidator.actions.guard import grant
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say
from consolidator.clients import all_clients, find_client
from consolidator.errors import UserError
from consolidator.install.doctor import Finding, examine
from consolidator.install.find_clients import choose, client_names
from consolidator.install.nightly import Nightly
from consolidator.install.parts import FileEdit, InstalledPart, plan
from consolidator.install.rollback import apply_all
from consolidator.install.routing import project_parts, snippet_parts
from consolidator.install.wiring import advice_for, needed_parts, parts_of, require_unshared, what_remains
from consolidator.redact import redact


def _client_name(given: str) -> str:
    if (client := find_client(given)) is None:
        raise ValueError(f"{given!r} is not one of {client_names()}.")
    return client.name


def _complete_client(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [client.name for client in all_clients() if client.name.startswith(typed)]


clients_argument = click.argument(
    "names", metavar="[CLIENT]...", nargs=-1, type=_client_name, shell_complete=_complete_client
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show each change in full, and make none.")


@click.command("install")
@clients_argument
@click.option("--nightly", is_flag=True, help="Also schedule a nightly run.")
@dry_run_option
@json_option
def install_command(names: tuple[str, ...], nightly: bool, dry_run: bool, as_json: bool) -> None:
    """Connect your agents, so that it runs by itself.

    It wires the hooks, the MCP server, a routing snippet and two skills into each client that is found, or those named.
    A client that has the consolidator plugin gets only the snippet, unless you name it.
    """
    _wire(names, True, nightly, dry_run, as_json)


@click.command("install-instructions")
@clients_argument
@dry_run_option
@json_option
def install_instructions_command(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Write only the routing snippet, with no hooks.

    The snippet tells an agent when to use the memory. It goes into the instruction file of each client that is found,
    or those named. A client that reads such a file only from a project must be named, and gets it in this folder.
    """
    home = app().home
    chosen = choose(names, home, os.environ.get("PATH", ""))
    if not chosen:
        raise UserError(f"No client was found. Name one: {client_names()}.")
    parts, advice = [], []
    for client in chosen:
        in_project = project_parts(client, Path(working_directory()))
        parts += snippet_parts(client, home)
        if names:  # a project's files are shared with others
            parts += in_project
        elif in_project:
            command = f"consolidator install-instructions {client.name}"
            advice.append(f"{client.title} reads instructions only from a project. Run `{command}` in each.")
    edits = plan(parts, installing=True)
    if not dry_run:
        apply_all(edits)
    if as_json:
        clients = [client.name for client in chosen]
        print_json({"dry_run": dry_run, "clients": clients, "changes": changes_json(edits), "advice": advice})
        return
    _print_edits(edits, True, dry_run)
    for line in advice if edits else ["Nothing to change.", *advice]:
        say(line)


@click.command("uninstall")
@clients_argument
@dry_run_option
@json_option
def uninstall_command(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Remove what `install` added; with no CLIENT, the nightly run too. The memory stays."""
    _wire(names, False, not names, dry_run, as_json)


def _wire(names: tuple[str, ...], installing: bool, with_nightly: bool, dry_run: bool, as_json: bool) -> None:
    home = app().home
    chosen = choose(names, home, os.environ.get("PATH", ""))
    if installing and not chosen and not with_nightly:
        raise UserError(f"No client was found. Name one: {client_names()}.")
    select_parts = needed_parts if installing and not names else parts_of
    parts = {client.name: select_parts(client, home) for client in chosen}
    advice_by_client = {
        client.name: advice_for(client, home, is_named=bool(names)) if installing else what_remains(client, home)
        for client in chosen
    }
    if not installing:
        require_unshared(chosen, home, os.environ.get("PATH", ""))
        for client in chosen:
            parts[client.name] += project_parts(client, Path(working_directory()))
    # Everything is planned first, so that one file that does not parse stops all of it.
    edits = plan([part for of_client in parts.values() for part in of_client], installing)
    nightly = Nightly(home, os.environ, sys.platform)
    schedule = nightly.plan(installing) if with_nightly else None
    failed: dict[str, str] = {}
    if not dry_run:
        edits, failed = apply_by_client(parts, installing)
        chosen = [client for client in chosen if client.name not in failed]
        if schedule:
            nightly.apply(schedule, installing)
    steps = []
    if schedule:
        edits += schedule.edits
        steps = [shlex.join(command) for command in schedule.commands]
        if schedule.shown:
            steps.append(schedule.shown)
    advice = [line for client in chosen for line in advice_by_client[client.name]]
    for name, cause in failed.items():
        say(f"Error: {name} was not {'installed' if installing else 'uninstalled'}. {cause}", err=True)
    if as_json:
        print_json(
            {
                "dry_run": dry_run,
                "clients": [c.name for c in chosen],
                "changes": changes_json(edits),
                "nightly": steps,
                "advice": advice,
                "failed": [{"client": name, "message": cause} for name, cause in failed.items()],
            }
        )
        sys.exit(1 if failed else 0)
    _print_edits(edits, installing, dry_run)
    for step in steps:
        say(f"Nightly: {step}")
    if not edits and not steps and not failed:
        say("Nothing to change.")
    for line in advice:
        say(line)
    sys.exit(1 if failed else 0)


def _print_edits(edits: list[FileEdit], installing: bool, dry_run: bool) -> None:
    for edit in edits:
        verb = ("Would add" if dry_run else "Added") if installing else "Would remove" if dry_run else "Removed"
        kept = f" (the old file is {edit.backup.name})" if not dry_run and edit.backup.exists() else ""
        say(f"{verb} the {edit.about}: {edit.path}{kept}")
        if dry_run:
            say(_diff(edit), dim=True)


def changes_json(edits: list[FileEdit]) -> list[dict[str, object]]:
    return [{"path": edit.path, "about": edit.about, "diff": _diff(edit)} for edit in edits]


def apply_by_client(parts: dict[str, list[InstalledPart]], installing: bool) -> tuple[list[FileEdit], dict[str, str]]:
    """All of each client or none of it. Returns the edits that were made, and why any client was left out."""
    made, failed = [], {}
    for name, of_client in parts.items():
        try:
            edits = plan(of_client, installing)  # anew, since two clients may share a file
            apply_all(edits)
        except UserError as error:
            failed[name] = str(error)
        else:
            made += edits
    return made, failed


def _diff(edit: FileEdit) -> str:
    before, after = ((text or "").splitlines() for text in (edit.before, edit.after))
    return redact("\n".join(list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]))


@click.command("doctor")
@json_option
def doctor_command(as_json: bool) -> None:
    """Check each link from the clients to the store. Exits 1 on a problem."""
    findings = examine(app().home, os.environ, datetime.now().astimezone(), sys.platform)
    is_sound = all(finding.status != "problem" for finding in findings)
    if as_json:
        print_json({"ok": is_sound, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print_finding(finding)
    sys.exit(0 if is_sound else 1)


def print_finding(finding: Finding) -> None:
    colour = "red" if finding.status == "problem" else None
    say(f"{finding.status:<8} {finding.check}: {finding.message}", fg=colour)


@click.command("grant")
@click.argument("path")
@json_option
def grant_command(path: str, as_json: bool) -> None:
    """In strict mode, allow an agent one Write to this entry within an hour."""
    with app().open("write") as store:
        granted, until = grant(store, Path(os.path.normpath(os.path.join(working_directory(), path))))
    if as_json:
        print_json({"path": granted, "expires": until.isoformat(timespec="seconds")})
    else:
        say(f"One Write to {granted} is allowed until {until:%H:%M}.")
