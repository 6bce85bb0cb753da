"""Decides, for the reminders that a hook has found, what the team's rules change."""

from functools import cached_property

from consolidator.checkout.team_folder import accepted_version, versions_in
from consolidator.scopes import is_shared
from consolidator.store.db.schema import TEAM_KIND
from consolidator.store.index.team_relations import TeamRelations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidator.store.index.hook_reader import HookReader


class TeamRules:
    """The accepted team rules of one checkout. Nothing is read until it is needed."""

    def __init__(self, home: str, reader: "HookReader", scopes: list[str], checkout: str) -> None:
        self._home = home
        self._reader = reader
        self._scopes = scopes
        self._checkout = checkout
        self._users_own: set[str] = set()

    @cached_property
    def _versions(self) -> set[str]:
        return versions_in(self._checkout)

    def in_force(self, found: list[tuple[str, str, str, str]]) -> list[tuple[str, str, str, str]]:
        """Of the rows of `HookReader.entries`: the project's, then the team's that still hold, then the user's."""
        self._users_own = {key for key, scope, _, _ in found if is_shared(scope)}
        kept = [row for row in found if self._is_in_force(row[0])]
        return sorted(kept, key=lambda row: (is_shared(row[1]), bool(accepted_version(row[0]))))

    def _is_in_force(self, key: str) -> bool:
        version = accepted_version(key)
        return not version or version in self._versions

    @cached_property
    def _team(self) -> list[str]:
        return [reminder for key, reminder in self._reader.reminders(TEAM_KIND, self._scopes) if self._is_in_force(key)]

    @cached_property
    def _project(self) -> list[str]:
        return [reminder for _, reminder in self._reader.reminders("feedback", self._scopes)]

    @cached_property
    def _relations(self) -> TeamRelations:
        return TeamRelations(self._home)

    def is_outranked(self, key: str, reminder: str, shown: list[str]) -> bool:
        """Whether a higher rule opposes it, or one that is shown with it says the same."""
        if accepted_version(key):
            return self._is_overridden(reminder) or any(self._are(reminder, other, "same") for other in shown)
        if key not in self._users_own:
            return False
        return any(
            (rule in shown and self._are(rule, reminder, "same"))
            or (self._are(rule, reminder, "opposite") and not self._is_overridden(rule))
            for rule in self._team
        )

    def _is_overridden(self, team_rule: str) -> bool:
        return any(self._are(team_rule, own, "opposite") for own in self._project)

    def _are(self, team_rule: str, other: str, how: str) -> bool:
        return self._relations.between(team_rule, other) == how
