"""The model's work, done by the agent in a session: it is handed one request at a time, and hands in the reply."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from consolidator.errors import UserError
from consolidator.home import paths
from consolidator.llm.budget import token_counter
from consolidator.llm.jobs.schemas import MalformedError, parse
from consolidator.llm.provider import Answer
from consolidator.llm.replies import WITH_AGENT, LlmReport, land_replies, record, take_back_from_agent
from consolidator.llm.runner import packers_for, scheduler_for
from consolidator.llm.scheduler import PreparedRequest
from consolidator.model import Usage
from consolidator.store.db.lock import Lock
from consolidator.store.housekeeping import back_up
from consolidator.store.ledger.llm_work import Task
from consolidator.store.store import Store

_MODEL = "session agent"
_REQUEST_TOKENS = 8000
"""Clients cut a tool's result that is much longer."""


class Handover:
    """One request is out at a time. Asking again gives the same one, so an agent that stops half-way blocks nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._config = replace(store.config, llm_model=_MODEL)
        self._count = token_counter(store.home, store.config, False, store.notices)
        self._packers = packers_for(store.home, self._config, self._count)

    def next_request(self) -> PreparedRequest | None:
        """None when nothing is left. It is built anew, so it holds nothing that was excluded or forgotten since."""
        store = self._store
        with self._model_lock():
            land_replies(store, self._packers, LlmReport())
            with store.transaction():
                earlier = take_back_from_agent(store)
                prepared = scheduler_for(self._packers, self._config, self._config.llm_jobs, _REQUEST_TOKENS).next(
                    store
                )
                if prepared is None:
                    return None
                task = next((task for task in earlier if _is_same(task, prepared.task)), None)
                if task is None:
                    task = prepared.task
                    self._reserve(prepared)
                store.llm_tasks.keep(task, WITH_AGENT)
        return replace(prepared, task=task)

    def _reserve(self, prepared: PreparedRequest) -> None:
        store, task, most = self._store, prepared.task, prepared.request.most
        left = max(0, self._config.llm_daily_tokens - store.spend.on(store.today).tokens)
        if most.tokens > left:
            raise UserError(
                f"The next request may take {most.tokens:,} tokens, and {left:,} of `daily_tokens` under [llm] "
                "are left. Stop here, and tell the user. The rest stays pending."
            )
        store.spend.reserve(task.request, store.today, task.job, _MODEL, Usage(most.input))

    def take_reply(self, request: str, text: str) -> LlmReport:
        """A malformed reply raises `UserError`. The request then stays out, and nothing counts against its input."""
        store, report = self._store, LlmReport()
        task = next((task for task in store.llm_tasks.waiting(WITH_AGENT) if task.request == request), None)
        if task is None:
            raise UserError(
                "No request with that id is open: it was answered already, or its input has changed. "
                "Call memory_pending for the next one."
            )
        packer = self._packers[task.job]
        try:
            parse(text, packer.job.reply)
        except MalformedError as error:
            raise UserError(
                f"Nothing was saved, because {error}. Call memory_submit again with the same id, and as `reply` one "
                "JSON object that follows the request's schema. Give an empty list where there is nothing to report."
            ) from None
        with store.transaction():
            store.spend.add_output(task.request, self._count(text))
            record(store, packer, task, Answer(text, None), report)
        land_replies(store, self._packers, report)
        back_up(store)
        return report

    @contextmanager
    def _model_lock(self) -> Iterator[None]:
        with closing(Lock(self._store.home.root / paths.LLM_LOCK)) as lock:
            if not lock.try_acquire():
                raise UserError("A run is giving this work to the user's own model now, so there is nothing to do.")
            yield


def _is_same(earlier: Task, task: Task) -> bool:
    return replace(earlier, id=task.id, request=task.request) == task
