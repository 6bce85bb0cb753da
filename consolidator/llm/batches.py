"""Batches of requests. Each is recorded before it is submitted, so that it can be found if its id never arrives."""

from dataclasses import replace

from consolidator.llm.packing import Packer, new_task_id
from consolidator.llm.provider import BatchProvider, Failure, Provider, Reply
from consolidator.llm.replies import FailedRequest, LlmReport, land_replies, record, release
from consolidator.llm.scheduler import PreparedRequest
from consolidator.model import Usage
from consolidator.store.ledger.llm_work import Submission
from consolidator.store.opening import Opener
from consolidator.store.store import Store

_DAY = 24 * 3600
_RESULTS_KEPT = 29 * _DAY


def record_batch(store: Store, pending: list[PreparedRequest], server: str) -> Submission:
    batch = Submission(new_task_id(), "", server, store.now.timestamp(), len(pending))
    with store.transaction():
        store.llm_tasks.save_batch(batch)
        for prepared in pending:
            task, request = prepared.task, prepared.request
            store.llm_tasks.keep(task, batch.id)
            store.spend.reserve(task.request, store.today, task.job, request.model, request.most, batch.id)
    return batch


def submit_batch(
    opened: Opener, provider: BatchProvider, batch: Submission, pending: list[PreparedRequest], report: LlmReport
) -> None:
    remote = provider.submit({prepared.task.request: prepared.request for prepared in pending})
    with opened() as store, store.transaction():
        if isinstance(remote, str):
            store.llm_tasks.save_batch(replace(batch, remote=remote))
            report.submitted = len(pending)
        elif remote.ends_run or 400 <= remote.status < 500 or remote.status == 501:
            _withdraw(store, batch, Usage())
            report.stop(_no_batches(remote) if remote.status in (404, 405, 501) else remote)
        else:
            report.stopped = f"the batch may or may not have been made ({remote.cause}); a later run looks for it"


def _no_batches(failure: Failure) -> Failure:
    return Failure("set-up", f"The server has no Message Batches (HTTP {failure.status}). Leave out --batch")


def _withdraw(store: Store, batch: Submission, usage: Usage | None) -> None:
    for task in store.llm_tasks.waiting(batch.id):
        release(store, task)
    for request in store.spend.open_in(batch.id):
        store.spend.settle(request, usage)
    store.llm_tasks.drop_batch(batch.id)


class Collector:
    """Fetches the results of batches that earlier runs submitted, and lands them."""

    def __init__(self, opened: Opener, provider: Provider, packers: dict[str, Packer], report: LlmReport) -> None:
        self._opened, self._provider, self._packers, self._report = opened, provider, packers, report

    def collect(self, batch: Submission, retry: bool) -> None:
        """A batch that cannot be looked up holds back only its own work, and with `retry` is written off."""
        with self._opened() as store:
            age = store.now.timestamp() - batch.time
            timeout = store.config.llm_timeout_seconds
            requests = set(store.spend.open_in(batch.id))
            known = {other.remote for other in store.llm_tasks.batches()}
        results: dict[str, Reply] | Failure | None = Failure("server", "it was sent to another `base_url`")
        if batch.server == self._provider.server and isinstance(self._provider, BatchProvider):
            if batch.remote:
                results = _results(self._provider, batch.remote)
            else:
                results = _search(self._provider, batch, requests, known)
        if isinstance(results, Failure):
            if results.status == 404 and batch.remote:
                self._give_up(batch, None, f"The batch {batch.remote} is gone from the server")
            elif results.ends_run and results.status != 404:
                self._report.stop(results)
            elif retry or age > _RESULTS_KEPT:
                self._give_up(batch, None, "A batch that could not be collected was written off")
            else:
                cause = f"a batch could not be collected ({results.cause}); `--retry` writes it off and asks again"
                self._report.failed.append(FailedRequest("batch", "", cause))
        elif results or (results is not None and batch.remote):
            self._land(batch, requests, results)
        elif results is not None and abs(age) > timeout:  # until then, the server may still be making it
            self._give_up(batch, Usage(), "A batch never reached the server")

    def _land(self, batch: Submission, requests: set[str], results: dict[str, Reply]) -> None:
        missing = Failure("server", "the batch has no result for it", None)
        with self._opened() as store:
            with store.transaction():
                for request in requests & results.keys():  # also those of a session that was forgotten since
                    store.spend.settle(request, results[request].usage)
                for task in store.llm_tasks.waiting(batch.id):
                    record(store, self._packers[task.job], task, results.get(task.request, missing), self._report)
                    self._report.collected += 1
                store.llm_tasks.drop_batch(batch.id)
            land_replies(store, self._packers, self._report)

    def _give_up(self, batch: Submission, usage: Usage | None, why: str) -> None:
        with self._opened() as store:
            with store.transaction():
                _withdraw(store, batch, usage)
            store.notices.append(f"{why}. Its work is pending again.")


def _results(provider: BatchProvider, remote: str) -> dict[str, Reply] | Failure | None:
    """None while the server is still working on the batch."""
    state = provider.batch(remote)
    if isinstance(state, Failure):
        return state
    return provider.results(remote) if state.has_ended else None


def _search(
    provider: BatchProvider, batch: Submission, requests: set[str], known: set[str]
) -> dict[str, Reply] | Failure | None:
    """The results of a batch whose id we never learned: empty if it does not exist, and None if we cannot tell yet.

    Only its results show whose a batch is, so any unfinished batch of the same size may be ours.
    """
    listed = provider.batches_since(batch.time - _DAY)  # the two clocks may differ
    if isinstance(listed, Failure):
        return listed
    alike = [remote for remote in listed if remote.size == batch.size and remote.id not in known]
    for remote in alike:
        if not remote.has_ended:
            continue
        results = provider.results(remote.id)
        if isinstance(results, Failure):
            if results.status != 404:
                return results
        elif requests & results.keys():
            return results
    return {} if all(remote.has_ended for remote in alike) else None
