"""Stress: each word asked for must gain prominence, a weighted sum of its energy, pitch and length.

Official: the word's first occurrence in each file's recognised text is weighed against that whole file, and any gain
above zero passes.
Corrected: the word is found by its place in the transcript, followed into the output by alignment, and weighed against
the other speech, with its level read from the voice and not from what else sounds. Its gain must be one that a copy
does not reach, not far below that of any other word, and beyond what re-speaking did to the other words by chance. The
instruction names no occurrence, so a word that is said twice may be stressed at either place.
"""

import re
from math import exp, log
from typing import Literal

from sebench.benchmarks.edits import StressEdit
from sebench.questions.prosody import CompareStress, Emphasis, MeasureProminence, Span
from sebench.questions.question import Language, Measure
from sebench.questions.speech import Reading, Transcribe, Word
from sebench.rules.case import Case, Verdict
from sebench.rules.readings import transcribe_output, transcribe_source
from sebench.text.locate import occurrences

LEAST_GAIN = 0.07  # 1.2 dB louder, or 2.8 semitones higher, or 42% longer
SHARE_OF_RIVAL = 2 / 3  # re-spoken words all change a little, so the stressed one need not have changed the most
CHANCE_SPREADS = 2  # how far level, pitch or length must lie outside the other speech's changes to count as meant
LEAST_BEYOND_CHANCE = 0.04
OFFICIAL_LATEST_SECONDS = 100  # the official code reads any greater time as milliseconds, and any other as seconds


def corrected(case: Case, edit: StressEdit) -> Verdict:
    timed_in: Literal["source", "output"] = "source"
    places = _places(edit, case.sample.transcript, transcribe_source(case), case)
    if not all(places.values()):  # the recogniser's slip on the source is no fault of the system's
        timed_in, places = "output", _places(edit, case.sample.expected_text, transcribe_output(case), case)
    if lost := [word for word, spans in places.items() if not spans]:
        return _not_found(f'The word "{lost[0]}" was not heard.')
    spans = tuple(span for found in places.values() for span in found)
    changes = dict(zip(spans, case.ask(CompareStress(case.source, case.output, spans, timed_in)).words, strict=True))
    verdicts = [_judge_word(word, [changes[span] for span in found]) for word, found in places.items()]
    return next((verdict for verdict in verdicts if not verdict.passed), verdicts[0])


def _places(edit: StressEdit, transcript: str, listen: Transcribe, case: Case) -> dict[str, list[Span]]:
    reading = case.ask(listen)
    found = {word: occurrences(word, transcript, reading, listen.language) for word in edit.words}
    return {word: [span for span in spans if span] for word, spans in found.items()}


def _judge_word(word: str, changes: list[Emphasis | None]) -> Verdict:
    best = max(filter(None, changes), key=_margin, default=None)
    if best is None:
        return _not_found(f'The output holds too little of the source\'s speech to weigh "{word}".')
    gain, needed, meant = _gain(best), _needed(best), _beyond_chance(best)
    measures = {
        "prominence_gain": Measure(gain, low=needed),
        "prominence_gain_beyond_chance": Measure(meant, low=LEAST_BEYOND_CHANCE),
        "prominence_gain_elsewhere": Measure(best.rival_gain),
        "word_level_change": Measure(round(best.gain.energy * 20 / log(10), 2), unit="dB"),
        "word_pitch_change": Measure(round(best.gain.pitch * 12, 2), unit="st"),
        "word_length_ratio": Measure(round(exp(best.gain.length), 2)),
    }
    reason = f'The prominence of "{word}" changed by {gain:+.3f}'
    if gain >= needed and meant < LEAST_BEYOND_CHANCE:
        reason += f", but the other words changed too: {meant:.3f} of it is beyond chance"
        return Verdict(False, f"{reason}, and stress needs {LEAST_BEYOND_CHANCE:.3f}.", measures)
    reason += f", and stress needs {needed:+.3f} or more"
    if needed > LEAST_GAIN and gain < needed:
        reason += f", since the speech at {best.rival_at:.1f} s of the source gained {best.rival_gain:.3f}"
    return Verdict(gain >= needed, f"{reason}.", measures)


def _not_found(reason: str) -> Verdict:
    return Verdict(False, reason, {"stress_word_found": Measure(0, low=1)})


def _margin(change: Emphasis) -> float:
    return min(_gain(change) - _needed(change), _beyond_chance(change) - LEAST_BEYOND_CHANCE)


def _gain(change: Emphasis) -> float:
    """Vocoders lose level as they raise or draw out a word, so either counts in full unless that loss outweighs it."""
    total, (_, pitch, length) = change.gain.total, change.gain.terms
    return round(max(total, pitch, length) if total > 0 else total, 4)


def _beyond_chance(change: Emphasis) -> float:
    pairs = zip(change.gain.terms, change.chance.terms, strict=True)
    return round(sum(max(term - CHANCE_SPREADS * chance, 0.0) for term, chance in pairs), 4)


def _needed(change: Emphasis) -> float:
    return max(LEAST_GAIN, round(SHARE_OF_RIVAL * change.rival_gain, 4))


def official(case: Case, edit: StressEdit) -> Verdict:
    gains = [(word, _official_gain(case, word)) for word in edit.words]
    failed = [(word, gain) for word, gain in gains if gain is None or gain <= 0]
    measures = {
        "rpg": Measure(round(1 - len(failed) / len(gains), 4), low=1),
        "stress_words_total": Measure(len(gains)),
        "stress_words_passed": Measure(len(gains) - len(failed)),
        "target_found_all": Measure(all(gain is not None for _, gain in gains)),
    }
    word, gain = (failed or gains)[0]
    if gain is None:
        return Verdict(False, f'The recognised text of the source or the output lacks "{word}".', measures)
    reason = f'The prominence of "{word}" in its file changed by {gain:+.3f}, and any gain passes.'
    return Verdict(not failed, reason, measures | {"file_prominence_gain": Measure(round(gain, 4), low=0)})


def _official_gain(case: Case, word: str) -> float | None:
    before, after = (
        _first_match(word, case.ask(listen(case)), case.sample.language)
        for listen in (transcribe_source, transcribe_output)
    )
    if before is None or after is None:
        return None
    return (
        case.ask(MeasureProminence(case.output, after)).total - case.ask(MeasureProminence(case.source, before)).total
    )


def _first_match(word: str, reading: Reading, language: Language) -> Span | None:
    unwanted = re.compile(r"[^a-z0-9']" if language == "en" else r"[^\u4e00-\u9fff0-9A-Za-z]")
    if language == "en":
        wanted = unwanted.sub(" ", word.lower()).split()
        units = [(unwanted.sub("", token.text.lower()), token) for token in reading.words]
    else:
        wanted = list(unwanted.sub("", word))
        units = [(character, token) for token in reading.words for character in unwanted.sub("", token.text)]
    timed = [(text, span) for text, token in units if text and (span := _official_span(token, language))]
    for start in range(len(timed) if wanted else 0):
        run = timed[start : start + len(wanted)]
        if [text for text, _ in run] == wanted:
            return min(span[0] for _, span in run), max(span[1] for _, span in run)
    return None


def _official_span(token: Word, language: Language) -> Span | None:
    if token.start is None or token.end is None:
        return None
    unit = 1000 if language == "zh" else 1  # as the official recognisers give them
    given = round(token.start * unit, 4), round(token.end * unit, 4)
    start, end = (round(time / 1000 if time > OFFICIAL_LATEST_SECONDS else time, 4) for time in given)
    return (start, end) if start < end else None
