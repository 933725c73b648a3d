"""One Whisper's reading of one clip: window by window, and then each stretch of sound that it passed over."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sebench.dsp.activity import FRAME_SECONDS, Envelope
from sebench.judges.asr.whisper import guards, speechlike
from sebench.judges.asr.whisper.checking import edit_odds
from sebench.judges.asr.whisper.decoding import SURE_FIT, Decoded, decode, without_bias
from sebench.judges.asr.whisper.encoder import Memory
from sebench.judges.asr.whisper.guards import Stretch
from sebench.judges.asr.whisper.network import Decoder, Network, shared_length
from sebench.judges.asr.whisper.spelling import Draft, Speller
from sebench.judges.asr.whisper.word_times import split_words, token_frames
from sebench.questions.speech import Doubt, Reading, Word

# A frame is 20 ms.
LONG_FRAMES, PIECE_FRAMES = 250, 100
WORDLESS_BABBLE_FRAMES = 150
BABBLE_FRAMES = 45  # this much clear speech counts even if it comes out as one word
BABBLE_SHARE = 0.7  # of the words that the speaker says in that time
GUESSWORK = -0.8  # a shorter stretch must be read with more clarity than this, or repeat words of the draft
SEVERAL_WORDS = 4  # more than a neighbour's edge could be misheard as
MIN_WORD_FRAMES, USUAL_WORD_FRAMES = 8, 15
UNCLEAR_WORD = {"en": "xxx", "zh": "x"}


class _Heard(NamedTuple):
    words: list[Word]
    unfounded: list[bool]
    stretches: list[Stretch]
    doubts: list[tuple[float, float]]  # each word's bias and log-probability

    @property
    def founded(self) -> list[Word]:
        return [word for word, unfounded in zip(self.words, self.unfounded, strict=True) if not unfounded]


class Wordless(NamedTuple):
    """A stretch in which no speech was found."""

    stretch: Stretch
    word_frames: float  # how long the speaker takes over a word


class Transcription:
    def __init__(
        self, network: Network, speller: Speller, sound: Envelope, encode: Callable[[range], Memory], checked: bool
    ) -> None:
        self._network, self._speller, self._checked = network, speller, checked
        self._sound, self._encode = sound, encode
        self._cursor = self._opening = 0  # how much of the draft has been heard, and had been before this window
        self.wordless: list[Wordless] = []
        self._unbiased: list[Word] = []
        self._unbranched: tuple[Decoder, Decoded, list[Word]] | None = None  # the latest window

    def read(self, windows: list[range], expected: str, rival: str) -> Reading:
        draft, odds = self._speller.draft(expected), None
        other = self._speller.draft(rival) if rival and self._checked else None
        texts, skipped = list[str](), list[Word]()
        whole = _Heard([], [], [], [])
        drafted = draft.tokens + (other.tokens if other else [])
        shortlisted = self._checked and self._speller.language == "zh" and self._network.shortlist.holds(drafted)
        for frames in windows:
            transcript = self._open(frames, shortlisted)
            if other and odds is None and (frames is windows[-1] or self._reaches_edit(transcript, draft, other)):
                odds = edit_odds(transcript, self._speller, draft, other, self._cursor)
                draft = other if odds is not None and odds < 0 else draft
            done = decode(transcript, self._speller, draft, self._cursor, self._checked)
            heard = self._place(transcript, frames, done)
            self._branch()
            self._unbranched = transcript, done, heard.words
            if not done.is_backed and self._is_invented(transcript, heard):
                heard = heard._replace(unfounded=[True] * len(heard.words), stretches=[])
                skipped += self._sampled(frames, draft, USUAL_WORD_FRAMES)
            texts.append(self._speller.text(done.tokens))
            self._opening, self._cursor = self._cursor, done.cursor
            whole = _Heard(
                whole.words + heard.words, whole.unfounded + heard.unfounded, [], whole.doubts + heard.doubts
            )
            explained = self._speech_in(frames) - sum(self._speech_in(one.frames) for one in heard.stretches)
            word_frames = max(explained / max(len(heard.words), 1), MIN_WORD_FRAMES)
            for stretch in heard.stretches:
                found = self._skipped_in(stretch, draft, word_frames)
                if found and heard.words and not stretch.before:  # the first word is timed from the window's start
                    first, start = heard.words[0], round(stretch.frames.stop * FRAME_SECONDS, 2)
                    whole.words[-len(heard.words)] = Word(first.text, min(start, first.end or 0), first.end)
                skipped += found
                if not found:
                    self.wordless.append(Wordless(stretch, word_frames))
        wordless_frames = sum(self._speech_in(one.stretch.frames) for one in self.wordless)
        return Reading(
            (" " if self._speller.language == "en" else "").join(filter(None, texts)),
            tuple(whole.words),
            tuple(skipped),
            tuple(np.flatnonzero(whole.unfounded).tolist()),
            None if odds is None else round(odds, 1),
            doubts=tuple(
                Doubt(index, round(bias, 1), round(fit, 1))
                for index, (bias, fit) in enumerate(whole.doubts)
                if bias or fit < SURE_FIT
            ),
            wordless_seconds=round(wordless_frames * FRAME_SECONDS, 2),
        )

    def finds_speech(self, wordless: list[Wordless], expected: str) -> bool:
        """Where another recogniser found none. It need hold no new word: a stutter repeats its neighbours."""
        draft = self._speller.draft(expected)
        self._cursor = self._opening = len(draft.tokens)
        for stretch, word_frames in wordless:
            transcript = self._open(stretch.frames)
            needed = speechlike.words_needed(transcript, self._speller)
            if (needed and needed <= speechlike.CLEAR) or self._skipped_in(stretch, draft, word_frames, transcript):
                return True
        return False

    def unbiased(self) -> tuple[Word, ...]:
        """The words of `read`, as they are with no draft to lean on."""
        self._branch()
        return tuple(self._unbiased)

    def _branch(self) -> None:
        if self._unbranched:
            (transcript, done, words), self._unbranched = self._unbranched, None
            if words and (pieces := without_bias(transcript, self._speller, done)) is not None:
                spelt = split_words(pieces, self._speller.language)
                # Their times serve only to find the first 30 s, so they are borrowed.
                words = [replace(words[at * len(words) // len(spelt)], text=one.text) for at, one in enumerate(spelt)]
            self._unbiased += words

    def _open(self, frames: range, shortlisted: bool = False) -> Decoder:
        return Decoder(self._network, self._encode(frames), self._speller.language, shortlisted)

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
            [done.doubt(word.tokens) for word in spelt],
        )

    def _is_invented(self, transcript: Decoder, heard: _Heard) -> bool:
        needed = speechlike.words_needed(transcript, self._speller)
        if needed is None or needed <= speechlike.CLEAR:
            return needed is None
        return speechlike.count(heard.founded, needed, self._speller) < needed

    def _skipped_in(
        self, stretch: Stretch, draft: Draft, word_frames: float, opened: Decoder | None = None, retry: bool = True
    ) -> list[Word]:
        """The speech in a stretch, heard alone."""
        transcript = opened or self._open(stretch.frames)
        if (needed := speechlike.words_needed(transcript, self._speller)) is None:
            return self._sampled(stretch.frames, draft, word_frames)
        # The first stretch may hold the draft's first words. And Whisper may stop at a long pause or a new voice, so
        # the draft may go on in the last.
        cursor = self._cursor if not stretch.after else len(draft.tokens) if stretch.before else self._opening
        done = decode(transcript, self._speller, draft, cursor, self._checked, briefly=True)
        heard = self._place(transcript, stretch.frames, done)
        if not stretch.after and done.is_backed and done.cursor > cursor:
            self._cursor = done.cursor
            rest = [one for one in heard.stretches if not one.after]
            return heard.founded + (self._skipped_in(rest[0], draft, word_frames) if rest else [])
        if speechlike.is_laughter(heard.founded):
            return []
        words, frames = speechlike.new_words(heard.founded, stretch, self._speller), self._speech_in(stretch.frames)
        is_enough = speechlike.count(words, needed, self._speller) >= max(needed, speechlike.CLEAR)
        if frames < BABBLE_FRAMES and stretch.is_apart and speechlike.CLEAR >= needed <= len(words):
            # A scrap of speech is seldom heard clearly, so its length counts, unless some of that is a neighbour's.
            is_all_new = len(words) == len(heard.founded)
            return self._filled(words, stretch.frames, word_frames * BABBLE_SHARE) if is_all_new else words
        if frames < BABBLE_FRAMES:
            pairs = (self._speller.sound_of(one.text + other.text) for one, other in pairwise(words))
            is_plain = done.clarity > GUESSWORK or (needed == speechlike.CERTAIN and len(words) >= SEVERAL_WORDS)
            is_speech = is_enough and (is_plain or any(pair in "".join(draft.whole) for pair in pairs))
        elif retry and not is_enough and heard.stretches:  # it heard a neighbour's edge, and skipped the rest again
            inner = max((one.frames for one in heard.stretches), key=len)
            return self._skipped_in(stretch._replace(frames=inner), draft, word_frames, retry=False)
        else:
            is_speech = is_enough or (needed <= speechlike.CLEAR and (bool(words) or frames >= WORDLESS_BABBLE_FRAMES))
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
        missing = round(BABBLE_SHARE * self._speech_in(frames) / word_frames) - len(words)
        return words + [Word(UNCLEAR_WORD[self._speller.language], time, time)] * missing

    def _speech_in(self, frames: range) -> int:
        return int(guards.speech_frames(self._sound.part(frames)).sum())
