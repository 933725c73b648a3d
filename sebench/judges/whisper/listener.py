"""Whisper as a listener that knows what should be said."""

import numpy as np

from sebench.catalog.model import Model
from sebench.errors import JudgeUnavailableError
from sebench.judges.activity import FRAME_SECONDS, envelope
from sebench.judges.judge import Lab
from sebench.judges.whisper.checking import edit_odds
from sebench.judges.whisper.decoding import decode
from sebench.judges.whisper.network import Network
from sebench.judges.whisper.spelling import Speller
from sebench.judges.whisper.transcript import Transcript
from sebench.judges.whisper.windows import excerpt, windows
from sebench.judges.whisper.word_times import split_words, token_starts
from sebench.measures.hearing import Listen, Reading, Word
from sebench.progress import Progress

DEBUG = None


class WhisperJudge:
    def __init__(self, model: Model, progress: Progress) -> None:
        reading = model.settings.get("reading", "checked")
        if reading not in ("checked", "free"):
            raise JudgeUnavailableError(f"{model.name}: `reading` must be checked or free, not {reading!r}.")
        self._checked, self._trim = reading == "checked", model.settings.get("window") != "full"
        self._network = Network(model, progress)
        self._spellers = {"en": Speller(self._network.vocabulary, "en"), "zh": Speller(self._network.vocabulary, "zh")}

    def measure(self, question: Listen, lab: Lab, /) -> Reading:
        samples, speller = lab.clip(question.audio).at_16k, self._spellers[question.language]
        sound, draft = envelope(samples), speller.draft(question.expected)
        texts, words, cursor, odds = [], [], 0, None
        for frames in windows(sound, self._trim):
            memory = self._network.encode(excerpt(samples, frames, self._trim))
            transcript = Transcript(self._network, memory, question.language)
            if question.rival and odds is None and self._checked:
                rival = speller.draft(question.rival)
                odds = edit_odds(transcript, speller, draft, rival, cursor)
                draft = rival if odds is not None and odds < 0 else draft
            done = decode(transcript, speller, draft, cursor, self._checked)
            cursor = done.cursor
            attention = transcript.attention(done.tokens)
            times = memory.times[token_starts(attention, self._network.median_filter_width)]
            times = times + frames.start * FRAME_SECONDS
            texts.append(speller.text(done.tokens))
            for word in split_words(speller.pieces(done.tokens), question.language):
                span = np.interp(word.share, (0, 1), times[[word.tokens.start, word.tokens.stop]])
                words.append(Word(word.text, *span.round(2).tolist()))
            if DEBUG is not None:
                DEBUG.append((frames, done, speller.pieces(done.tokens), attention.astype(np.float16), times, sound, transcript.opening()))
        text = (" " if question.language == "en" else "").join(texts)
        return Reading(text, tuple(words), edit_odds=None if odds is None else round(odds, 1))
