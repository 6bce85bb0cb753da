"""What to ask next. It is worked out from the store each time, so a request sees what the one before it landed."""

from dataclasses import dataclass, replace

from consolidator.llm.exclusions import sendable_sessions
from consolidator.llm.jobs.base import InputGroup, Offered
from consolidator.llm.packing import SMALLEST_ROOM, Packer, new_task_id
from consolidator.llm.provider import Request
from consolidator.store.ledger.llm_work import MOST_FAILURES, Task
from consolidator.store.store import Store


@dataclass(frozen=True)
class Ask:
    task: Task
    request: Request


class Agenda:
    def __init__(self, packers: dict[str, Packer], jobs: list[str], request_tokens: int) -> None:
        self._packers, self._jobs, self._limit = packers, list(jobs), request_tokens
        self._enabled = set(jobs)
        self._subjects: list[InputGroup] | None = None
        self._tried: set[str] = set()

    def next(self, store: Store) -> Ask | None:
        """Nothing is asked twice in one run."""
        ask = self._redraft(store) or self._fresh(store)
        self._tried.update(ask.task.keys if ask else ())
        return ask

    def shrink(self, ask: Ask) -> bool:
        """For a request that the server found too large. Whether it can be tried again in smaller parts."""
        room = ask.request.most.input - self._packers[ask.task.job].fixed
        if room <= SMALLEST_ROOM or ask.task.refused or self._room(ask.task.job, 0) <= SMALLEST_ROOM:
            return False
        self._limit = min(self._limit, ask.request.most.input) - min(room, self._room(ask.task.job, 0)) // 2
        self._tried.difference_update(ask.task.keys)
        return True

    def pass_over(self, session: str) -> None:
        """Leaves the rest of a session for the next run, so that those behind it get their turn."""
        if self._subjects and self._subjects[0].session == session:
            del self._subjects[0]

    def _room(self, job: str, failures: int) -> int:
        """Halved with each failure, which finds the one prompt that the model cannot cope with."""
        return max(SMALLEST_ROOM, (self._limit - self._packers[job].fixed) >> failures)

    def _is_due(self, store: Store, packer: Packer, key: str) -> bool:
        return key not in self._tried and store.work.failures(key, packer.settings) < MOST_FAILURES

    def _redraft(self, store: Store) -> Ask | None:
        for task in store.work.waiting():
            packer = self._packers[task.job]
            if task.job in self._enabled and self._is_due(store, packer, task.id):
                offered = packer.restore(store, task)
                if offered.pieces and task.session in ("", *(s.session for s in sendable_sessions(store))):
                    return self._ask(packer, offered, self._room(task.job, 0))
                store.work.drop(task.id)
        return None

    def _fresh(self, store: Store) -> Ask | None:
        under_way = store.work.under_way()
        while self._jobs:
            packer = self._packers[self._jobs[0]]
            if self._subjects is None:
                self._subjects = [s for s in packer.job.subjects(store) if not store.work.is_done(s.mark)]
            while self._subjects:
                subject = self._subjects[0]
                left = [p for p in packer.job.pieces(store, subject.session) if not store.work.is_done(p.key)]
                if due := [p for p in left if p.key not in under_way and self._is_due(store, packer, p.key)]:
                    failures = store.work.failures(due[0].key, packer.settings)
                    room, most = self._room(packer.job.name, failures), max(1, packer.job.most_pieces >> failures)
                    return self._ask(packer, packer.pack(store, subject.session, due[:most], room), room)
                store.work.mark_done([subject.mark] if subject.mark and not left else [])
                del self._subjects[0]
            del self._jobs[0]
            self._subjects = None
        return None

    @staticmethod
    def _ask(packer: Packer, offered: Offered, room: int) -> Ask:
        task, request = packer.request(offered, room)
        return Ask(replace(task, request=new_task_id()), request)
