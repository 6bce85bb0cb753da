"""Follows the branches of a session. Each entry names its parent, and the user can go on from any of them."""

from typing import Any


class Tree:
    """The turns of a session, kept in a reader's state. A turn is a prompt and the entries that descend from it."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._state = state
        # The first stands for the start of the session, and has no prompt.
        self._turns: list[dict[str, Any]] = state.setdefault("turns", [{"parent": 0, "entries": []}])
        state.setdefault("turn", 0)

    def turn_of(self, entry: dict[str, Any]) -> int:
        """That of the entry's parent. If the parent is unknown, as after a bad line, the current one."""
        parent, current = entry.get("parentId", ""), int(self._state["turn"])
        if parent is None:
            return 0
        entries = self._turns[current]["entries"]
        if entries and entries[-1] == parent:
            return current
        latest_first = range(len(self._turns) - 1, -1, -1)
        return next((turn for turn in latest_first if parent in self._turns[turn]["entries"]), current)

    def add(self, turn: int, entry_id: str) -> None:
        self._turns[turn]["entries"].append(entry_id)

    def begin_turn(self, key: str, origin: str) -> int:
        """For a prompt that follows the current turn."""
        self._turns.append({"parent": self._state["turn"], "entries": [], "key": key, "origin": origin})
        self._state["turn"] = len(self._turns) - 1
        return len(self._turns) - 1

    @property
    def current(self) -> int:
        return int(self._state["turn"])

    def move_to(self, turn: int) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...]]:
        """The keys of the prompts that this leaves behind, and the key and origin of those that it returns to."""
        left, regained = [], []
        old, new = self.current, turn
        while old != new:  # a parent is always older, so the two meet where the branches part
            if old > new:
                left.append(self._turns[old]["key"])
                old = self._turns[old]["parent"]
            else:
                regained.append((self._turns[new]["key"], self._turns[new]["origin"]))
                new = self._turns[new]["parent"]
        self._state["turn"] = turn
        return tuple(left), tuple(regained)
