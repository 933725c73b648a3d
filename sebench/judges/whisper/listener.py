"""Whisper as a listener that knows what should be said."""

from sebench.catalog.model import Model
from sebench.judges.judge import Lab
from sebench.judges.whisper.listening import Listening
from sebench.judges.whisper.network import Network
from sebench.judges.whisper.spelling import Speller
from sebench.measures.hearing import Listen, Reading
from sebench.progress import Progress


class WhisperJudge:
    """With `reading = "free"` the text is plain greedy decoding's; `"checked"` leans a little to the expected text.

    With `window = "full"` the audio is heard as it is. Otherwise its level is evened and its silent ends are cut.
    """

    def __init__(self, model: Model, progress: Progress) -> None:
        self._checked, self._as_is = model.settings.get("reading") != "free", model.settings.get("window") == "full"
        self.network = Network(model, progress)
        self._spellers = {"en": Speller(self.network.vocabulary, "en"), "zh": Speller(self.network.vocabulary, "zh")}

    def measure(self, question: Listen, lab: Lab, /) -> Reading:
        samples, speller = lab.clip(question.audio).at_16k, self._spellers[question.language]
        listening = Listening(self.network, speller, samples, checked=self._checked, as_is=self._as_is)
        return listening.read(question.expected, question.rival)
