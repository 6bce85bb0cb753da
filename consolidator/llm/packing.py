"""Fits a job's pieces into requests."""

import json
import os
from dataclasses import replace
from typing import Any

from consolidator.errors import UserError
from consolidator.home.config import Config, Home
from consolidator.llm.budget import TokenCounter
from consolidator.llm.jobs.base import Job, Piece, RequestInput
from consolidator.llm.jobs.schemas import schema_of
from consolidator.llm.provider import Request
from consolidator.llm.templates import Template, as_data
from consolidator.llm.turns import cut_middle
from consolidator.model import Usage
from consolidator.notes.markdown import code
from consolidator.store.ledger.llm_work import Task
from consolidator.store.store import Store
from consolidator.text.prose import digest

SMALLEST_ROOM = 300
"""The fewest tokens that a request must have left for its input."""
FRAMING = 60
"""Tokens allowed for the tags and roles around the text."""
_MOST_ENTRIES = 150
_SHORTEST_TEXT = 160


def new_task_id() -> str:
    return os.urandom(10).hex()


class Packer:
    """Builds one job's requests from its template and its reply's schema."""

    def __init__(self, job: Job, home: Home, config: Config, count: TokenCounter) -> None:
        self.job = job
        self._config, self._count = config, count
        self._schema = schema_of(job.reply)
        self.fixed_tokens = 0
        """The tokens that every request of the job has."""
        for prefer_short in (False, True):
            self._template = Template(job.name, home, prefer_short)
            self.fixed_tokens = count(self._template.system + json.dumps(self._schema)) + FRAMING
            if self.fixed_tokens + SMALLEST_ROOM <= config.llm_request_tokens:
                break
        if self.fixed_tokens + SMALLEST_ROOM > config.llm_request_tokens:
            least = self.fixed_tokens + SMALLEST_ROOM
            raise UserError(f"`request_tokens` under [llm] must be at least {least} for the {job.name} template.")
        self.credit = f"{code(config.llm_model)}, template {code(self._template.version)}"
        sizes = config.llm_request_tokens, config.llm_reply_tokens, config.llm_timeout_seconds
        self.settings = digest(self.credit, config.llm_base_url, sizes)
        """Failures are counted under this digest, so that changed settings give failed input a fresh start."""

    def pack(self, store: Store, session: str, pieces: list[Piece], room: int) -> RequestInput:
        """The first of `pieces`, and as many of the next as fit in `room` tokens."""
        job, pieces = self.job, pieces[: self.job.most_pieces]
        listed = self._fitting(job.entries(store, session, pieces)[:_MOST_ENTRIES], room // 4)
        pieces = self._fitting(pieces, room - sum(map(self._size, listed))) or pieces[:1]
        listed = self._fitting(job.entries(store, session, pieces)[:_MOST_ENTRIES], sum(map(self._size, listed)))
        named = {f"{job.id_prefix}{number}": piece for number, piece in enumerate(pieces, 1)}
        entries = {f"e{number}": piece for number, piece in enumerate(listed, 1)}
        others = list(dict.fromkeys(piece.session for piece in pieces if piece.session not in ("", session)))
        task = Task(new_task_id(), job.name, session, _keys(named), _keys(entries), more_sessions=others)
        return RequestInput(task, named, entries)

    def _size(self, piece: Piece) -> int:
        return self._count(as_data({"id": "p00", "session": 1, **piece.shown})) + 1

    def _fitting(self, pieces: list[Piece], room: int) -> list[Piece]:
        for number, piece in enumerate(pieces):
            room -= self._size(piece)
            if room < 0:
                return pieces[:number]
        return pieces

    def restore(self, store: Store, task: Task) -> RequestInput:
        """The input of an earlier request, less whatever has changed or gone since."""
        current = [piece for session in task.sessions or [""] for piece in self.job.pieces(store, session)]
        pieces = _by_id(task.pieces, current)
        return RequestInput(task, pieces, _by_id(task.entries, self.job.entries(store, task.session, [])))

    def request(self, offered: RequestInput, room: int) -> tuple[Task, Request]:
        """Fills the template. If that is too large, the longest texts lose their middles. No piece is ever left out."""
        variables = {
            "items": [_item(name, piece, offered.task) for name, piece in offered.pieces.items()],
            "entries": [{"id": name, **piece.shown} for name, piece in offered.entries.items()],
            "refused": offered.task.refused,
        }
        user, longest = self._template.user(variables), 2 * room
        while self._count(user) > room + FRAMING and longest > _SHORTEST_TEXT:
            longest = max(longest * 2 // 3, _SHORTEST_TEXT)
            user = self._template.user(_cut(variables, longest))
        most = Usage(self.fixed_tokens + self._count(user), self._config.llm_reply_tokens)
        request = Request(self._config.llm_model, self._template.system, user, self._schema, most)
        return replace(offered.task, credit=self.credit), request


def _item(name: str, piece: Piece, task: Task) -> dict[str, Any]:
    if task.more_sessions:
        return {"id": name, "session": task.sessions.index(piece.session) + 1, **piece.shown}
    return {"id": name, **piece.shown}


def _keys(pieces: dict[str, Piece]) -> dict[str, str]:
    return {name: piece.key for name, piece in pieces.items()}


def _by_id(keys: dict[str, str], pieces: list[Piece]) -> dict[str, Piece]:
    by_key = {piece.key: piece for piece in pieces}
    return {name: by_key[key] for name, key in keys.items() if key in by_key}


def _cut(value: Any, limit: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(item, limit) for name, item in value.items()}
    if isinstance(value, list):
        return [_cut(item, limit) for item in value]
    return cut_middle(value, limit) if isinstance(value, str) else value
