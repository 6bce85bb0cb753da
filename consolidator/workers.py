"""Spreads pure work over the machine's cores. Results come back in order, so they are those of one core."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

T = TypeVar("T")
R = TypeVar("R")
_MOST_WORKERS = 8
_SPARE_JOBS = 8
"""Sessions differ much in size, and the other workers must have work while the next result is a large one's."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """A process pool. With one core, or where no pool can start, the work is done in this process."""

    def __init__(self, count: int = 1) -> None:
        self._count = min(count, _MOST_WORKERS)
        self._pool: ProcessPoolExecutor | None = None
        if self._count > 1:
            import concurrent.futures
            import multiprocessing

            # Not forked: a fork would inherit the store's lock and its database connection.
            context = multiprocessing.get_context("spawn")
            try:
                self._pool = concurrent.futures.ProcessPoolExecutor(self._count, context, _start_worker)
            except (OSError, NotImplementedError):  # a sandbox without semaphores
                self._pool = None

    def ahead(
        self, items: Iterable[T], job: Callable[[T], Callable[[], R] | None], here: Callable[[T], R]
    ) -> Iterator[tuple[T, Callable[[], R]]]:
        """Each item with a function that gives its result, or raises its error.

        `job` makes the call that a worker can run, or None for an item too large to send, which is done `here`.
        """
        waiting: deque[tuple[T, Callable[[], R]]] = deque()
        for item in items:
            call = job(item) if self._pool else None
            if self._pool and call:
                waiting.append((item, self._pool.submit(call).result))
            else:
                waiting.append((item, partial(here, item)))
            if len(waiting) > 2 * self._count + _SPARE_JOBS:
                yield waiting.popleft()
        yield from waiting

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: Any) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import multiprocessing

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(500_000)
    threading.Thread(target=exit_with_parent, daemon=True).start()
