"""Greedy decoding that runs a draft of the text through the decoder, many tokens to a pass.

A free reading keeps a drafted token only if it is the likeliest, so it is plain greedy decoding in fewer passes.
A checked reading also keeps one that `checking` accepts, though never in place of the end of text.
An unbiased reading takes only the recogniser's own words, but lets the draft's punctuation and case stand.
"""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from sebench.judges.asr.whisper.checking import check, own_fit
from sebench.judges.asr.whisper.features import Floats
from sebench.judges.asr.whisper.network import Decoder, shared_length
from sebench.judges.asr.whisper.spelling import Draft, Speller

MAX_TOKENS_PER_SECOND = 20  # well over the fastest speech; it ends a checked reading that loops
RETRY_TOKENS = 16  # drafted after a disagreement, once the place is found again
GUESS_TOKENS = 4  # drafted while the place is lost; a pass over so few costs little more than over one
MAX_GUESSES = 3
NEARBY_TOKENS = 8
MAX_LOOP_TOKENS = 8
BRIEF_TOKENS = 12
SURE_FIT = -0.5
BACKED_TOKENS, BACKED_CLARITY = 3, -0.6


@dataclass
class Decoded:
    cursor: int  # the first token of the draft that is still to come
    followed: int = 0  # the most tokens of the draft that one pass was sure of
    tokens: list[int] = field(default_factory=list)
    lags: list[float] = field(default_factory=list)  # for each token, how much bias it needed
    fits: list[float] = field(default_factory=list)  # for each token, its log-probability
    fork: int | None = None  # the first token that is owed to the draft: its sound or, in English, its spelling
    instead: dict[int, int | None] = field(default_factory=dict)  # the likelier token at a biased one; None if left out

    @property
    def clarity(self) -> float:
        """The mean log-probability of the recogniser's own choices."""
        return (sum(self.fits) + sum(self.lags)) / max(len(self.tokens), 1)

    @property
    def is_backed(self) -> bool:
        """A reading that clearly follows the draft is not invented."""
        return self.followed >= BACKED_TOKENS and self.clarity > BACKED_CLARITY

    def doubt(self, tokens: range) -> tuple[float, float]:
        """The bias that a word needed, and its log-probability."""
        return max(self.lags[tokens.start : tokens.stop]), sum(self.fits[tokens.start : tokens.stop])

    def add(self, tokens: list[int], lag: float = 0.0, fit: float = 0.0) -> None:
        """Tokens that were settled together."""
        self.tokens += tokens
        self.lags += [lag] + [0.0] * (len(tokens) - 1)
        self.fits += [fit] + [0.0] * (len(tokens) - 1)


def decode(
    transcript: Decoder, speller: Speller, draft: Draft, cursor: int, checked: bool, briefly: bool = False
) -> Decoded:
    """`briefly` stops once it is plain what kind of sound this is, unless it follows the draft."""
    limit = _plausible_tokens(transcript) if checked else transcript.max_tokens
    return _go_on(Decoded(cursor), transcript, speller, draft, limit, "checked" if checked else "free", briefly)


def without_bias(transcript: Decoder, speller: Speller, done: Decoded) -> list[str] | None:
    """The unbiased reading, as the characters that each token completes. None if nothing is owed to the draft."""
    if (fork := done.fork) is None:
        return None
    if speller.language == "zh":
        return _own_characters(transcript, speller, done)
    start = Decoded(fork, 0, done.tokens[:fork], done.lags[:fork], done.fits[:fork])
    draft, limit = speller.draft_of(done.tokens), _plausible_tokens(transcript)
    return speller.pieces(_go_on(start, transcript, speller, draft, limit, "unbiased").tokens)


def _own_characters(transcript: Decoder, speller: Speller, done: Decoded) -> list[str]:
    """Each biased character gives way to the recogniser's own choice at that place.

    In Mandarin one syllable stands in for one, so there is no need to read on from there, as there is in English.
    """
    pieces = speller.pieces(done.tokens)
    ends = [index for index, piece in enumerate(pieces) if piece]
    for index, token in sorted(done.instead.items(), reverse=True):  # so that the decoder's cache serves each
        if (place := bisect_left(ends, index)) == len(ends):
            continue
        if token is None:
            pieces[ends[place]] = ""
            continue
        start, tokens = ends[place - 1] + 1 if place else 0, [*done.tokens[:index], token]
        while not (own := "".join(speller.pieces(tokens[start:]))) and len(tokens) < transcript.max_tokens:
            tokens.append(int(transcript.logits(tokens, len(tokens)).argmax()))
        biased = pieces[ends[place]]
        letters = "".join(takewhile(str.isalnum, own.lstrip()))[: len(biased)]
        pieces[ends[place]] = letters + biased[len(letters) :]
    return pieces


def _plausible_tokens(transcript: Decoder) -> int:
    return min(transcript.max_tokens, RETRY_TOKENS + int(MAX_TOKENS_PER_SECOND * transcript.memory.seconds))


def _go_on(
    done: Decoded,
    transcript: Decoder,
    speller: Speller,
    draft: Draft,
    limit: int,
    mode: Literal["free", "checked", "unbiased"],
    briefly: bool = False,
) -> Decoded:
    end, place, size, misses = speller.end, done.cursor, transcript.likely_tokens, 0
    if mode == "unbiased":
        size = 1  # it starts at a token that it will refuse
    checked = mode != "free"
    while (room := limit - len(done.tokens) - 1) >= 0:
        loop = _loop(done.tokens) if misses else []
        if briefly and len(done.tokens) >= BRIEF_TOKENS and not done.is_backed:
            break
        offered, before = (loop or draft.tokens[place : place + size])[:room], len(done.tokens)
        rows = transcript.logits(done.tokens + offered, before)
        if checked and not loop:
            _keep_checked(
                done, rows[: len(offered)], draft, place, speller, is_guess=misses > 0, biased=mode == "checked"
            )
        else:
            for token in offered[: shared_length(offered, rows.argmax(axis=1).tolist())]:
                done.add([token])
        if (kept := len(done.tokens) - before) and not loop:
            sure = sum(fit > SURE_FIT for fit in done.fits[before:])
            done.cursor, done.followed, misses = place + kept, max(done.followed, sure), 0
            if kept == len(offered) and done.cursor < len(draft.tokens):
                place, size = done.cursor, 4 * size
                continue
        token, is_finished = int(rows[kept].argmax()), done.cursor == len(draft.tokens) and not misses
        if token == end or (checked and is_finished and not check(rows[kept], draft, done.cursor, speller).lag):
            break  # a full stop is not worth a pass
        done.add([token], fit=own_fit(rows[kept]) if speller.sound(token) else 0.0)
        if not loop and (found := _find_place(done, draft, speller)) is not None:
            done.cursor, place, size, misses = found, found, RETRY_TOKENS, 0
        else:
            misses += 1
            place = _next_word(draft, done.cursor, speller)
            # One word in place of another is the usual miss, and the draft then goes on.
            size = RETRY_TOKENS if misses == 1 else GUESS_TOKENS * (misses <= MAX_GUESSES)
    return done


def _keep_checked(
    done: Decoded, rows: Floats, draft: Draft, place: int, speller: Speller, is_guess: bool, biased: bool
) -> None:
    """Take the draft's tokens from `place` on, one to a row, as far as they are accepted."""
    kept = 0
    while kept < len(rows):
        index, top = place + kept, int(rows[kept].argmax())
        found = check(rows[kept], draft, index, speller)
        tokens = draft.tokens[index : index + found.tokens]
        is_respelt = speller.language == "en" and found.word is not None and not speller.is_spelt(found.word, tokens)
        allowed = found.margin if biased and (kept or not is_guess) else 0.0
        refused = found.lag > allowed or (top == speller.end and draft.sounds[index]) or (is_respelt and not biased)
        if (refused and top != draft.tokens[index]) or kept + found.tokens > len(rows):
            return
        if done.fork is None and (found.lag or is_respelt):
            done.fork = len(done.tokens)
        if found.lag and found.word is not None:
            done.instead[len(done.tokens)] = None if found.is_left_out else found.word
        done.add(tokens, found.lag, found.fit)
        kept += found.tokens


def _find_place(done: Decoded, draft: Draft, speller: Speller) -> int | None:
    """Where the draft goes on after the last token: close by if that token matches, anywhere if the last two do."""
    sound, before = speller.sound(done.tokens[-1]), done.tokens[-2:-1]
    if not sound and before and before == draft.tokens[done.cursor - 1 : done.cursor]:
        return done.cursor + (draft.sounds[done.cursor : done.cursor + 1] == [""])
    places = [index for index, other in enumerate(draft.whole) if sound and other == sound]
    places = [
        index
        for index in places
        if 0 <= index - done.cursor < NEARBY_TOKENS or (before and draft.tokens[index - 1 : index] == before)
    ]
    return min(places, key=lambda index: abs(index - done.cursor)) + 1 if places else None


def _next_word(draft: Draft, cursor: int, speller: Speller) -> int:
    """Where the draft goes on if the word at the cursor was said as another."""
    ahead = speller.pieces(draft.tokens[cursor : cursor + NEARBY_TOKENS])
    for offset in range(1, len(ahead)):
        if ahead[offset].startswith(" ") if speller.language == "en" else ahead[offset - 1]:
            return cursor + offset
    return min(cursor + len(ahead), len(draft.tokens))


def _loop(tokens: list[int]) -> list[int]:
    """More of the same, if the reading has just said one thing three times."""
    for period in range(1, MAX_LOOP_TOKENS + 1):
        if tokens[-3 * period :] == tokens[-period:] * 3:
            return tokens[-period:] * (2 * RETRY_TOKENS // period)
    return []
