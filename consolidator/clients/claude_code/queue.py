"""Follows what the user types in Claude Code while the agent is working.

Such a message is enqueued, and then either dequeued (it becomes an ordinary prompt line) or removed (the running
turn absorbed it). Old versions keep no other record of an absorbed message; later ones add an attachment or a text
block. Each message must be counted once.
"""

from typing import Any

_MAX_TRACKED = 50


class MessageQueue:
    """Mirrors the client's queue in a reader's stored state."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._waiting: list[dict[str, Any]] = state.setdefault("waiting", [])
        self._absorbed: list[list[str]] = state.setdefault("absorbed", [])

    def enqueue(self, text: str) -> None:
        """`text` is empty for a machine's message, which still holds a place in the queue."""
        self._waiting.append({"text": text})
        del self._waiting[:-_MAX_TRACKED]

    def take(self, text: str | None = None) -> str:
        """Removes the named message, or else the oldest, and returns its text unless that was counted already."""
        index = next((i for i, item in enumerate(self._waiting) if text in (None, item["text"])), None)
        if index is None:
            return text or ""
        item = self._waiting.pop(index)
        return "" if item.get("counted") else str(item["text"])

    def clear(self) -> None:
        self._waiting.clear()

    def absorbed(self, text: str, key: str) -> None:
        self._absorbed.append([text, key])
        del self._absorbed[:-_MAX_TRACKED]

    def delivered(self, text: str, mid_turn: bool) -> str:
        """Notes that `text` reached the model. Returns the key under which it was counted before, if it was."""
        for index, (earlier, key) in enumerate(self._absorbed):
            if mid_turn and earlier == text:
                del self._absorbed[index]
                return key
        for index, item in enumerate(self._waiting):
            if item["text"] == text and not item.get("counted"):
                if mid_turn:
                    item["counted"] = True
                else:
                    del self._waiting[index]
                break
        return ""

    def turn_began(self) -> None:
        """Old versions log no dequeue, which would leave machine messages at the head of the queue for good."""
        self._absorbed.clear()
        self._waiting[:] = [item for item in self._waiting if item["text"] and not item.get("counted")]
