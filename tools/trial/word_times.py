"""Word times for a corpus that has none, from sebench's own recogniser. Its measurement store keeps them."""

from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from functools import partial

from sebench import audio
from sebench.options import Options
from sebench.questions.speech import Transcribe
from sebench.run.answers import Answers, JudgeContext
from sebench.store.measurements import MeasurementStore


def with_word_times(rows):
    if all("word_times" in row for row in rows):
        return rows
    answers = Answers(Options(), MeasurementStore())
    with ThreadPoolExecutor(answers.jobs) as pool:
        return list(pool.map(partial(_timed, answers), rows))


def _timed(answers, row):
    """A word that the recogniser reads otherwise, or does not time, gets None, so no cut is made beside it."""
    if "word_times" in row:
        return row
    clip = audio.decode(row["path"])
    heard = JudgeContext(answers, lambda _: clip).ask(Transcribe(clip.id, row["language"], row["transcript"])).words
    spellings = [[_letters(word) for word in words] for words in (row["words"], [word.text for word in heard])]
    times = [None] * len(row["words"])
    for ours, theirs, size in SequenceMatcher(None, *spellings, autojunk=False).get_matching_blocks():
        for index, word in enumerate(heard[theirs : theirs + size], ours):
            times[index] = None if word.start is None else [word.start, word.end]
    return row | {"word_times": times}


def _letters(word):
    return "".join(filter(str.isalnum, word.lower()))
