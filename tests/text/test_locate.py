from sebench.questions.speech import Reading, Word
from sebench.text.locate import occurrences
from tests.readings import reading


def test_every_occurrence_is_found_on_word_boundaries():
    text = "Europe, the European Europe."
    assert occurrences("europe", text, reading(text), "en") == [(0, 0.5), (1.5, 2)]
    assert occurrences("Asia", text, reading(text), "en") == occurrences("", text, reading(text), "en") == []


def test_a_word_is_found_however_the_recogniser_spells_it():
    text = "and citadelled and forty five races"
    heard = reading("and cited eld and 45 races")
    assert occurrences("citadelled", text, heard, "en") == [(0.5, 1.5)]
    assert occurrences("forty five", text, heard, "en") == [(2, 2.5)]


def test_a_word_that_is_not_said_has_no_span():
    assert occurrences("proud", "his proud sovereignty", reading("his sovereignty"), "en") == [None]
    assert occurrences("proud", "his proud sovereignty", Reading("", ()), "en") == [None]
    assert occurrences("好", "好", Reading("好", (Word("好", None, None),)), "zh") == [None]


def test_a_mandarin_homophone_is_another_word_in_the_transcript_but_not_in_the_reading():
    assert occurrences("金融", "今容遭遇金融变化", reading("今容遭遇今容變化"), "zh") == [(2, 3)]
