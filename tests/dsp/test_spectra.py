import numpy as np
import pytest
from scipy.ndimage import uniform_filter1d
from scipy.signal import ShortTimeFFT

from sebench.dsp import spectra

NOISE = np.random.default_rng(0).normal(size=40_001).astype(np.float32)


def test_power_is_scipys_across_blocks():
    frames = 1 + len(NOISE) // 32
    assert frames > spectra.BLOCK_FRAMES
    expected = ShortTimeFFT.from_window("hann", 1, 256, 256 - 32).spectrogram(NOISE, p0=0, p1=frames).T
    np.testing.assert_allclose(spectra.power(NOISE, 256, 32), expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("size", [None, 512])
def test_a_spectrum_in_single_precision_is_that_in_double(size):
    frames = NOISE[:4000].reshape(10, 400)
    found = spectra.spectrum_of(frames, size)
    assert found.dtype == np.complex64
    np.testing.assert_allclose(found, np.fft.rfft(frames.astype(float), size), atol=1e-4)


@pytest.mark.accept
def test_the_mel_bank_is_librosas():
    import librosa

    expected = librosa.filters.mel(sr=16_000, n_fft=512, n_mels=32, fmin=80, fmax=7000, htk=True, norm=None)
    np.testing.assert_allclose(spectra.mel_bank(512, 32, 80, 7000), expected.T, atol=1e-5)


def test_one_sample_gives_one_frame():
    assert spectra.mel_power(NOISE[:1]).shape == (1, 32)


@pytest.mark.parametrize("reach", [0, 2, 30])
def test_the_moving_mean_is_scipys(reach):
    values = NOISE[:60].reshape(20, 3)
    expected = uniform_filter1d(values, 2 * reach + 1, axis=0, mode="nearest")
    np.testing.assert_allclose(spectra.moving_mean(values, reach), expected, atol=1e-6)
