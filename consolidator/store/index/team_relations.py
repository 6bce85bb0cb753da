"""Which reminders repeat or oppose an accepted team rule. Indexing works it out, so that hooks load no word lists."""

import marshal
import os
from binascii import crc32

from consolidator import BUILD_ID
from consolidator.home.paths import TEAM_RELATIONS


def _checksum(reminder: str) -> int:
    """Stands for a reminder, so that the file holds nothing that may have to be forgotten."""
    return crc32(reminder.encode(errors="replace"))


class TeamRelations:
    """How each team rule relates to each other reminder. A pair that the file lacks is compared on the spot."""

    def __init__(self, home: str) -> None:
        self.path = os.path.join(home, TEAM_RELATIONS)
        self._team: set[int] = set()
        self._compared: set[int] = set()
        self._related: dict[tuple[int, int], str] = {}
        try:
            with open(self.path, "rb") as file:
                build, team, compared, related = marshal.loads(file.read())
            if build == BUILD_ID:
                self._team, self._compared, self._related = set(team), set(compared), dict(related)
        except (OSError, ValueError, EOFError, TypeError):
            pass

    def between(self, team_rule: str, other: str) -> str:
        """`same`, `opposite` or `unrelated`."""
        pair = _checksum(team_rule), _checksum(other)
        if pair[0] in self._team and pair[1] in self._compared:
            return self._related.get(pair, "unrelated")
        from consolidator.language.stance import relation

        return relation(team_rule, other)

    def updated_for(self, team: set[str], own: set[str]) -> bytes | None:
        """The file's new content, or None if it has these reminders already."""
        others = team | own
        checksums = set(map(_checksum, team)), set(map(_checksum, others))
        if checksums == (self._team, self._compared):
            return None
        related = {
            (_checksum(rule), _checksum(other)): how
            for rule in team
            for other in others
            if (how := self.between(rule, other)) != "unrelated"
        }
        return marshal.dumps((BUILD_ID, *checksums, related))
