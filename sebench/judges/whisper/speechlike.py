"""Tell speech from a laugh, a cough, music or noise, which Whisper also writes down as words.

Asked for English, Whisper would caption such a sound ("[laughs]") if it were allowed to. The likelier that is, the more
words it must hear before the sound counts as speech.
"""

from sebench.judges.whisper.spelling import Speller
from sebench.judges.whisper.transcript import Transcript

UNLIKELY_CAPTION = 0.35
LIKELY_CAPTION = 0.5
LIKELY_NO_SPEECH = 0.5
# Whisper takes a second of Mandarin for "no speech", but it never captions it in Mandarin.
NO_MANDARIN_CAPTION = 0.05

CLEAR, PLAUSIBLE, DOUBTFUL = 2, 3, 5  # words; noise is often heard as "Thank you"


def words_needed(transcript: Transcript, speller: Speller) -> int | None:
    """None if no number of words would show that this is speech."""
    no_speech, chances = transcript.opening()
    caption = own = float(chances[speller.caption_openers].sum())
    if transcript.language != "en":
        _, chances = Transcript(transcript.network, transcript.memory, "en").opening()
        caption = float(chances[speller.caption_openers].sum())
    if caption < LIKELY_CAPTION and (caption + no_speech < 1 or own < NO_MANDARIN_CAPTION):
        return CLEAR if caption < UNLIKELY_CAPTION else PLAUSIBLE
    return DOUBTFUL if no_speech < LIKELY_NO_SPEECH else None
