"""Whisper as a listener that knows what should be said."""

from dataclasses import dataclass, field

import numpy as np

from sebench.audio import Samples
from sebench.catalog.model import Model
from sebench.errors import JudgeUnavailableError
from sebench.judges.activity import FRAME_SECONDS, Envelope, envelope
from sebench.judges.judge import Lab
from sebench.judges.whisper import guards
from sebench.judges.whisper.checking import edit_odds
from sebench.judges.whisper.decoding import decode
from sebench.judges.whisper.network import Network
from sebench.judges.whisper.spelling import Draft, Speller
from sebench.judges.whisper.transcript import Transcript
from sebench.judges.whisper.windows import excerpt, windows
from sebench.judges.whisper.word_times import split_words, token_frames
from sebench.measures.hearing import Listen, Reading, Word
from sebench.progress import Progress
from sebench.text.tokens import is_vocal_sound

NOT_SPEECH = 0.95  # Whisper's chance of "no speech" plus its chance of writing a caption such as "[laughs]"
BACKED_TOKENS = 3  # a reading that follows the draft this far is not invented
MIN_SKIPPED_WORDS = {"en": 2, "zh": 3}  # fewer may be the edge of a neighbouring word, or a sound written as a word
UNCLEAR_WORD = {"en": "xxx", "zh": "x"}


class WhisperJudge:
    def __init__(self, model: Model, progress: Progress) -> None:
        reading = model.settings.get("reading", "checked")
        if reading not in ("checked", "free"):
            raise JudgeUnavailableError(f"{model.name}: `reading` must be checked or free, not {reading!r}.")
        self._checked, self._exact = reading == "checked", model.settings.get("window") == "full"
        self.network = Network(model, progress)
        self._spellers = {"en": Speller(self.network.vocabulary, "en"), "zh": Speller(self.network.vocabulary, "zh")}

    def measure(self, question: Listen, lab: Lab, /) -> Reading:
        samples, speller = lab.clip(question.audio).at_16k, self._spellers[question.language]
        rival = speller.draft(question.rival) if question.rival and self._checked else None
        draft = speller.draft(question.expected)
        return _Listening(self.network, speller, self._checked, self._exact, samples, envelope(samples), draft, rival).run()


@dataclass
class _Heard:
    text: str
    words: list[Word]
    unfounded: list[bool]
    stretches: list[range]  # frames of the clip that it may have skipped
    cursor: int


@dataclass
class _Listening:
    """One clip, heard window by window."""

    network: Network
    speller: Speller
    checked: bool
    exact: bool  # hear the audio as it is, with its silences and at its own level
    samples: Samples
    sound: Envelope
    draft: Draft
    rival: Draft | None
    cursor: int = 0
    odds: float | None = None
    words: list[Word] = field(default_factory=list)
    spoken_frames: int = 0  # that `words` account for

    def run(self) -> Reading:
        texts, unfounded, skipped = [], [], []
        for frames in windows(self.sound, trim=not self.exact):
            transcript = self._open(frames)
            self._weigh_edit(transcript)
            heard = self._hear(transcript, frames, self.cursor)
            if heard.cursor - self.cursor < BACKED_TOKENS and self._is_not_speech(transcript):
                heard.unfounded, heard.stretches = [True] * len(heard.words), []
            texts.append(heard.text)
            self.cursor, self.words, unfounded = heard.cursor, self.words + heard.words, unfounded + heard.unfounded
            self.spoken_frames += self._speech_in(frames) - sum(map(self._speech_in, heard.stretches))
            for stretch in heard.stretches:
                skipped += self._listen_again(stretch, is_last=stretch.stop == frames.stop)
        return Reading(
            (" " if self.speller.language == "en" else "").join(filter(None, texts)),
            tuple(self.words),
            tuple(skipped),
            tuple(np.flatnonzero(unfounded).tolist()),
            None if self.odds is None else round(self.odds, 1),
        )

    def _open(self, frames: range) -> Transcript:
        memory = self.network.encode(excerpt(self.samples, frames, level=not self.exact))
        return Transcript(self.network, memory, self.speller.language)

    def _weigh_edit(self, transcript: Transcript) -> None:
        """The text that fits the edit site better, with no bias, becomes the draft."""
        if self.rival and self.odds is None:
            self.odds = edit_odds(transcript, self.speller, self.draft, self.rival, self.cursor)
            if self.odds is not None and self.odds < 0:
                self.draft = self.rival

    def _hear(self, transcript: Transcript, frames: range, cursor: int) -> _Heard:
        done = decode(transcript, self.speller, self.draft, cursor, self.checked)
        spelt = split_words(self.speller.pieces(done.tokens), self.speller.language)
        located = token_frames(transcript.attention(done.tokens), self.network.median_filter_width)
        starts, landings = (np.round(transcript.memory.times[one] / FRAME_SECONDS).astype(np.intp) for one in located)
        seconds, sound = (starts + frames.start) * FRAME_SECONDS, self.sound.part(frames)
        spans = (np.interp(word.share, (0, 1), seconds[[word.tokens.start, word.tokens.stop]]) for word in spelt)
        stretches = guards.unheard_stretches(sound, spelt, landings)
        return _Heard(
            self.speller.text(done.tokens),
            [Word(word.text, *span.round(2).tolist()) for word, span in zip(spelt, spans, strict=True)],
            guards.unfounded(sound, spelt, starts, landings, done),
            [frames[stretch.start : stretch.stop] for stretch in stretches],
            done.cursor,
        )

    def _listen_again(self, stretch: range, is_last: bool) -> list[Word]:
        """The speech in a stretch, heard alone. At a window's end it may be the draft's next words."""
        transcript, language = self._open(stretch), self.speller.language
        if self._is_not_speech(transcript):
            return []
        cursor = self.cursor if is_last else len(self.draft.tokens)
        heard = self._hear(transcript, stretch, cursor)
        words = _words_only(heard)
        if heard.cursor - cursor >= BACKED_TOKENS:
            self.cursor = heard.cursor
            rest = [one for one in heard.stretches if one.stop == stretch.stop]
            return words + (self._listen_again(rest[0], is_last) if rest else [])
        if len(words) < MIN_SKIPPED_WORDS[language] or 2 * len(words) < len(heard.words):
            return []
        # Babble may come out as a word or two, so it counts for at least half of what the speaker says in that time.
        least = len(self.words) * self._speech_in(stretch) // (2 * max(self.spoken_frames, self._speech_in(stretch) // 8, 1))
        return words + [Word(UNCLEAR_WORD[language], words[-1].end, words[-1].end)] * (least - len(words))

    def _is_not_speech(self, transcript: Transcript) -> bool:
        no_speech, first = transcript.opening()
        return no_speech + float(first[self.speller.caption_openers].sum()) >= NOT_SPEECH

    def _speech_in(self, frames: range) -> int:
        return guards.speech_frames(self.sound.part(frames))


def _words_only(heard: _Heard) -> list[Word]:
    founded = (word for word, unfounded in zip(heard.words, heard.unfounded, strict=True) if not unfounded)
    return [word for word in founded if not is_vocal_sound("".join(filter(str.isalnum, word.text)))]
