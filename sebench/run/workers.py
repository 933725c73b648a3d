"""Spread work over threads, one core each."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import OpenBLASController, ThreadpoolController

from sebench.progress import Progress


class _SerialBlas:
    """BLAS rounds differently on several threads, so it is held to one while any judge works, and then given back."""

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock, _in_control():
            limit = _blas().limit(limits=1)  # by every thread, since MKL and OpenMP keep a limit for each
            if not self._users:
                self._limit = limit
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock, _in_control():
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


@contextmanager
def _in_control() -> Iterator[None]:
    """threadpoolctl lets only the thread that first set OpenBLAS's limit change it, and ignores the others."""
    OpenBLASController.clear_controlling_thread(force=True)
    try:
        yield
    finally:
        OpenBLASController.clear_controlling_thread()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


serial_blas = _SerialBlas()


def map_in_threads[T, R](
    work: Callable[[T], R], items: Sequence[T], jobs: int, progress: Progress, label: str
) -> list[R]:
    """Results in the order of `items`. An error or Ctrl-C drops the waiting items at once."""
    if not items:
        return []
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="sebench")
    try:
        with progress.step(label, len(items)) as advance:
            futures = [pool.submit(work, item) for item in items]
            for future in as_completed(futures):
                future.result()
                advance(1)
            return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
