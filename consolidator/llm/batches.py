"""Message Batches. A batch is recorded before it is submitted, so that one whose id was never learned can be found."""

from dataclasses import replace
from typing import TYPE_CHECKING

from consolidator.llm.agenda import Ask
from consolidator.llm.packing import Packer, new_task_id
from consolidator.llm.provider import Failure, Reply
from consolidator.llm.replies import LlmReport, Setback, land_replies, record, release
from consolidator.model import Usage
from consolidator.store.ledger.llm_work import Submission
from consolidator.store.store import Opener, Store

if TYPE_CHECKING:
    from consolidator.llm.anthropic import AnthropicProvider

_DAY = 24 * 3600
_RESULTS_KEPT = 29 * _DAY


def prepare(store: Store, asks: list[Ask], server: str) -> Submission:
    batch = Submission(new_task_id(), "", server, store.now.timestamp(), len(asks))
    with store.transaction():
        store.work.save_batch(batch)
        for ask in asks:
            task = ask.task
            store.work.keep(task, batch.id)
            store.spend.reserve(task.request, store.today, task.job, ask.request.model, ask.request.most, batch.id)
    return batch


def submit(
    opened: Opener, client: "AnthropicProvider", batch: Submission, asks: list[Ask], progress: LlmReport
) -> None:
    remote = client.submit({ask.task.request: ask.request for ask in asks})
    with opened() as store, store.transaction():
        if isinstance(remote, str):
            store.work.save_batch(replace(batch, remote=remote))
            progress.submitted = len(asks)
        elif remote.fault == "unreachable" or 400 <= remote.status < 500 or remote.status == 501:
            _withdraw(store, batch, Usage())
            progress.stop(_no_batches(remote) if remote.status in (404, 405, 501) else remote)
        else:
            progress.stopped = f"the batch may or may not have been made ({remote.cause}); a later run looks for it"


def _no_batches(failure: Failure) -> Failure:
    return Failure("set-up", f"The server has no Message Batches (HTTP {failure.status}). Leave out --batch")


def _withdraw(store: Store, batch: Submission, usage: Usage | None) -> None:
    for task in store.work.waiting(batch.id):
        release(store, task)
    for request in store.spend.open_in(batch.id):
        store.spend.settle(request, usage)
    store.work.drop_batch(batch.id)


class Collector:
    def __init__(
        self, opened: Opener, client: "AnthropicProvider", packers: dict[str, Packer], progress: LlmReport
    ) -> None:
        self._opened, self._client, self._packers, self._progress = opened, client, packers, progress

    def collect(self, batch: Submission, server: str, retry: bool) -> None:
        """A batch that cannot be looked up holds back only its own work, and with `retry` is written off."""
        with self._opened() as store:
            age, patience = store.now.timestamp() - batch.time, store.config.llm_timeout_seconds
            requests, known = set(store.spend.open_in(batch.id)), {other.remote for other in store.work.batches()}
        results: dict[str, Reply] | Failure | None = Failure("server", "it was sent to another `base_url`")
        if batch.server == server:
            results = self._results(batch.remote) if batch.remote else self._search(batch, requests, known)
        if isinstance(results, Failure):
            if results.status == 404 and batch.remote:
                self._give_up(batch, None, f"The batch {batch.remote} is gone from the server")
            elif results.fault in ("set-up", "unreachable") and results.status != 404:
                self._progress.stop(results)
            elif retry or age > _RESULTS_KEPT:
                self._give_up(batch, None, "A batch that could not be collected was written off")
            else:
                cause = f"a batch could not be collected ({results.cause}); `--retry` writes it off and asks again"
                self._progress.failed.append(Setback("batch", "", cause))
        elif results or (results is not None and batch.remote):
            self._land(batch, requests, results)
        elif results is not None and abs(age) > patience:  # until then, the server may still be making it
            self._give_up(batch, Usage(), "A batch never reached the server")

    def _results(self, remote: str) -> dict[str, Reply] | Failure | None:
        """None while it is being worked on."""
        state = self._client.batch(remote)
        if isinstance(state, Failure):
            return state
        return self._client.results(remote) if state.has_ended else None

    def _search(self, batch: Submission, requests: set[str], known: set[str]) -> dict[str, Reply] | Failure | None:
        """Only its results tell whose a batch is, so while any of the same size is open, ours may be too."""
        listed = self._client.batches_since(batch.time - _DAY)  # the two clocks may differ
        if isinstance(listed, Failure):
            return listed
        alike = [remote for remote in listed if remote.size == batch.size and remote.id not in known]
        for remote in (remote for remote in alike if remote.has_ended):
            results = self._client.results(remote.id)
            if isinstance(results, Failure) and results.status != 404:
                return results
            if not isinstance(results, Failure) and requests & results.keys():
                return results
        return {} if all(remote.has_ended for remote in alike) else None

    def _land(self, batch: Submission, requests: set[str], results: dict[str, Reply]) -> None:
        missing = Failure("server", "the batch has no result for it", None)
        with self._opened() as store:
            with store.transaction():
                for request in requests & results.keys():  # also those of a session that was forgotten since
                    store.spend.settle(request, results[request].usage)
                for task in store.work.waiting(batch.id):
                    record(store, self._packers[task.job], task, results.get(task.request, missing), self._progress)
                    self._progress.collected += 1
                store.work.drop_batch(batch.id)
            land_replies(store, self._packers, self._progress)

    def _give_up(self, batch: Submission, usage: Usage | None, why: str) -> None:
        with self._opened() as store:
            with store.transaction():
                _withdraw(store, batch, usage)
            store.notices.append(f"{why}. Its work is pending again.")
