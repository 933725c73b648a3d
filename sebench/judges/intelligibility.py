"""Classic STOI and wide-band PESQ of a clip against a clean recording, the pair cut to the shorter length."""

import math
import warnings

import numpy as np

from sebench.audio import RATE, Samples
from sebench.catalog.model import Model
from sebench.errors import JudgeUnavailableError
from sebench.judges.judge import Lab
from sebench.measures.quality import Pesq, Score, Stoi

MIN_SAMPLES = RATE // 2
STOI_TOO_FEW_FRAMES = 1e-5  # what pystoi returns, with a warning, in place of a score
MAX_PESQ_SECONDS = 30  # its C code has room for 50 utterances, and writes past the end beyond them


class StoiJudge:
    def __init__(self, model: Model) -> None:
        from pystoi import stoi

        warnings.filterwarnings("ignore", "Not enough STFT frames", module="pystoi")
        self._stoi = stoi

    def measure(self, question: Stoi, lab: Lab) -> Score:
        if (pair := _pair(question, lab)) is None:
            return Score(None)
        value = float(self._stoi(*pair, RATE, extended=False))
        return Score(round(value, 4) if math.isfinite(value) and value != STOI_TOO_FEW_FRAMES else None)


class PesqJudge:
    def __init__(self, model: Model) -> None:
        try:
            import pesq
        except ImportError:
            raise JudgeUnavailableError(
                "PESQ is an extra, since it needs a C compiler. Install it with `pip install pesq`."
            ) from None
        self._pesq = pesq

    def measure(self, question: Pesq, lab: Lab) -> Score:
        if (pair := _pair(question, lab)) is None:
            return Score(None)
        count = math.ceil(len(pair[0]) / (MAX_PESQ_SECONDS * RATE))
        pieces = zip(*(np.array_split(samples, count) for samples in pair), strict=True)
        values = [
            self._pesq.pesq(RATE, clean, heard, "wb", on_error=self._pesq.PesqError.RETURN_VALUES)
            for clean, heard in pieces
            if clean.any() and heard.any()
        ]
        scores = [value for value in values if value > 0]  # errors are negative
        return Score(round(float(np.mean(scores)), 4) if scores else None)


def _pair(question: Stoi | Pesq, lab: Lab) -> tuple[Samples, Samples] | None:
    clean, heard = (_within_full_scale(lab.clip(audio).at_16k) for audio in (question.clean, question.audio))
    length = min(len(clean), len(heard))
    return (clean[:length], heard[:length]) if length >= MIN_SAMPLES else None


def _within_full_scale(samples: Samples) -> Samples:
    return np.asarray(samples / np.abs(samples).max(initial=1))
