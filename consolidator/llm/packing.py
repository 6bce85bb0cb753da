"""Fits a job's pieces into requests."""

import json
import os
from dataclasses import replace
from typing import Any

from consolidator.errors import UserError
from consolidator.home.config import Config, Home
from consolidator.llm.budget import Count
from consolidator.llm.jobs.base import Job, Offered, Piece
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
FRAMING = 60
_MOST_ENTRIES = 30
_SHORTEST_TEXT = 160


def new_task_id() -> str:
    return os.urandom(10).hex()


class Packer:
    def __init__(self, job: Job, home: Home, config: Config, count: Count) -> None:
        self.job = job
        self._config, self._count = config, count
        self._template, self._schema = Template(job.name, home), schema_of(job.reply)
        self.fixed = count(self._template.system + json.dumps(self._schema)) + FRAMING
        """The tokens that every request of the job has."""
        if self.fixed + SMALLEST_ROOM > config.llm_request_tokens:
            least = self.fixed + SMALLEST_ROOM
            raise UserError(f"`request_tokens` under [llm] must be at least {least} for the {job.name} template.")
        self.credit = f"{code(config.llm_model)}, template {code(self._template.version)}"
        sizes = config.llm_request_tokens, config.llm_reply_tokens, config.llm_timeout_seconds
        self.settings = digest(self.credit, config.llm_base_url, sizes)
        """What failed under other settings gets a fresh start."""

    def pack(self, store: Store, session: str, pieces: list[Piece], room: int) -> Offered:
        """The first of `pieces`, and as many of the next as fit in `room` tokens."""
        job, pieces = self.job, pieces[: self.job.most_pieces]
        listed = self._first(job.entries(store, session, pieces)[:_MOST_ENTRIES], room // 4)
        pieces = self._first(pieces, room - sum(map(self._size, listed))) or pieces[:1]
        listed = self._first(job.entries(store, session, pieces)[:_MOST_ENTRIES], sum(map(self._size, listed)))
        named = {f"{job.id_prefix}{number}": piece for number, piece in enumerate(pieces, 1)}
        entries = {f"e{number}": piece for number, piece in enumerate(listed, 1)}
        return Offered(Task(new_task_id(), job.name, session, _keys(named), _keys(entries)), named, entries)

    def _size(self, piece: Piece) -> int:
        return self._count(as_data({"id": "p00", **piece.shown})) + 1

    def _first(self, pieces: list[Piece], room: int) -> list[Piece]:
        for number, piece in enumerate(pieces):
            if (room := room - self._size(piece)) < 0:
                return pieces[:number]
        return pieces

    def restore(self, store: Store, task: Task) -> Offered:
        pieces = _by_id(task.pieces, self.job.pieces(store, task.session))
        return Offered(task, pieces, _by_id(task.entries, self.job.entries(store, task.session, [])))

    def request(self, offered: Offered, room: int) -> tuple[Task, Request]:
        """If it is still too large, its longest texts lose their middles. No piece is ever left out."""
        variables = {
            "items": [{"id": name, **piece.shown} for name, piece in offered.pieces.items()],
            "entries": [{"id": name, **piece.shown} for name, piece in offered.entries.items()],
            "refused": offered.task.refused,
        }
        user, longest = self._template.user(variables), 2 * room
        while self._count(user) > room + FRAMING and longest > _SHORTEST_TEXT:
            user = self._template.user(_cut(variables, longest := max(longest * 2 // 3, _SHORTEST_TEXT)))
        most = Usage(self.fixed + self._count(user), self._config.llm_reply_tokens)
        request = Request(self._config.llm_model, self._template.system, user, self._schema, most)
        return replace(offered.task, credit=self.credit), request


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
