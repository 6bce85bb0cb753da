"""One run of the model's work: collect, then ask within the budgets, then apply coverage."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from consolidator.errors import UserError
from consolidator.home.config import KEY_VARIABLE, LLM_JOBS, Config, Home
from consolidator.llm import batches as batching
from consolidator.llm.agenda import Agenda, Ask
from consolidator.llm.budget import counter
from consolidator.llm.jobs.cover import Covering
from consolidator.llm.jobs.draft import Drafting
from consolidator.llm.jobs.summary import Summarising
from consolidator.llm.jobs.word import WordingJob
from consolidator.llm.packing import FRAMING, Packer
from consolidator.llm.provider import Failure, Reply
from consolidator.llm.replies import LlmReport, land_replies, record
from consolidator.store.db.lock import Lock
from consolidator.store.store import Opener, Store

if TYPE_CHECKING:
    from consolidator.llm.anthropic import AnthropicProvider

JOBS = (Drafting(), WordingJob(), Covering(), Summarising())
_API = "https://api.anthropic.com"
# In a row. A server that is down, or a model that cannot do the job, must not use up every session's tries.
_MOST_FAILURES = {"server": 3, "reply": 5, "too-large": 5}
_LARGEST_BATCH = 2000


@dataclass(frozen=True)
class Order:
    jobs: tuple[str, ...] = LLM_JOBS
    batch: bool = False
    retry: bool = False


class Runner:
    def __init__(self, home: Home, config: Config, order: Order, environment: Mapping[str, str]) -> None:
        self._home, self._config, self._order = home, config, order
        self._key = environment.get(KEY_VARIABLE, "").strip()
        self._server = config.llm_base_url.strip().rstrip("/").removesuffix("/v1") or _API
        self._is_dry_run = False
        self._streak = 0
        self.progress = LlmReport()
        self.notices: list[str] = []

    @cached_property
    def _packers(self) -> dict[str, Packer]:
        count = counter(self._home, self._config, not self._is_dry_run, self.notices)
        return {job.name: Packer(job, self._home, self._config, count) for job in JOBS}

    @cached_property
    def _agenda(self) -> Agenda:
        jobs = [job.name for job in JOBS if job.setting in self._order.jobs and job.setting in self._config.llm_jobs]
        config = self._config
        # A request that no run could afford would hold up all that is behind it.
        affordable = min(config.llm_run_tokens, config.llm_daily_tokens) - config.llm_reply_tokens - FRAMING
        return Agenda(self._packers, jobs, min(config.llm_request_tokens, affordable))

    @cached_property
    def _client(self) -> "AnthropicProvider":
        from consolidator.llm.anthropic import AnthropicProvider

        return AnthropicProvider(self._key, self._server, self._config.llm_timeout_seconds)

    def rehearse(self, store: Store) -> None:
        self._is_dry_run = True
        if self._order.retry:
            store.work.forgive()
        self.progress.planned = [(ask.task, ask.request) for ask in self._all_that_fit(store)]

    def run(self, opened: Opener) -> None:
        try:
            self._check_set_up()
            self._home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(Lock(self._home.root / "llm.lock")) as lock:
                if lock.try_acquire():
                    self._work(opened)
                    self._secure(opened)
                else:
                    self.progress.stopped = "another run is using the model"
        except UserError as error:
            self.progress.error = str(error)

    def _check_set_up(self) -> None:
        if not self._key:
            raise UserError(f"{KEY_VARIABLE} is not set, so the model was not asked. A local server takes any value.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{KEY_VARIABLE} holds a character that no key has.")
        if not self._server.startswith(("http://", "https://")):
            raise UserError("`base_url` under [llm] must begin with http:// or https://.")
        if not self._config.llm_reply_tokens:
            raise UserError("`reply_tokens` under [llm] must be more than 0.")

    def _work(self, opened: Opener) -> None:
        packers, progress = self._packers, self.progress  # a vocabulary may be downloaded, so before the store is open
        with opened() as store:
            if self._order.retry:
                store.work.forgive()
            land_replies(store, packers, progress)
            batches = store.work.batches()
        for batch in batches:
            batching.Collector(opened, self._client, packers, progress).collect(batch, self._server, self._order.retry)
            if progress.error or progress.stopped:
                return
        if self._order.batch:
            self._submit(opened)
        else:
            self._converse(opened)

    def _secure(self, opened: Opener) -> None:
        """Or a database that is lost would come back without what has just been paid for."""
        if self.progress.input_tokens or self.progress.submitted or self.progress.collected:
            with opened() as store:
                store.back_up()

    def _submit(self, opened: Opener) -> None:
        with opened() as store:
            asks = self._all_that_fit(store)
            batch = batching.prepare(store, asks, self._server) if asks else None
        if batch:
            batching.submit(opened, self._client, batch, asks, self.progress)

    def _converse(self, opened: Opener) -> None:
        last: tuple[Ask, Reply] | None = None
        while True:
            with opened() as store:
                if last and not self._settle(store, *last):
                    return
                ask = self._agenda.next(store)
                if ask is None or not self._fits(store, ask, 0):
                    return
                store.spend.reserve(ask.task.request, store.today, ask.task.job, ask.request.model, ask.request.most)
            last = ask, self._client.ask(ask.request)

    def _settle(self, store: Store, ask: Ask, outcome: Reply) -> bool:
        """Whether to go on."""
        progress, fault = self.progress, outcome.fault if isinstance(outcome, Failure) else ""
        progress.requests += 1
        progress.count(outcome.usage or ask.request.most)
        if fault in ("set-up", "unreachable") or (fault == "too-large" and self._agenda.shrink(ask)):
            store.spend.settle(ask.task.request, outcome.usage)
            if isinstance(outcome, Failure) and fault != "too-large":
                progress.stop(outcome)
            return fault == "too-large"
        if ask.task.session and store.ledger.session(ask.task.session) is None:  # forgotten during the call
            store.spend.settle(ask.task.request, outcome.usage)
            return True
        with store.transaction():
            failure = record(store, self._packers[ask.task.job], ask.task, outcome, progress)
        land_replies(store, self._packers, progress)
        self._streak = self._streak + 1 if failure else 0
        if failure and self._streak >= _MOST_FAILURES[failure.fault]:
            progress.stopped = f"{self._streak} requests in a row failed"
        elif failure and (self._streak > 1 or failure.fault == "server"):
            self._agenda.pass_over(ask.task.session)
        return not progress.stopped

    def _all_that_fit(self, store: Store) -> list[Ask]:
        asks, promised = list[Ask](), 0
        while len(asks) < _LARGEST_BATCH and (ask := self._agenda.next(store)) and self._fits(store, ask, promised):
            asks.append(ask)
            promised += ask.request.most.tokens
        return asks

    def _fits(self, store: Store, ask: Ask, promised: int) -> bool:
        """A request is sent only if its longest possible reply would still be within both caps."""
        progress, config, most = self.progress, self._config, promised + ask.request.most.tokens
        for name, spent, cap in (
            ("daily_tokens", store.spend.on(store.today).tokens, config.llm_daily_tokens),
            ("run_tokens", progress.input_tokens + progress.output_tokens, config.llm_run_tokens),
        ):
            if spent + most > cap:
                needed, left = ask.request.most.tokens, max(0, cap - spent - promised)
                progress.stopped = f"the next request may take {needed:,} tokens, and {left:,} of `{name}` are left"
                return False
        return True
