"""Spread work over threads, one core each."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from threadpoolctl import threadpool_limits

from sebench.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


def map_in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int, progress: Progress, label: str) -> list[R]:
    """Results in the order of `items`. An error or Ctrl-C drops the waiting items at once."""
    if not items:
        return []
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="sebench")
    try:
        with threadpool_limits(1), progress.step(label, len(items)) as advance:
            futures = [pool.submit(work, item) for item in items]
            for future in as_completed(futures):
                future.result()
                advance(1)
            return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
