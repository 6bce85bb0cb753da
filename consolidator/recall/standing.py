"""The rules that a brief lists: all that always hold, then those that no single action brings up."""

from dataclasses import dataclass

from consolidator.checkout.team_folder import is_team_rule
from consolidator.clients import find_client
from consolidator.clients.base import Client
from consolidator.model import Note
from consolidator.moments.table import ALWAYS, FINISH, STYLE
from consolidator.notes.entry import times_given
from consolidator.redact import redact
from consolidator.scopes import breadth, is_shared, visible_from
from consolidator.store.store import Store

_ROOM_FOR_THE_REST = 2600
"""Of a client's limit: the handoff, the tags around the brief, and news of rules that became active."""
_MOST_ABOUT_ALL_WORK = 15
_MOST_OTHERS = 6


@dataclass(frozen=True)
class StandingRules:
    """Each list begins with the rules that are needed most."""

    listed: list[Note]
    """In the brief, whatever else it holds."""
    left_out: list[Note]
    """`always` rules for which the client's limit has no room."""
    others: list[Note]
    """For any room that the handoff leaves."""


def rule_line(entry: Note) -> str:
    return redact(f"Rule: {entry.reminder}")  # an earlier release may have missed a secret


def standing_rules(store: Store, entries: list[Note], client_name: str) -> StandingRules:
    client = (find_client(client_name) if client_name else None) or Client()
    rules = _in_force(store, entries, client_name)
    always = [entry for entry in rules if ALWAYS in entry.moments]
    about_all_work = [entry for entry in rules if ALWAYS not in entry.moments and {STYLE, FINISH} & {*entry.moments}]
    room = client.context_limit - _ROOM_FOR_THE_REST
    listed: dict[str, Note] = {}
    for entry in always + about_all_work[:_MOST_ABOUT_ALL_WORK]:
        size = client.size_of(f"- {rule_line(entry)}\n")
        if size <= room:
            listed[str(entry.path)] = entry
            room -= size
    rest = [entry for entry in rules if str(entry.path) not in listed]
    return StandingRules(
        list(listed.values()),
        [entry for entry in rest if ALWAYS in entry.moments],
        [entry for entry in rest if ALWAYS not in entry.moments][: max(0, _MOST_OTHERS - len(listed))],
    )


def crowded_out(store: Store) -> list[Note]:
    """The `always` rules that are missing from the brief of some project, in a client with the usual limit."""
    entries = [entry for entry in store.entries() if ALWAYS in entry.moments]
    left_out = {}
    for scope in {entry.scope for entry in entries}:
        visible = visible_from([] if is_shared(scope) else store.scopes_of(scope))
        for entry in standing_rules(store, [entry for entry in entries if entry.scope in visible], "").left_out:
            left_out[entry.path] = entry
    return list(left_out.values())


def _in_force(store: Store, entries: list[Note], client: str) -> list[Note]:
    """The rules that the user has had to give most often, then the narrowest in scope, then the newest."""
    for_others = {
        store.folders.path(cover.entry) for cover in store.records.covers() if cover.client not in ("", client)
    }
    rules = [entry for entry in entries if entry.reminder and (entry.state == "active" or entry.path in for_others)]
    rules = [entry for entry in rules if store.is_there(entry)]
    return sorted(
        rules,
        key=lambda entry: (times_given(entry.body), -breadth(entry.scope), not is_team_rule(entry.path), entry.date),
        reverse=True,
    )
