import kaldi_native_fbank as knf
import numpy as np
import pytest

from sebench.dsp import fbank
from tests.demo_speech import speech


@pytest.mark.parametrize("window", ["povey", "hamming", "hanning"])
@pytest.mark.parametrize("scale", [1, 32768])
def test_it_matches_kaldi_native_fbank(window, scale):
    samples, options = np.pad(speech(), (0, 800)) * np.float32(scale), knf.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type, options.mel_opts.num_bins = 0, window, fbank.BINS
    theirs = knf.OnlineFbank(options)
    theirs.accept_waveform(16_000, samples.tolist())
    theirs.input_finished()
    expected = np.stack([theirs.get_frame(index) for index in range(theirs.num_frames_ready)])
    np.testing.assert_allclose(fbank.log_mel(fbank.frames_of(samples), window), expected, atol=0.005)
