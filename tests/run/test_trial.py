from concurrent.futures import ThreadPoolExecutor

import pytest

import sebench
from tests import trials
from tests.support import needs_shared

pytestmark = [pytest.mark.accept, needs_shared]


def test_the_trials_bars_hold_on_seeds_that_nothing_was_tuned_on(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        built = list(pool.map(lambda seed: trials.build(tmp_path / str(seed), seed), (101, 102, 103)))
    for trial in built:
        sebench.score(trial / "outputs", data=trial, models=trials.MODELS, out=trial / "run")
    for kinds in ([], ["--kinds", "content", "words", "prosody", "files"]):
        graded = trials.grade([(trial, trial / "run") for trial in built], "--wrong", *kinds)
        assert graded.returncode == 0, graded.stdout + graded.stderr
