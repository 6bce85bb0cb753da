"""One run of the model's work: collect earlier batches, then send new requests while the budgets allow."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from consolidator.errors import UserError
from consolidator.home import paths
from consolidator.home.config import LLM_JOBS, Config, Home
from consolidator.llm.batches import Collector, record_batch, submit_batch
from consolidator.llm.budget import TokenCounter, token_counter
from consolidator.llm.jobs.cover import CoverJob
from consolidator.llm.jobs.draft import DraftJob
from consolidator.llm.jobs.summary import SummaryJob
from consolidator.llm.jobs.tidy import TidyJob
from consolidator.llm.jobs.word import WordJob
from consolidator.llm.last_runs import last_runs, record_run
from consolidator.llm.packing import FRAMING, Packer
from consolidator.llm.provider import Answer, BatchProvider, Failure, Reply
from consolidator.llm.registry import chosen_provider
from consolidator.llm.replies import LlmReport, PlannedRequest, land_replies, record, take_back_from_agent
from consolidator.llm.scheduler import PreparedRequest, Scheduler
from consolidator.store.db.lock import Lock
from consolidator.store.housekeeping import back_up
from consolidator.store.opening import Opener
from consolidator.store.store import Store

JOBS = (DraftJob(), WordJob(), TidyJob(), CoverJob(), SummaryJob())
# Failures in a row that end a run, so that a broken server or a weak model does not use up every session's tries.
_MOST_FAILURES = {"server": 3, "busy": 3, "reply": 5, "too-large": 5}
LARGEST_BATCH = 2000


@dataclass(frozen=True)
class Order:
    """What the user asked of this run."""

    jobs: tuple[str, ...] = LLM_JOBS
    batch: bool = False
    retry: bool = False
    """Also ask again what has failed too often."""


def packers_for(home: Home, config: Config, count: TokenCounter) -> dict[str, Packer]:
    return {job.name: Packer(job, home, config, count) for job in JOBS}


def scheduler_for(packers: dict[str, Packer], config: Config, wanted: Sequence[str], most_tokens: int) -> Scheduler:
    """For the jobs that are both `wanted` and turned on, in requests of at most `most_tokens`."""
    jobs = [job.name for job in JOBS if job.setting in wanted and job.setting in config.llm_jobs]
    # A request that no run could afford would hold up all that is behind it.
    affordable = min(config.llm_run_tokens, config.llm_daily_tokens) - config.llm_reply_tokens - FRAMING
    return Scheduler(packers, jobs, min(config.llm_request_tokens, most_tokens, affordable))


class Runner:
    """Does the model's pending work. What came of it is in `report`, and warnings are in `notices`."""

    def __init__(self, home: Home, config: Config, order: Order, environment: Mapping[str, str]) -> None:
        self._home, self._config, self._order = home, config, order
        self._environment = environment
        self._provider = chosen_provider(home, config, environment)
        self._is_dry_run = False
        self._failures_in_a_row = 0
        self._was_answered = False
        self._undercount = 1.0
        """The server's count of the last request's input over our estimate of it, if that was too low."""
        self.report = LlmReport()
        self.notices: list[str] = []

    @cached_property
    def _packers(self) -> dict[str, Packer]:
        count = token_counter(self._home, self._config, not self._is_dry_run, self.notices)
        return packers_for(self._home, self._config, count)

    @cached_property
    def _scheduler(self) -> Scheduler:
        return scheduler_for(self._packers, self._config, self._order.jobs, self._config.llm_request_tokens)

    def dry_run(self, store: Store) -> None:
        """Lists the requests in `report.planned`, and sends none."""
        self._is_dry_run = True
        self._caution()
        take_back_from_agent(store)
        if self._order.retry:
            store.llm_tasks.forgive()
        for prepared in self._all_that_fit(store):
            planned = PlannedRequest(**vars(prepared.request), body=self._provider.request_body(prepared.request))
            self.report.planned.append((prepared.task, planned))

    def run(self, opened: Opener) -> None:
        try:
            self._check_set_up()
            self._caution()
            self._home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(Lock(self._home.root / paths.LLM_LOCK)) as lock:
                if lock.try_acquire():
                    self._work(opened)
                    self._back_up(opened)
                else:
                    self.report.stopped = "another run is using the model"
        except UserError as error:
            self.report.error = str(error)
        self._record_run()

    def _caution(self) -> None:
        """It is repeated until the model has answered a run that somebody could see."""
        seen = last_runs(self._home, self._config).get("command")
        if self._provider.caution and not (seen and seen.was_answered):
            self.notices.append(self._provider.caution)

    def _record_run(self) -> None:
        report = self.report
        fault = report.error or (report.outage and f"{report.outage}.")
        was_answered = self._was_answered or bool(report.submitted or report.collected)
        if fault or was_answered or not report.stopped:
            record_run(self._home, self._config, self._environment, fault, was_answered)

    def _check_set_up(self) -> None:
        self._provider.check_set_up()
        if not self._config.llm_reply_tokens:
            raise UserError("`reply_tokens` under [llm] must be more than 0.")

    def _work(self, opened: Opener) -> None:
        packers, report = self._packers, self.report  # a vocabulary may be downloaded, so before the store is open
        with opened() as store:
            if self._order.retry:
                store.llm_tasks.forgive()
            take_back_from_agent(store)
            land_replies(store, packers, report)
            batches = store.llm_tasks.batches()
        for batch in batches:
            Collector(opened, self._provider, packers, report).collect(batch, self._order.retry)
            if report.error or report.stopped:
                return
        if self._order.batch:
            self._submit(opened)
        else:
            self._ask_one_by_one(opened)

    def _back_up(self, opened: Opener) -> None:
        """A lost database is restored from the backup, which should hold what has just been paid for."""
        if self.report.input_tokens or self.report.submitted or self.report.collected:
            with opened() as store:
                back_up(store)

    def _submit(self, opened: Opener) -> None:
        if not isinstance(self._provider, BatchProvider):
            raise UserError(
                f"The {self._config.llm_provider} provider has no batches. Leave out --batch, and `batch` under [llm]."
            )
        with opened() as store:
            pending = self._all_that_fit(store)
            if not pending:
                return
            batch = record_batch(store, pending, self._provider.server)
        submit_batch(opened, self._provider, batch, pending, self.report)

    def _ask_one_by_one(self, opened: Opener) -> None:
        """The store is open between calls, to take one reply and prepare the next request, and closed during them."""
        last: tuple[PreparedRequest, Reply] | None = None
        while True:
            with opened() as store:
                if last and not self._take_reply(store, *last):
                    return
                prepared = self._scheduler.next(store)
                if prepared is None or not self._fits(store, prepared, 0):
                    return
                task, request = prepared.task, prepared.request
                store.spend.reserve(task.request, store.today, task.job, request.model, request.most)
            last = prepared, self._provider.ask(request)

    def _take_reply(self, store: Store, prepared: PreparedRequest, reply: Reply) -> bool:
        """Records the reply and lands what it holds. Returns whether to go on."""
        task, report = prepared.task, self.report
        report.requests += 1
        report.count(reply.usage or prepared.request.most)
        self._learn_from(prepared, reply)
        if isinstance(reply, Failure) and reply.ends_run:
            store.spend.settle(task.request, reply.usage)
            report.stop(reply)
            return False
        if isinstance(reply, Failure) and reply.fault == "too-large" and self._scheduler.shrink(prepared):
            self.notices.append(
                f"A request was too large for the server, and was split: {reply.cause.rstrip('.')}. "
                "Lower `request_tokens` under [llm], or give the model a larger context."
            )
            store.spend.settle(task.request, reply.usage)
            return True
        if any(store.sessions.get(session) is None for session in task.sessions):  # forgotten during the call
            store.spend.settle(task.request, reply.usage)
            return True
        with store.transaction():
            failure = record(store, self._packers[task.job], task, reply, report)
        land_replies(store, self._packers, report)
        self._failures_in_a_row = self._failures_in_a_row + 1 if failure else 0
        if failure and self._failures_in_a_row >= _MOST_FAILURES[failure.fault]:
            report.stopped = f"{self._failures_in_a_row} requests in a row failed"
        elif failure and (self._failures_in_a_row > 1 or failure.fault in ("server", "busy")):
            self._scheduler.skip_session(task.session)
        return not report.stopped

    def _learn_from(self, prepared: PreparedRequest, reply: Reply) -> None:
        if isinstance(reply, Answer) or reply.fault == "reply":
            self._was_answered, self.report.outage = True, ""
        elif reply.fault != "set-up" and not self._was_answered:
            self.report.outage = reply.cause
        if isinstance(reply, Answer) and reply.usage:
            self._undercount = max(1.0, reply.usage.input / prepared.request.most.input)

    def _all_that_fit(self, store: Store) -> list[PreparedRequest]:
        pending: list[PreparedRequest] = []
        reserved = 0
        while len(pending) < LARGEST_BATCH:
            prepared = self._scheduler.next(store)
            if prepared is None or not self._fits(store, prepared, reserved):
                break
            pending.append(prepared)
            reserved += prepared.request.most.tokens
        return pending

    def _fits(self, store: Store, prepared: PreparedRequest, reserved: int) -> bool:
        """A request is sent only if its longest possible reply would still be within both caps."""
        report, config = self.report, self._config
        needed = round(prepared.request.most.input * self._undercount) + prepared.request.most.output
        for name, spent, cap in (
            ("daily_tokens", store.spend.on(store.today).tokens, config.llm_daily_tokens),
            ("run_tokens", report.input_tokens + report.output_tokens, config.llm_run_tokens),
        ):
            if spent + reserved + needed > cap:
                left = max(0, cap - spent - reserved)
                report.stopped = f"the next request may take {needed:,} tokens, and {left:,} of `{name}` are left"
                return False
        return True
