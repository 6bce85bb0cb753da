"""Connects the clients, and checks the result."""

import os
import sys
from dataclasses import asdict
from datetime import datetime
from typing import Any

from consolidator.cli.context import app
from consolidator.cli.install import apply_by_client, changes_json, print_finding
from consolidator.cli.output import warn
from consolidator.cli.setup.dialog import Dialog, short_path
from consolidator.clients import all_clients
from consolidator.clients.base import Client
from consolidator.errors import UserError
from consolidator.install.doctor import examine
from consolidator.install.parts import FileEdit, plan
from consolidator.install.wiring import advice_for, needed_parts
from consolidator.text.prose import count_of


def connect(dialog: Dialog, clients: list[Client]) -> dict[str, Any]:
    home = app().home
    planned: dict[Client, list[FileEdit]] = {}
    failed: dict[str, str] = {}
    if clients:
        dialog.heading("Connecting your agents")
    for client in clients:
        try:
            planned[client] = plan(needed_parts(client, home), installing=True)
        except (UserError, OSError) as error:
            failed[client.name] = str(error)
    if ready := [client.title for client, edits in planned.items() if not edits]:
        dialog.line(f"Already connected: {', '.join(ready)}.")
    chosen = _ask(dialog, {client: edits for client, edits in planned.items() if edits})
    advice = {client: advice_for(client, home) for client in chosen}
    made, not_made = apply_by_client({client.name: needed_parts(client, home) for client in chosen}, installing=True)
    failed |= not_made
    connected = [client for client in chosen if client.name not in failed]
    for client in connected:
        dialog.explain(" ".join([f"Connected {client.title}.", *advice[client]]))
    for name, cause in failed.items():
        warn(f"{name} was not connected. {cause}")
    return {
        "clients": [client.name for client, edits in planned.items() if client in connected or not edits],
        "changes": changes_json(made),
        "advice": [line for client in connected for line in advice[client]],
        "failed": [{"client": name, "message": cause} for name, cause in failed.items()],
    }


def _ask(dialog: Dialog, planned: dict[Client, list[FileEdit]]) -> list[Client]:
    if not planned:
        return []
    dialog.explain(
        "Hooks record each session and remind the agent of your rules, and an MCP server lets it search. "
        "These files change, and `consolidator uninstall` takes it back."
    )
    dialog.numbered(
        ["\n".join([client.title, *(short_path(edit.path) for edit in edits)]) for client, edits in planned.items()]
    )
    offered = list(planned)
    return [offered[index] for index in dialog.pick("Connect which?", len(offered), "all")]


def run_doctor(dialog: Dialog, clients: list[Client]) -> dict[str, Any]:
    dialog.heading("Doctor")
    findings = examine(app().home, os.environ, datetime.now().astimezone(), sys.platform)
    absent = {client.name for client in all_clients()} - {client.name for client in clients}
    relevant = [finding for finding in findings if finding.check.split()[0] not in absent]
    problems = sum(finding.status == "problem" for finding in findings)
    for finding in findings:
        if dialog.prints and (finding.status == "problem" or (finding.status == "note" and finding in relevant)):
            print_finding(finding)
    passed = count_of(sum(finding.status == "ok" for finding in relevant), "check")
    dialog.line(f"{passed} passed, with {count_of(problems, 'problem') if problems else 'no problem'}.")
    return {"ok": not problems, "checks": [asdict(finding) for finding in findings]}
