"""Simulated verdicts for rows that share sources, with a known true rate."""

import numpy as np

LAYOUTS = {  # the number of rows of each source
    "600 rows, none shared": [1] * 600,
    "600 rows, 3 a source": [3] * 200,
    "1,400 rows, 1 to 13 a source": list(range(1, 14)) * 15 + [7] * 5,
    "200 rows, 5 a source": [5] * 40,
    "40 rows, 2 a source": [2] * 20,
}


def chances(rng, sizes, rate, correlation):
    """Each row's chance of passing: beta-distributed over sources, which gives rows of one source that correlation."""
    spread = 1 / correlation - 1
    return np.repeat(rng.beta(rate * spread, (1 - rate) * spread, len(sizes)), sizes)


def outcomes(rng, sizes, rate, correlation):
    passed = rng.random(sum(sizes)) < chances(rng, sizes, rate, correlation)
    return list(zip(np.repeat(range(len(sizes)), sizes).tolist(), passed.tolist(), strict=True))


def pairs(rng, sizes, base_rate, rate, correlation):
    """Each system finds its own sources hard, which is what misleads a test that takes rows as independent."""
    before, after = (outcomes(rng, sizes, own, correlation) for own in (base_rate, rate))
    return [(source, old, new) for (source, old), (_, new) in zip(before, after, strict=True)]
