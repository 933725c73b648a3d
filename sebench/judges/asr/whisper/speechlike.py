"""Tell speech from a laugh, a cough, music or noise, which Whisper also writes down as words.

Asked for English, Whisper would caption such a sound ("[laughs]") if it were allowed to. The likelier that is, the more
words it must hear before the sound counts as speech.
"""

from sebench.judges.asr.whisper.guards import Stretch
from sebench.judges.asr.whisper.network import Decoder
from sebench.judges.asr.whisper.spelling import Speller
from sebench.questions.speech import Word
from sebench.text.tokens import is_vocal_sound

NO_CAPTION = 0.15  # half a second of speech stays under this; a laugh, cough, breath or sigh is over 0.5
UNLIKELY_CAPTION = 0.35
LIKELY_CAPTION = 0.5
LIKELY_NO_SPEECH = 0.5
# Whisper takes a second of Mandarin for "no speech", but it never captions it in Mandarin.
NO_MANDARIN_CAPTION = 0.05

CERTAIN, CLEAR, PLAUSIBLE, DOUBTFUL = 1, 2, 3, 5  # words

# What Whisper learnt from the ends of videos to say to noise.
_STOCK_PHRASES = (
    "Thank you very much",
    "Thank you for watching",
    "Thanks for watching",
    "谢谢观看",
    "谢谢收看",
    "谢谢大家",
)


def words_needed(transcript: Decoder, speller: Speller) -> int | None:
    """None if no number of words would show that this is speech."""
    no_speech, chances = transcript.opening()
    caption = own = float(chances[speller.caption_openers].sum())
    if transcript.language != "en":
        _, chances = Decoder(transcript.network, transcript.memory, "en").opening()
        caption = float(chances[speller.caption_openers].sum())
    if caption < LIKELY_CAPTION and (caption + no_speech < 1 or own < NO_MANDARIN_CAPTION):
        return CERTAIN if caption < NO_CAPTION else CLEAR if caption < UNLIKELY_CAPTION else PLAUSIBLE
    return DOUBTFUL if no_speech < LIKELY_NO_SPEECH else None


def count(words: list[Word], needed: int, speller: Speller) -> int:
    """Where the sound is probably no speech, one word written many times is more likely a cough than a stutter."""
    sounds = [speller.sound_of(word.text) for word in words]
    return len(set(sounds) if needed == DOUBTFUL else sounds)


def is_laughter(words: list[Word]) -> bool:
    return 2 * len(_spoken(words)) < len(words)


def new_words(words: list[Word], stretch: Stretch, speller: Speller) -> list[Word]:
    """Those heard in a stretch, less hesitations, stock phrases and the edges of the words on either side."""
    words, sound_of = _spoken(words), speller.sound_of
    whole = sound_of("".join(word.text for word in words))
    if len(words) > 1 and any(sound_of(phrase).startswith(whole) for phrase in _STOCK_PHRASES):
        return []
    before, after = sound_of(stretch.before), sound_of(stretch.after)
    while words and (edge := sound_of(words[0].text)) in before:
        words, before = words[1:], before.partition(edge)[2]
    tails = ("".join(sound_of(word.text) for word in words[start:]) for start in range(len(words)))
    return words[: next((start for start, tail in enumerate(tails) if after.startswith(tail)), None)]


def _spoken(words: list[Word]) -> list[Word]:
    return [word for word in words if not is_vocal_sound("".join(filter(str.isalnum, word.text)))]
