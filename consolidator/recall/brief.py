"""What an agent should know when a session starts in a project, in about 600 tokens beside its standing rules."""

from pathlib import Path

from consolidator.model import Note
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.policy import exclusions
from consolidator.recall.handoff import Handoff, Spooled
from consolidator.recall.standing import StandingRules, rule_line, standing_rules
from consolidator.recall.stated import without_stated
from consolidator.recall.team import waiting_count, with_team_rules
from consolidator.redact import redact
from consolidator.scopes import USER_SCOPE, visible_from
from consolidator.store.project_doubts import question_for
from consolidator.store.store import Store
from consolidator.text.prose import count_of, shorten

BUDGET_IN_BYTES = 2000
"""A token is three to four bytes of UTF-8, in English and in Japanese."""


def brief(
    store: Store,
    scope: str | None,
    current_session: str | None,
    client: str,
    spooled: list[Spooled],
    checkout: str = "",
    compacted: bool = False,
) -> tuple[list[str], list[Path]]:
    """Lines, with the least needed left out until they fit, and the entries among them.

    `scope` is None in a folder of no known project, and `current_session` if the caller does not know its own.
    The rules that the client reads in the instruction files of `checkout` are not repeated.
    """
    scopes = store.scopes_of(scope) if scope else []
    stale = store.stale_flags.reasons()
    entries = _entries_for(store, scope, checkout)
    decisions = [note for note in store.index.lessons(scopes) if note.kind == "decision" and note.path not in stale]
    rules = standing_rules(store, without_stated(store, entries, checkout, client), client)
    excluded = ExcludedProjects(exclusions(store.config, store.home))
    groups = [list(map(rule_line, rules.others))]
    # What is known of an excluded project's sessions stops at the day on which it was excluded.
    if not _is_excluded(store, scope, excluded):
        handoff = Handoff(store, scope or "", spooled, excluded)
        groups = [
            *handoff.groups(current_session, checkout, compacted),
            *groups,
            _decisions(decisions),
            handoff.working_commands(),
        ]
    groups = [list(map(redact, group)) for group in groups]  # an earlier release may have missed a secret
    waiting = sum(entry.state == "proposed" for entry in entries)
    ending = []
    if waiting:
        ending.append(f"{count_of(waiting, 'proposed rule')} for the user to look at with `consolidator review`.")
    if unruled := waiting_count(store, scopes, checkout):
        rules_of_team = count_of(unruled, "team rule")
        ending.append(
            f"{rules_of_team} in this repository, not in force until the user's yes in `consolidator review`."
        )
    if scope:
        with_rules = {entry.scope for entry in store.entries() if entry.state == "active"}
        ending += question_for(store.projects(), store.records.forgotten(), scope, with_rules)
    if any(groups) or rules.listed:
        ending.append(f"More: `consolidator search QUERY`, and {store.folders.own(scope or USER_SCOPE)}")
    lines = _fitting(groups, BUDGET_IN_BYTES - sum(map(_size, ending)))
    shown = rules.listed + [entry for entry in rules.others if rule_line(entry) in lines]
    return [*_standing_lines(rules), *lines, *ending], [entry.path for entry in shown]


def subagent_brief(store: Store, scope: str | None, client: str, checkout: str) -> tuple[list[str], list[Path]]:
    """Only the rules."""
    rules = standing_rules(store, without_stated(store, _entries_for(store, scope, checkout), checkout, client), client)
    lines = _standing_lines(rules) + _fitting([list(map(rule_line, rules.others))], BUDGET_IN_BYTES)
    return lines, [entry.path for entry in rules.listed + rules.others if rule_line(entry) in lines]


def _entries_for(store: Store, scope: str | None, checkout: str) -> list[Note]:
    scopes, stale = store.scopes_of(scope) if scope else [], store.stale_flags.reasons()
    entries = [entry for entry in store.entries() if entry.scope in visible_from(scopes) and entry.path not in stale]
    return with_team_rules(store, entries, scopes, checkout)


def _standing_lines(rules: StandingRules) -> list[str]:
    lines = list(map(rule_line, rules.listed))
    if rules.left_out:
        lines.append(f"{count_of(len(rules.left_out), 'more rule')} did not fit: `consolidator list --kind feedback`.")
    return lines


def _is_excluded(store: Store, scope: str | None, excluded: ExcludedProjects) -> bool:
    """Whether no new session of the project is stored, in whichever of its folders."""
    projects = [project for project in store.records.projects() if project.slug == scope] if excluded else []
    return any(
        excluded.has(project.url) or (project.folders and all(map(excluded.has, project.folders)))
        for project in projects
    )


def _size(line: str) -> int:
    return len(line.encode()) + 1


def _fitting(groups: list[list[str]], room: int) -> list[str]:
    """The lines that fit into `room` bytes. Each group gets its first line before any gets a second."""
    kept: list[list[str]] = [[] for _ in groups]
    for depth in range(max(map(len, groups))):
        for group, lines in zip(groups, kept, strict=True):
            if depth < len(group) and _size(group[depth]) <= room:
                lines.append(group[depth])
                room -= _size(group[depth])
    return [line for lines in kept for line in lines]


def _decisions(decisions: list[Note]) -> list[str]:
    """The newest few, of decisions that are given oldest first."""
    return [
        f"Decided ({note.date}): {note.title}"
        + (f" ({shorten(note.description, 100)})" if _description_adds_to_title(note) else "")
        for note in decisions[::-1][:4]
    ]


def _description_adds_to_title(note: Note) -> bool:
    return note.title[1:30].lower() not in note.description.lower()
