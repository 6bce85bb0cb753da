"""Follows a session's prompts, so that a reader can say which of them the user took back by rewinding."""

from typing import Any

_MOST_TURNS = 100


class Turns:
    """The latest turns that still stand. They are kept in a reader's state."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._turns: list[dict[str, Any]] = state.setdefault("turns", [])

    def begin(self, place: str = "", turn_id: str = "") -> None:
        """`place` is the id by which the client may later name the point at which this turn began."""
        self._turns.append({"place": place, "id": turn_id, "prompts": []})
        del self._turns[:-_MOST_TURNS]

    def has_begun(self, turn_id: str) -> bool:
        return any(turn["id"] == turn_id for turn in self._turns)

    def add_prompt(self, key: str) -> None:
        if self._turns:
            self._turns[-1]["prompts"].append(key)

    def rewind_to(self, place: str) -> tuple[str, ...]:
        """Drops the turn that began there and all later ones, and returns the keys of their prompts."""
        for index in range(len(self._turns) - 1, -1, -1):
            if place == self._turns[index]["place"]:
                return self.rewind(len(self._turns) - index)
        return ()

    def rewind(self, count: int) -> tuple[str, ...]:
        first = max(0, len(self._turns) - count)
        dropped = self._turns[first:]
        del self._turns[first:]
        return tuple(key for turn in dropped for key in turn["prompts"])
