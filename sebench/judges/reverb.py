"""How long the room that an output adds to its source rings."""

from sebench.catalog.model import Model
from sebench.judges.deconvolution import official_rt60
from sebench.judges.judge import Lab
from sebench.judges.levels import peak_guarded
from sebench.judges.room import fit_room
from sebench.measures.acoustics import Deconvolution, Deconvolve, FitRoom, Room


class ReverbJudge:
    def __init__(self, model: Model) -> None:
        """It has no weights and no settings."""

    def measure(self, question: Deconvolve | FitRoom, lab: Lab, /) -> Deconvolution | Room:
        source, output = lab.clip(question.source).at_16k, lab.clip(question.output).at_16k
        if isinstance(question, FitRoom):
            return fit_room(source, output)
        rt60 = official_rt60(peak_guarded(source), peak_guarded(output))
        return Deconvolution(None if rt60 is None else round(rt60, 6))
