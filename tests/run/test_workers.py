from concurrent.futures import ThreadPoolExecutor

import numpy  # noqa: F401 (it loads the BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from sebench.run.workers import serial_blas


def blas_threads():
    return min(one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas")


@pytest.fixture
def workers():
    """Two threads that stay alive, under a host program that has set a limit of its own."""
    if not threadpool_info():
        pytest.skip("this BLAS has no limit to set")
    with threadpool_limits(2), ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        yield [lambda work, pool=pool: pool.submit(work).result() for pool in (one, other)]


def test_blas_is_serial_whichever_thread_held_it_before(workers):
    for run in workers * 2:
        run(serial_blas.__enter__)
        held = run(blas_threads)
        run(serial_blas.__exit__)
        assert (held, blas_threads()) == (1, 2)


def test_blas_stays_serial_until_the_last_thread_leaves_and_is_then_given_back(workers):
    first, last = workers
    for run in workers:
        run(serial_blas.__enter__)
    first(serial_blas.__exit__)
    held = last(blas_threads)
    last(serial_blas.__exit__)
    assert (held, blas_threads()) == (1, 2)
