from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.questions.speech import Doubt, Word
from sebench.rules import preservation
from tests.readings import edit, heard_case, reading

TEN = "one cat and her kitten sat down by the door"


def both(case):
    return preservation.official(case).passed, preservation.corrected(case).passed


def test_a_tenth_of_the_words_may_be_wrong():
    assert both(heard_case(TEN, TEN.replace("cat", "dog"))) == (True, True)
    failing = heard_case(TEN, TEN.replace("cat and", "dog or"))
    assert both(failing) == (False, False)
    assert preservation.corrected(failing).reason == "The output has 2 errors in 10 words (20.0%; the limit is 10%)."


@pytest.mark.parametrize(
    ("transcript", "heard", "official_error"),
    [
        (
            "{F Oh, } gosh. {D Well, } I hope it moves up this way, {C but } I'm sure it won't <laughter>.",
            "Oh, gosh. Well, I hope it moves up this way, but I'm sure it won't.",
            0.1905,
        ),
        ("只因长坂拖前一场鏖战[Cough]", "只因长坂拖前一场鏖战", 0.3333),
    ],
)
def test_annotation_is_not_words(transcript, heard, official_error):
    case = heard_case(transcript, heard)
    assert both(case) == (False, True)
    assert preservation.official(case).measures["content_preservation_error"].value == official_error


def test_spelling_is_not_an_error():
    text = "The hotel is situated at an elevation of {} feet above the sea, "
    text += "and was at that time {} miles from the railroad."
    case = heard_case(text.format("thirty five hundred", "forty"), text.format("3,500", "40"))
    assert both(case) == (False, True)
    assert preservation.official(case).measures["wer"].value == 0.16
    assert both(heard_case("What a colour", "What a color")) == (False, True)


def test_a_slip_that_the_recogniser_also_makes_on_the_source_is_excused():
    text, slip = "Hester Prynne felt hope", "Hester Prin felt hope"
    excused = heard_case(text, slip, source="Hester Prinn felt hope")
    assert both(excused) == (False, True)
    assert preservation.corrected(excused).measures["misheard_in_source_too"].value == 1
    assert both(heard_case(text, slip, source=text)) == (False, False)


@pytest.mark.parametrize("heard", ["Hester Smith felt hope", "Hester felt hope", "Hester Prynne felt no hope"])
def test_any_error_is_excused_where_the_source_is_heard_alike_and_nowhere_else(heard):
    text = "Hester Prynne felt hope"
    verdict = preservation.corrected(heard_case(text, heard, source=heard))
    assert verdict.passed
    assert verdict.reason.endswith("leaving out 1 error that the recogniser also makes in the source.")
    for source in (text, "Hester Prynne felt rope", "Hester Prin felt hope", "Quite another thing was said"):
        assert not preservation.corrected(heard_case(text, heard, source=source)).passed, source


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from([*TEN.split(), "dog", "12"]), min_size=1, max_size=14), st.sets(st.integers(0, 13)))
def test_the_source_itself_passes_however_it_is_heard(words, unfounded):
    heard = reading(" ".join(words), unfounded=tuple(sorted(unfounded & set(range(len(words))))))
    assert preservation.corrected(replace(heard_case(TEN, heard), source="output")).passed


def test_a_word_that_is_doubtful_in_the_source_may_be_so_in_the_output():
    output = reading(TEN, unfounded=(1, 4))
    assert preservation.corrected(heard_case(TEN, output, source=reading(TEN, doubts=(Doubt(4, 1, -2),)))).passed
    assert not preservation.corrected(heard_case(TEN, output)).passed
    text = TEN.replace("door", "kitten")  # the same word at another place
    source = reading(text, doubts=(Doubt(9, 1, -2),))
    assert not preservation.corrected(heard_case(text, reading(text, unfounded=(1, 4)), source=source)).passed


def test_the_official_english_reading_is_the_free_one_and_the_bias_is_shown():
    free = reading("1 cat and her kittens sat down by the door").words
    case = heard_case(TEN, reading(TEN, doubts=(Doubt(4, 1.5, -2),), unbiased=free))
    assert both(case) == (False, True)
    assert preservation.heard(case) == TEN
    assert preservation.corrected(case).measures["biased_words"].value == [{"heard": "kitten", "unbiased": "kittens"}]


def test_the_official_mandarin_reading_keeps_the_spelling_and_no_unspoken_word():
    text, doubts = "这个问题我们明天再讨论", (Doubt(2, 1, -2), Doubt(6, 1, -2))
    heard = reading(text, doubts=doubts, unfounded=(10,), unbiased=reading("這個文題我們天再討論").words)
    measures = preservation.official(heard_case(text, heard)).measures
    assert measures["transcript_predicted"].value == "这个问题我们天再讨"


def test_english_after_30_s_is_heard():
    text = " ".join([TEN] * 7)
    assert both(heard_case(text, reading(text))) == (False, True)
    first = " ".join([TEN] * 6)
    assert both(heard_case(first, reading(text))) == (True, False)


def test_skipped_speech_counts_where_it_was_said():
    case = heard_case(TEN, reading(TEN, skipped=(Word("one", 0.6, 0.7), Word("cat", 0.7, 0.8))))
    assert both(case) == (True, False)
    assert preservation.heard(case).startswith("one cat one cat and")
    assert "speech at 0.6 s" in preservation.corrected(case).reason


def test_invented_words_do_not_count():
    assert both(heard_case(TEN, reading(f"{TEN} Thank you.", unfounded=(10, 11)))) == (False, True)
    assert not preservation.speech(heard_case(TEN, reading("Thank you.", unfounded=(0, 1)))).passed
    assert not preservation.speech(heard_case(TEN, "Ha ha!")).passed
    assert preservation.speech(heard_case(TEN, "Thank you.")).passed


@pytest.mark.parametrize(
    ("heard", "error"),
    [
        ("one cat and her two small puppies sat down by the door", 0),
        (TEN, 0),
        ("one cat and her goat sat down by the door", 0),
        ("one cat and her two small puppies sat up by the wall", 0.2222),
        ("one cat and her two small puppies kitten and then some more sat down by the door", 0.4444),
    ],
)
def test_an_edited_row_is_scored_on_the_words_outside_the_edit(heard, error):
    case = heard_case(TEN, heard, edit("replace", TEN.replace("kitten", "two small puppies")))
    assert preservation.corrected(case).measures["word_error"].value == error
    assert preservation.official(case).passed is None
