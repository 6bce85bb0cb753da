"""What to ask next. It is worked out from the store each time, so a request sees what the one before it landed."""

from dataclasses import dataclass, replace

from consolidator.llm.exclusions import allowed_sessions
from consolidator.llm.jobs.base import InputGroup, Piece, RequestInput
from consolidator.llm.packing import SMALLEST_ROOM, Packer, new_task_id
from consolidator.llm.provider import Request
from consolidator.store.ledger.llm_work import MOST_FAILURES, Task
from consolidator.store.store import Store


@dataclass(frozen=True)
class PreparedRequest:
    """A request, and the task that records what went into it."""

    task: Task
    request: Request


class Scheduler:
    """Hands out the requests of one run, job by job."""

    def __init__(self, packers: dict[str, Packer], jobs: list[str], request_tokens: int) -> None:
        self._packers, self._jobs, self._limit = packers, list(jobs), request_tokens
        self._enabled = set(jobs)
        self._groups: list[InputGroup] | None = None
        self._tried: set[str] = set()

    def next(self, store: Store) -> PreparedRequest | None:
        """None when nothing is left. Nothing is asked twice in one run."""
        prepared = self._redraft(store) or self._fresh(store)
        if prepared:
            self._tried.update(prepared.task.keys)
        return prepared

    def shrink(self, prepared: PreparedRequest) -> bool:
        """Makes later requests smaller, after the server found this one too large. False if they cannot be."""
        room = prepared.request.most.input - self._packers[prepared.task.job].fixed_tokens
        if room <= SMALLEST_ROOM or prepared.task.refused or self._room(prepared.task.job, 0) <= SMALLEST_ROOM:
            return False
        self._limit = min(self._limit, prepared.request.most.input) - min(room, self._room(prepared.task.job, 0)) // 2
        self._tried.difference_update(prepared.task.keys)
        return True

    def skip_session(self, session: str) -> None:
        """Leaves the rest of a session for the next run, so that those behind it get their turn."""
        if self._groups and self._groups[0].session == session:
            del self._groups[0]

    def _room(self, job: str, failures: int) -> int:
        """The tokens left for input. Halving them at each failure isolates the prompt that the model fails on."""
        return max(SMALLEST_ROOM, (self._limit - self._packers[job].fixed_tokens) >> failures)

    def _is_due(self, store: Store, packer: Packer, key: str) -> bool:
        return key not in self._tried and store.llm_tasks.failures(key, packer.settings) < MOST_FAILURES

    def _redraft(self, store: Store) -> PreparedRequest | None:
        """A second try at drafts that the gate refused."""
        for task in store.llm_tasks.waiting():
            packer = self._packers[task.job]
            if task.job in self._enabled and self._is_due(store, packer, task.id):
                offered = packer.restore(store, task)
                if offered.pieces and {size.session for size in allowed_sessions(store)}.issuperset(task.sessions):
                    return self._prepare(packer, offered, self._room(task.job, 0))
                store.llm_tasks.drop(task.id)
        return None

    def _fresh(self, store: Store) -> PreparedRequest | None:
        under_way = store.llm_tasks.under_way()
        while self._jobs:
            packer = self._packers[self._jobs[0]]
            if self._groups is None:
                self._groups = [group for group in packer.job.groups(store) if not store.llm_tasks.is_done(group.mark)]
            while self._groups:
                group = self._groups[0]
                left = self._left(store, packer, group)
                due = [p for p in left if p.key not in under_way and self._is_due(store, packer, p.key)]
                if due:
                    failures = store.llm_tasks.failures(due[0].key, packer.settings)
                    room = self._room(packer.job.name, failures)
                    most = max(1, packer.job.most_pieces >> failures)
                    due += self._fillers(store, packer, self._groups, most - len(due), failures)
                    return self._prepare(packer, packer.pack(store, group.session, due[:most], room), room)
                if group.mark and not left:
                    store.llm_tasks.mark_done([group.mark])
                del self._groups[0]
            del self._jobs[0]
            self._groups = None
        return None

    @staticmethod
    def _left(store: Store, packer: Packer, group: InputGroup) -> list[Piece]:
        return [piece for piece in packer.job.pieces(store, group.session) if not store.llm_tasks.is_done(piece.key)]

    def _fillers(self, store: Store, packer: Packer, groups: list[InputGroup], most: int, failures: int) -> list[Piece]:
        """The whole groups that can join the first in its request, and so share the cost of the instructions."""
        under_way, found = store.llm_tasks.under_way(), list[Piece]()
        alike = [group for group in groups[1:] if group.shares_with and group.shares_with == groups[0].shares_with]
        sessions = 1
        for group in alike:
            left = self._left(store, packer, group)
            due = [piece for piece in left if piece.key not in under_way and piece.key not in self._tried]
            if len(found) + len(due) > most or sessions >= store.config.llm_request_sessions >> failures:
                break
            # Input that keeps failing must not take fresh input with it.
            if due and all(store.llm_tasks.failures(piece.key, packer.settings) == failures for piece in due):
                found += due
                sessions += 1
        return found

    @staticmethod
    def _prepare(packer: Packer, offered: RequestInput, room: int) -> PreparedRequest:
        task, request = packer.request(offered, room)
        return PreparedRequest(replace(task, request=new_task_id()), request)
