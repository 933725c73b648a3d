"""Greedy decoding that runs a draft of the text through the decoder, many tokens to a pass.

A free reading keeps a drafted token only if it is the likeliest, so it is plain greedy decoding in fewer passes. A checked
reading also keeps one that `checking` accepts, though never in place of the end of text.
"""

from dataclasses import dataclass, field

from sebench.judges.whisper.checking import MARGIN, check, own_fit
from sebench.judges.whisper.spelling import Draft, Speller
from sebench.judges.whisper.transcript import Transcript

MAX_TOKENS_PER_SECOND = 25  # twice the fastest speech; it ends a checked reading that loops
RETRY_TOKENS = 16  # drafted after a disagreement, once the place is found again
GUESS_TOKENS = 4  # drafted while the place is lost; a pass over so few costs little more than over one
MAX_GUESSES = 3
NEARBY_TOKENS = 8
MAX_LOOP_TOKENS = 8


@dataclass
class Decoded:
    cursor: int  # the first token of the draft that is still to come
    tokens: list[int] = field(default_factory=list)
    lags: list[float] = field(default_factory=list)  # for each token, how much bias it needed
    fits: list[float] = field(default_factory=list)  # for each token, its log-probability


def decode(transcript: Transcript, speller: Speller, draft: Draft, cursor: int, checked: bool) -> Decoded:
    end, seconds = transcript.network.vocabulary.end, transcript.memory.seconds
    limit = transcript.max_tokens
    if checked:
        limit = min(limit, RETRY_TOKENS + int(MAX_TOKENS_PER_SECOND * seconds))
    done, place, size, misses = Decoded(cursor), cursor, transcript.likely_tokens, 0
    while (room := limit - len(done.tokens) - 1) >= 0:
        loop = _loop(done.tokens) if misses else []
        offered = (loop or draft.tokens[place : place + size])[:room]
        rows = transcript.logits(done.tokens + offered, len(done.tokens))
        kept = 0
        while kept < len(offered):
            top = int(rows[kept].argmax())
            count, lag, fit = int(top == offered[kept]), 0.0, 0.0
            if checked and not loop:
                lag, fit, settled = check(rows[kept], draft, place + kept, speller, end)
                # A guess at the place earns no bias, and punctuation is all that may come before the end of text.
                allowed = MARGIN if kept or not misses else 0.0
                count = settled if count or (lag <= allowed and (top != end or not draft.sounds[place + kept])) else 0
            if not count or kept + count > len(offered):
                break
            done.lags += [lag] + [0.0] * (count - 1)
            done.fits += [fit] + [0.0] * (count - 1)
            kept += count
        done.tokens += offered[:kept]
        if kept and not loop:
            done.cursor, misses = place + kept, 0
        token = int(rows[kept].argmax())
        if kept == len(offered) > 0 and not loop and done.cursor < len(draft.tokens):
            place, size = done.cursor, 4 * size
            continue
        if token == end:
            break
        if checked and not misses and done.cursor == len(draft.tokens) and not speller.sound(token):
            if not check(rows[kept], draft, done.cursor, speller, end).lag:
                break  # only a full stop is left to write
        done.tokens.append(token)
        done.lags.append(0.0)
        done.fits.append(own_fit(rows[kept]) if checked and speller.sound(token) else 0.0)
        if (found := _find_place(done, draft, speller)) is not None and not loop:
            done.cursor = place = found
            size, misses = RETRY_TOKENS, 0
        else:
            misses += 1
            place, size = _next_word(draft, done.cursor, speller), GUESS_TOKENS * (misses <= MAX_GUESSES)
    return done


def _find_place(done: Decoded, draft: Draft, speller: Speller) -> int | None:
    """Where the draft goes on after the last token: close by if that token matches, anywhere if the last two do."""
    sound, before = speller.sound(done.tokens[-1]), done.tokens[-2:-1]
    if not sound and done.tokens[-2:-1] == draft.tokens[done.cursor - 1 : done.cursor]:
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
