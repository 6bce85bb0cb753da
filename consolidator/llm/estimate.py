"""What it would take for a model to work through all that is stored."""

import sys
from dataclasses import dataclass, replace

from consolidator.llm.runner import LARGEST_BATCH, Order, Runner
from consolidator.store.store import Store


@dataclass(frozen=True)
class Estimate:
    """The requests that are pending now. Their replies can lead to a few more."""

    requests: int
    input_tokens: int
    most_output_tokens: int
    is_complete: bool
    """False if there are too many requests to count."""


def estimate_backlog(store: Store) -> Estimate:
    """`store` must be open for a dry run. Nothing is sent, and the caps are ignored."""
    uncapped = replace(store.config, llm_run_tokens=sys.maxsize, llm_daily_tokens=sys.maxsize)
    runner = Runner(store.home, uncapped, Order(), {})
    runner.dry_run(store)
    most = [request.most for _, request in runner.report.planned]
    inputs, outputs = sum(usage.input for usage in most), sum(usage.output for usage in most)
    return Estimate(len(most), inputs, outputs, len(most) < LARGEST_BATCH)
