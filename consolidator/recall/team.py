"""The team's rules beside the user's own: which are served, and which wait for a yes.

Project entries outrank team rules, which outrank user entries. A rule that opposes a higher one is not served. One that
repeats it is, unless both would be shown together: its own keywords and moments may bring it up elsewhere.
"""

from collections.abc import Iterable

from consolidator.checkout.team_folder import accepted_version, from_top, team_files
from consolidator.enforcement.lines import stated_lines
from consolidator.language.stance import relation
from consolidator.model import Note
from consolidator.notes.team import TeamRule
from consolidator.scopes import is_shared, visible_from
from consolidator.store.store import Store
from consolidator.store.team import team_rules_in_force


def with_team_rules(store: Store, entries: list[Note], scopes: list[str], checkout: str) -> list[Note]:
    """`entries` are those that a project sees. The outranked ones are left out."""
    team = team_rules_in_force(store, scopes, checkout)
    if not team:
        return entries
    served = [entry for entry in entries if entry.state == "active" and not is_shared(entry.scope)]
    users = [entry for entry in entries if entry.state == "active" and is_shared(entry.scope)]
    others = [entry for entry in entries if entry.state != "active"]
    team = [note for note in team if not _opposes(note.reminder, (entry.reminder for entry in served))]
    for note in team:
        if not _is_said_by(note, served):
            served.append(note)
    reminders = [note.reminder for note in team]
    served += [entry for entry in users if not (_opposes(entry.reminder, reminders) or _is_said_by(entry, team))]
    return served + others


def _is_said_by(note: Note, higher: list[Note]) -> bool:
    """A brief lists rules by their moments, so only one with the same moments can stand in for it."""
    due_together = (other for other in higher if set(note.moments) <= set(other.moments))
    return any(relation(note.reminder, other.reminder) == "same" for other in due_together)


def _opposes(reminder: str, higher: Iterable[str]) -> bool:
    return any(relation(reminder, other) == "opposite" for other in higher)


class Rulings:
    """What the user has said to the team rules of one checkout."""

    def __init__(self, store: Store, scopes: list[str], checkout: str) -> None:
        self._checkout = checkout
        self.copies = [note for note in store.index.team_rules() if note.scope in scopes]
        self._accepted = {accepted_version(str(note.path)) for note in self.copies}
        self._rejected = {record.id for record in store.records.forgotten()}
        visible = visible_from(scopes)
        self.own = [entry for entry in store.index.notes("feedback", "active") if entry.scope in visible]

    def has_agreed(self, rule: TeamRule) -> bool:
        """They accepted this version, or an entry of their own says all that it does, as when they shared it."""
        return rule.version in self._accepted or any(_adds_nothing(rule, entry, self._checkout) for entry in self.own)

    def waiting(self) -> list[TeamRule]:
        from consolidator.gate.team import dangers, rule_in  # slow to import, and few checkouts have team rules

        rules = {file.version: rule_in(file) for file in team_files(self._checkout) if not file.problem}
        unruled = [rule for rule in rules.values() if rule.id not in self._rejected and not self.has_agreed(rule)]
        return [rule for rule in unruled if not dangers(rule)]


def _adds_nothing(rule: TeamRule, entry: Note, checkout: str) -> bool:
    def holds(own: list[str], shared: list[str]) -> bool:
        return set(shared) <= {from_top(text, checkout) for text in own}

    wording = rule.wording
    return (
        holds([entry.reminder], [wording.reminder])
        and holds(entry.keywords, wording.keywords)
        and holds(entry.triggers, wording.triggers)
        and holds(entry.when, wording.when)
        and holds(stated_lines(entry.body), rule.checks)
    )


def waiting_count(store: Store, scopes: list[str], checkout: str) -> int:
    return len(Rulings(store, scopes, checkout).waiting()) if team_files(checkout) else 0
