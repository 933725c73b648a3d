"""Whisper as a recogniser that knows what should be said."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from sebench.audio import Samples
from sebench.dsp.activity import FRAME_SECONDS, envelope
from sebench.judges.asr.self_check import transcribes_a_sentence
from sebench.judges.asr.whisper import guards, speechlike
from sebench.judges.asr.whisper.checking import edit_odds
from sebench.judges.asr.whisper.decoding import Decoded, decode
from sebench.judges.asr.whisper.guards import Stretch
from sebench.judges.asr.whisper.network import Decoder, Network, shared_length
from sebench.judges.asr.whisper.spelling import Draft, Speller
from sebench.judges.asr.whisper.word_times import split_words, token_frames
from sebench.judges.asr.windows import excerpt, windows
from sebench.judges.judge import Context, Examples, Finding, Judge, Model, Settings
from sebench.questions.speech import Reading, Transcribe, Word


class WhisperSettings(Settings, frozen=True):
    weights: Literal["int8", "fp32"] = "int8"
    window: Literal["thinned", "full"] = "thinned"
    reading: Literal["checked", "free"] = "checked"


class WhisperJudge(Judge):
    """With `reading = "free"` the text is plain greedy decoding's; `"checked"` leans a little to the expected text.

    With `window = "full"` the audio is heard as it is. Otherwise its level is evened and its silent ends are cut.
    """

    kind = "whisper"
    roles = ("asr-en", "asr-zh")
    files = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
    settings = WhisperSettings

    def __init__(self, model: Model) -> None:
        self._checked, self._as_is = model.settings.get("reading") != "free", model.settings.get("window") == "full"
        self.network = Network(model)
        self._spellers = {"en": Speller(self.network.vocabulary, "en"), "zh": Speller(self.network.vocabulary, "zh")}

    def measure(self, question: Transcribe, context: Context, /) -> Reading:
        samples, speller = context.clip(question.audio).at_16k, self._spellers[question.language]
        listening = Transcription(self.network, speller, samples, checked=self._checked, as_is=self._as_is)
        return listening.read(question.expected, question.rival)

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return transcribes_a_sentence(role, examples)


# A frame is 20 ms.
LONG_FRAMES, PIECE_FRAMES = 250, 100
WORDLESS_BABBLE_FRAMES = 150
BABBLE_FRAMES = 45  # this much clear speech counts even if it comes out as one word
BABBLE_SHARE = 0.7  # of the words that the speaker says in that time
GUESSWORK = -0.8  # a shorter stretch must be read with more clarity than this, or repeat words of the draft
MIN_WORD_FRAMES, USUAL_WORD_FRAMES = 8, 15
UNCLEAR_WORD = {"en": "xxx", "zh": "x"}


class _Heard(NamedTuple):
    words: list[Word]
    unfounded: list[bool]
    stretches: list[Stretch]

    @property
    def founded(self) -> list[Word]:
        return [word for word, unfounded in zip(self.words, self.unfounded, strict=True) if not unfounded]


class Transcription:
    def __init__(self, network: Network, speller: Speller, samples: Samples, checked: bool, as_is: bool) -> None:
        self._network, self._speller, self._checked, self._as_is = network, speller, checked, as_is
        self._samples, self._sound = samples, envelope(samples)
        self._cursor = 0  # how much of the draft has been heard

    def read(self, expected: str, rival: str) -> Reading:
        draft, odds = self._speller.draft(expected), None
        other = self._speller.draft(rival) if rival and self._checked else None
        texts, words, unfounded, skipped = list[str](), list[Word](), list[bool](), list[Word]()
        parts = windows(self._sound, trim=not self._as_is)
        for frames in parts:
            transcript = self._open(frames)
            if other and odds is None and (frames is parts[-1] or self._reaches_edit(transcript, draft, other)):
                odds = edit_odds(transcript, self._speller, draft, other, self._cursor)
                draft = other if odds is not None and odds < 0 else draft
            done = decode(transcript, self._speller, draft, self._cursor, self._checked)
            heard = self._place(transcript, frames, done)
            if not done.is_backed and self._is_invented(transcript, heard):
                heard = _Heard(heard.words, [True] * len(heard.words), [])
                skipped += self._sampled(frames, draft, USUAL_WORD_FRAMES)
            texts.append(self._speller.text(done.tokens))
            self._cursor, words, unfounded = done.cursor, words + heard.words, unfounded + heard.unfounded
            explained = self._speech_in(frames) - sum(self._speech_in(one.frames) for one in heard.stretches)
            word_frames = max(explained / max(len(heard.words), 1), MIN_WORD_FRAMES)
            for stretch in heard.stretches:
                skipped += self._skipped_in(stretch, draft, word_frames)
        return Reading(
            (" " if self._speller.language == "en" else "").join(filter(None, texts)),
            tuple(words),
            tuple(skipped),
            tuple(np.flatnonzero(unfounded).tolist()),
            None if odds is None else round(odds, 1),
        )

    def _open(self, frames: range) -> Decoder:
        memory = self._network.encode(excerpt(self._samples, frames, level=not self._as_is))
        return Decoder(self._network, memory, self._speller.language)

    def _reaches_edit(self, transcript: Decoder, draft: Draft, other: Draft) -> bool:
        heard = decode(transcript, self._speller, draft, self._cursor, self._checked)
        return heard.cursor > shared_length(draft.tokens, other.tokens)

    def _place(self, transcript: Decoder, frames: range, done: Decoded) -> _Heard:
        """Time the words in the whole clip, and set them against its sound."""
        spelt = split_words(self._speller.pieces(done.tokens), self._speller.language)
        starts, landings = token_frames(transcript.attention(done.tokens), self._network.median_filter_width)
        seconds, sound = (starts + frames.start) * FRAME_SECONDS, self._sound.part(frames)
        spans = (np.interp(word.share, (0, 1), seconds[[word.tokens.start, word.tokens.stop]]) for word in spelt)
        stretches = guards.unheard_stretches(sound, spelt, landings)
        return _Heard(
            [Word(word.text, *span.round(2).tolist()) for word, span in zip(spelt, spans, strict=True)],
            guards.unfounded(sound, spelt, starts, landings, done),
            [one._replace(frames=frames[one.frames.start : one.frames.stop]) for one in stretches],
        )

    def _is_invented(self, transcript: Decoder, heard: _Heard) -> bool:
        needed = speechlike.words_needed(transcript, self._speller)
        if needed is None or needed == speechlike.CLEAR:
            return needed is None
        return speechlike.count(heard.founded, needed, self._speller) < needed

    def _skipped_in(self, stretch: Stretch, draft: Draft, word_frames: float, retry: bool = True) -> list[Word]:
        """The speech in a stretch, heard alone."""
        transcript = self._open(stretch.frames)
        if (needed := speechlike.words_needed(transcript, self._speller)) is None:
            return self._sampled(stretch.frames, draft, word_frames)
        # Whisper may stop at a long pause or a new voice, so the draft may go on in a window's last stretch.
        cursor = len(draft.tokens) if stretch.after else self._cursor
        done = decode(transcript, self._speller, draft, cursor, self._checked, briefly=True)
        heard = self._place(transcript, stretch.frames, done)
        if done.is_backed and done.cursor > cursor:
            self._cursor = done.cursor
            rest = [one for one in heard.stretches if not one.after]
            return heard.founded + (self._skipped_in(rest[0], draft, word_frames) if rest else [])
        if speechlike.is_laughter(heard.founded):
            return []
        words, frames = speechlike.new_words(heard.founded, stretch, self._speller), self._speech_in(stretch.frames)
        is_enough = speechlike.count(words, needed, self._speller) >= needed
        if frames < BABBLE_FRAMES:
            pairs = (self._speller.sound_of(one.text + other.text) for one, other in pairwise(words))
            is_speech = is_enough and (done.clarity > GUESSWORK or any(pair in "".join(draft.whole) for pair in pairs))
        elif retry and not is_enough and heard.stretches:  # it heard a neighbour's edge, and skipped the rest again
            inner = max((one.frames for one in heard.stretches), key=len)
            return self._skipped_in(stretch._replace(frames=inner), draft, word_frames, retry=False)
        else:
            is_speech = is_enough or (needed == speechlike.CLEAR and (bool(words) or frames >= WORDLESS_BABBLE_FRAMES))
        if is_speech:
            return self._filled(words, stretch.frames, word_frames)
        return self._sampled(stretch.frames, draft, word_frames)

    def _sampled(self, frames: range, draft: Draft, word_frames: float) -> list[Word]:
        """Whisper takes long babble or a looping word for music, but hears it in a short piece."""
        if len(frames) < LONG_FRAMES:
            return []
        start = (len(frames) - PIECE_FRAMES) // 2
        piece = Stretch(frames[start : start + PIECE_FRAMES], "", "...")
        words = self._skipped_in(piece, draft, word_frames, retry=False)
        return self._filled(words, frames, word_frames) if words else []

    def _filled(self, words: list[Word], frames: range, word_frames: float) -> list[Word]:
        """Babble comes out as a few words at most, so its length is counted in placeholders."""
        time = words[-1].end if words else round(frames.start * FRAME_SECONDS, 2)
        missing = int(BABBLE_SHARE * self._speech_in(frames) / word_frames) - len(words)
        return words + [Word(UNCLEAR_WORD[self._speller.language], time, time)] * missing

    def _speech_in(self, frames: range) -> int:
        return int(guards.speech_frames(self._sound.part(frames)).sum())
