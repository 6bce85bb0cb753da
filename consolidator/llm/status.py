"""What the model has cost, and what it has yet to do."""

from dataclasses import dataclass

from consolidator.llm.jobs.draft import DraftJob
from consolidator.store.ledger.llm_work import MOST_FAILURES
from consolidator.store.ledger.spend import Spent
from consolidator.store.store import Store


@dataclass(frozen=True)
class Status:
    """The model's part of `consolidator status`."""

    enabled: bool
    today: Spent
    total: Spent
    daily_tokens: int
    pending_sessions: int
    """Those with prompts that the model has not read."""
    open_batches: int
    failing: dict[str, int]
    """Prompts, entries and summaries, by the cause of their last failure."""
    given_up: int


def status_of(store: Store) -> Status:
    config, work = store.config, store.llm_tasks
    return Status(
        config.llm_enabled,
        store.spend.on(store.today),
        store.spend.on(),
        config.llm_daily_tokens,
        work.count_not_done([group.mark for group in DraftJob().groups(store)]),
        len(work.batches()),
        work.failed(),
        sum(work.failed(MOST_FAILURES).values()),
    )
