"""UTMOS: a predicted opinion of naturalness, from 1 to 5."""

import math

import numpy as np

from sebench.audio import RATE
from sebench.catalog.model import Model
from sebench.judges.interface import open_checked
from sebench.judges.judge import Lab
from sebench.measures.quality import Score, Utmos

MIN_SAMPLES = RATE // 10  # its convolutions need 400
MAX_PIECE_SECONDS = 40  # attention's memory grows with the square of the length


class UtmosJudge:
    def __init__(self, model: Model) -> None:
        probe = np.zeros((1, RATE // 2), np.float32)
        self._run = open_checked(model.folder / "model.onnx", probe, 1, "a model that turns a waveform into one score")

    def measure(self, question: Utmos, lab: Lab) -> Score:
        samples = lab.clip(question.audio).at_16k
        if len(samples) < MIN_SAMPLES:
            return Score(None)
        pieces = np.array_split(samples, math.ceil(len(samples) / (MAX_PIECE_SECONDS * RATE)))
        score = float(np.mean([self._run(piece[None]) for piece in pieces]))
        return Score(round(score, 4) if math.isfinite(score) else None)
