"""DNSMOS P.835: on the official windows, and on whole clips made alike in level and bandwidth."""

import hashlib

import numpy as np

from sebench.audio import RATE, Samples
from sebench.dsp.alignment import align_clips
from sebench.dsp.levels import LOUD_RMS, levelled, peak_guarded
from sebench.errors import JudgeUnavailableError
from sebench.judges.acoustic.dnsmos_network import CELL, WINDOW, WINDOW_CELLS, Network
from sebench.judges.acoustic.removal import common_band, removed_db, removed_under_speech_db
from sebench.judges.judge import Context, Examples, Finding, Judge, Model
from sebench.questions.acoustics import FindRemoval, MeasureLevelledQuality, MeasureQuality, Quality, Removal

FILE = "sig_bak_ovr.onnx"
SHA256 = "269fbebdb513aa23cddfbb593542ecc540284a91849ac50516870e1ac78f6edd"
CALIBRATION = (  # Microsoft's polynomials from raw SIG, BAK and OVRL to opinion scores, for that file alone
    (-0.08397278, 1.22083953, 0.0052439),
    (-0.13166888, 1.60915514, -0.39604546),
    (-0.06766283, 1.11546468, 0.04602535),
)
WINDOW_SECONDS = 9.01

ROLL_OFF_HZ = 200
NOISE_FLOOR = 10**-3.25 * LOUD_RMS  # hides dither, and the digital silence to which the network overreacts


class DnsmosJudge(Judge):
    kind = "dnsmos"
    roles = ("dnsmos",)
    revision = 4
    files = (FILE,)

    def __init__(self, model: Model) -> None:
        path = model.folder / FILE
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != SHA256:
            raise JudgeUnavailableError(
                f"{path} is not Microsoft's DNSMOS P.835 model, the only one whose scores are calibrated. "
                "Use the file from the speechmos package."
            )
        self._network = Network(path)

    def measure(
        self, question: MeasureQuality | MeasureLevelledQuality | FindRemoval, context: Context, /
    ) -> Quality | Removal:
        if isinstance(question, FindRemoval):
            source, output = context.clip(question.source), context.clip(question.output)
            path = align_clips(source, output)
            return Removal(common_band(source.at_16k, output.at_16k), removed_db(path), removed_under_speech_db(path))
        samples = context.clip(question.audio).at_16k
        if not len(samples):  # one sample at a higher rate
            samples = np.zeros(1, np.float32)
        if isinstance(question, MeasureQuality):
            return self._rate(peak_guarded(samples), official_windows(len(samples)))
        loop = _standardised(samples, question.band_hz)
        return self._rate(loop, _covering_windows(len(loop) // CELL))

    def _rate(self, loop: Samples, starts: list[int]) -> Quality:
        raw = self._network.raw_scores(loop, starts).T
        return Quality(*(round(float(np.polyval(*pair).mean()), 4) for pair in zip(CALIBRATION, raw, strict=True)))

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_noisy")


def official_windows(length: int) -> list[int]:
    """Their starts, in cells. Rounding leaves windows 7 to 23 one sample short, and the official code skips them."""
    while length < WINDOW:
        length *= 2
    seconds = range(max(1, length // RATE - 9))
    return [start * RATE // CELL for start in seconds if int((start + WINDOW_SECONDS) * RATE) - start * RATE >= WINDOW]


def _covering_windows(cells: int) -> list[int]:
    """Evenly spaced from end to end, overlapping by at least half; one holds all of a short clip."""
    spare = max(cells - WINDOW_CELLS, 0)
    return [round(start) for start in np.linspace(0, spare, 1 + -(-2 * spare // WINDOW_CELLS))]


def _standardised(samples: Samples, band_hz: int) -> Samples:
    """A whole number of cells, so that a short clip's loop is computed once."""
    size = 1 << (len(samples) + CELL).bit_length()
    gain = np.interp(np.fft.rfftfreq(size, 1 / RATE), (band_hz - ROLL_OFF_HZ, band_hz), (1, 0))
    limited = np.fft.irfft(np.fft.rfft(samples, size) * gain)[: len(samples)].astype(np.float32)
    loop = np.resize(levelled(limited), max(len(samples) // CELL, 1) * CELL)
    return loop + NOISE_FLOOR * np.random.default_rng(0).standard_normal(len(loop), np.float32)
