import numpy as np
import pytest

from sebench.judges.asr.whisper.padding import CLUSTERS, FIRST, Padding, save_clusters

HEADS, SIZE = 2, 8


def attend(queries, keys, values, bias=0):
    weights = np.exp(queries @ keys.T + bias)
    return weights @ values / weights.sum(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """Keys of as many kinds as there are clusters, one of them held by a single position."""
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("padding")
    kinds = random.integers(1, CLUSTERS, (HEADS, 1500))
    kinds[:, 1200] = 0
    keys, values = random.standard_normal((2, CLUSTERS, SIZE), np.float32)[:, kinds]
    save_clusters(folder, [(keys, values)])
    return Padding(folder), keys, values


@pytest.mark.parametrize("computed", [FIRST, 400, 1200, 1201, 1499, 1500])
def test_stand_ins_draw_the_attention_of_the_positions_left_out(window, computed):
    padding, keys, values = window
    (stand_ins,), queries = padding.after(computed), np.random.default_rng(1).standard_normal((5, SIZE))
    for head, columns in enumerate(np.arange(HEADS * SIZE).reshape(HEADS, SIZE)):
        thinned = attend(
            queries,
            np.vstack([keys[head, :computed], stand_ins.keys[:, columns]]),
            np.vstack([values[head, :computed], stand_ins.values[:, columns]]),
            np.r_[np.zeros(computed), stand_ins.bias[head]],
        )
        assert thinned == pytest.approx(attend(queries, keys[head], values[head]), abs=1e-4)


def test_the_stand_ins_fill_the_window_after_the_shortest_clip(window):
    (stand_ins,) = window[0].after(5)
    assert np.exp(stand_ins.bias).sum(axis=1) == pytest.approx([1495] * HEADS)
