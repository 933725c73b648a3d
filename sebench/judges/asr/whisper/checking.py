"""Set an expected token against what the recogniser would write in its place.

Punctuation, case, digits for number words and the choice among homophones are not speech, so they neither count against
a token nor cost a pass.
"""

from typing import NamedTuple

import numpy as np

from sebench.dsp.dtw import Indices
from sebench.judges.asr.whisper.features import Floats
from sebench.judges.asr.whisper.network import Decoder, shared_length
from sebench.judges.asr.whisper.spelling import Draft, Speller

MARGIN = 2.0  # in logits: the expected token is accepted if no other sound is likelier by more
SUBSTITUTE_MARGIN = 4.0  # when the likelier sound is another word in its place, not a sign that it was left out
WORDS_AHEAD = 4  # in tokens
PUNCTUATION_LEAD = 5.0  # further below a comma than this, the ranking of words means little
CANDIDATES = 12
CANDIDATE_RANGE = 12.0
WEIGHED_AFTER_EDIT = 4  # tokens; the words after an edit fit only the text that was said


class Check(NamedTuple):
    lag: float  # how far the expected sound is behind the likeliest one
    fit: float  # its log-probability, given that a word comes next
    tokens: int  # of the draft, which this settles
    margin: float  # the lag that may be forgiven
    word: int | None  # the likeliest token but for punctuation, where a word is expected and that is not it

    @property
    def is_left_out(self) -> bool:
        """The likelier sound comes later in the draft, or is the end of text."""
        return self.lag > 0 and self.margin == MARGIN


def check(logits: Floats, draft: Draft, index: int, speller: Speller) -> Check:
    """`index` may lie just past the draft, where the end of text is expected."""
    end = speller.end
    expected = draft.tokens[index] if index < len(draft.tokens) else end
    top = float(logits.max())
    near = np.flatnonzero(logits > top - CANDIDATE_RANGE)
    chances = np.exp(logits[near] - top)
    ranked = _likeliest(chances)
    is_punctuation = expected != end and not draft.sounds[index]
    in_digits = expected == end or is_punctuation or draft.sounds[index].isdigit()
    best, settled, best_word = float(logits[expected]), 1, top - PUNCTUATION_LEAD
    agreeing = neutral = 0.0
    margin = MARGIN
    for token, chance in zip(near[ranked].tolist(), chances[ranked].tolist(), strict=True):
        sound, logit = speller.sound(token), float(logits[token])
        count = draft.same_sound(index, sound) if sound else 0
        if token == expected or count or (is_punctuation and (not sound or token == end)):
            agreeing += chance
            if logit > best:
                best, settled = logit, 1 if is_punctuation else max(count, 1)
        elif sound and (in_digits or not sound.isdigit()):
            if logit > best_word:
                ahead = any(draft.same_sound(index + skip, sound) for skip in range(1, WORDS_AHEAD + 1))
                best_word, margin = logit, MARGIN if ahead or token == end or is_punctuation else SUBSTITUTE_MARGIN
        else:
            neutral += chance
    fit = max(np.log(agreeing) if agreeing else -np.inf, best - top) - np.log(max(chances.sum() - neutral, 1e-3))
    word = next(filter(speller.sound, near[ranked].tolist()), expected)
    is_own = is_punctuation or word == expected
    return Check(max(best_word - best, 0.0), min(float(fit), 0.0), settled, margin, None if is_own else word)


def _likeliest(chances: Floats) -> Indices:
    """In order. An unsure row has thousands of chances, too many to sort."""
    cut = max(len(chances) - CANDIDATES, 0)
    best = np.flatnonzero(chances >= np.partition(chances, cut)[cut])
    return best[np.argsort(-chances[best], kind="stable")][:CANDIDATES]


def own_fit(logits: Floats) -> float:
    """The log-probability of the likeliest token."""
    top = logits.max()
    return -float(np.log(np.exp(logits[logits > top - CANDIDATE_RANGE] - top).sum()))


def edit_odds(transcript: Decoder, speller: Speller, expected: Draft, rival: Draft, start: int) -> float | None:
    """The log of how much likelier `expected` is than `rival`, both read from token `start` with no bias.

    None if the window ends before the two part.
    """
    fork = shared_length(expected.tokens, rival.tokens)
    tail = shared_length(expected.tokens[fork:][::-1], rival.tokens[fork:][::-1])
    reach = start + transcript.likely_tokens
    if not start <= fork < reach or expected.tokens == rival.tokens:
        return None
    totals = []
    for draft in (rival, expected):
        stop = min(len(draft.tokens) - max(tail - WEIGHED_AFTER_EDIT, 0), reach)
        if draft is expected:  # the reading will most likely need the rest of this pass
            transcript.run(draft.tokens[start:reach])
        rows = transcript.logits(draft.tokens[start:stop], fork - start)
        index, total = fork, 0.0
        while index <= stop:
            found = check(rows[index - fork], draft, index, speller)
            index, total = index + found.tokens, total + found.fit
        totals.append(total)
    return totals[1] - totals[0]
