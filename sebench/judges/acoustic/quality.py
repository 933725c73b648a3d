"""Diagnostics: UTMOS, a predicted opinion of naturalness; and STOI and PESQ against a clean recording."""

import math
import warnings
from collections.abc import Callable

import numpy as np

from sebench.audio import RATE, Samples
from sebench.dsp.levels import peak_guarded
from sebench.errors import JudgeUnavailableError
from sebench.judges.judge import Context, Examples, Finding, Judge, Model
from sebench.judges.runtime import open_checked
from sebench.questions.acoustics import Pesq, Score, Stoi, Utmos
from sebench.questions.question import AudioId, Question

MIN_SAMPLES = RATE // 2
STOI_TOO_FEW_FRAMES = 1e-5  # what pystoi returns, with a warning, in place of a score
MAX_PESQ_SECONDS = 30  # its C code has room for 50 utterances, and writes past the end beyond them


class StoiJudge(Judge):
    kind = "stoi"
    roles = ("stoi",)
    diagnostic = True

    def __init__(self, model: Model) -> None:
        from pystoi import stoi

        warnings.filterwarnings("ignore", "Not enough STFT frames", module="pystoi")
        self._stoi = stoi

    def measure(self, question: Stoi, context: Context) -> Score:
        if (pair := _pair(question, context)) is None:
            return Score(None)
        value = float(self._stoi(*pair, RATE, extended=False))
        return Score(round(value, 4) if math.isfinite(value) and value != STOI_TOO_FEW_FRAMES else None)

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return _prefers_clean(examples, Stoi)


class PesqJudge(Judge):
    kind = "pesq"
    roles = ("pesq",)
    diagnostic = True

    def __init__(self, model: Model) -> None:
        try:
            import pesq
        except ImportError:
            raise JudgeUnavailableError(
                "PESQ is an extra, since it needs a C compiler. Install it with `pip install pesq`."
            ) from None
        self._pesq = pesq

    def measure(self, question: Pesq, context: Context) -> Score:
        if (pair := _pair(question, context)) is None:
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

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return _prefers_clean(examples, Pesq)


def _pair(question: Stoi | Pesq, context: Context) -> tuple[Samples, Samples] | None:
    clean, heard = (peak_guarded(context.clip(audio).at_16k) for audio in (question.clean, question.audio))
    length = min(len(clean), len(heard))
    return (clean[:length], heard[:length]) if length >= MIN_SAMPLES else None


MIN_UTMOS_SAMPLES = RATE // 10  # its convolutions need 400
MAX_PIECE_SECONDS = 40  # attention's memory grows with the square of the length


class UtmosJudge(Judge):
    kind = "utmos"
    roles = ("utmos",)
    files = ("model.onnx",)
    diagnostic = True

    def __init__(self, model: Model) -> None:
        probe = np.zeros((1, RATE // 2), np.float32)
        self._run = open_checked(model.folder / "model.onnx", probe, 1, "a model that turns a waveform into one score")

    def measure(self, question: Utmos, context: Context) -> Score:
        samples = context.clip(question.audio).at_16k
        if len(samples) < MIN_UTMOS_SAMPLES:
            return Score(None)
        pieces = np.array_split(samples, math.ceil(len(samples) / (MAX_PIECE_SECONDS * RATE)))
        score = float(np.mean([self._run(piece[None]) for piece in pieces]))
        return Score(round(score, 4) if math.isfinite(score) else None)

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return _prefers_clean(examples, lambda audio, _clean: Utmos(audio))


def _prefers_clean(examples: Examples, question: Callable[[AudioId, AudioId], Question[Score]]) -> Finding:
    example = examples.get("en_noisy")
    assert example.clean is not None
    clean, noisy = (examples.ask(question(audio, example.clean)).value for audio in (example.clean, example.source))
    passed = clean is not None and noisy is not None and clean > noisy
    return Finding(passed, f"It gives clean speech {clean} and the same in noise {noisy}.")
