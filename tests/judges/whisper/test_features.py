import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.judges.asr.whisper.features import HOP, RATE, WINDOW_SAMPLES, log_mel
from tools.fixtures.checkpoints import sweep

# WhisperFeatureExtractor(feature_size=128) of Transformers 5.27.1 on `sweep()`: frames 0, 100, 200 and 2999.
TRANSFORMERS = [[0.3399, -0.2015, 0.1782], [0.1005, 0.6651, 0.1755], [0.0813, 0.394, 0.2143], [-0.6108] * 3]


def test_log_mel_is_transformers():
    assert log_mel(sweep(), 128, 3000)[[0, 100, 200, 2999]][:, [0, 64, 127]] == pytest.approx(
        np.array(TRANSFORMERS), abs=2e-4
    )


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.integers(1, RATE) | st.integers(WINDOW_SAMPLES - 1000, WINDOW_SAMPLES))
def test_the_frames_left_out_are_plain_padding(length):
    samples, frames = sweep(30)[:length], min(length // HOP + 4, 3000)
    whole, part = log_mel(samples, 80, 3000), log_mel(samples, 80, frames)
    np.testing.assert_allclose(part, whole[:frames], atol=1e-5)
    assert (whole[frames:] == part[-1]).all()
