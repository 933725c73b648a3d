import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.questions.speech import Doubt
from sebench.rules import content, preservation, verdicts
from tests.readings import edit, heard_case, reading

COLD = "A cold lucid indifference reigned in his soul."
APATHY = edit("replace", "A cold lucid apathy reigned in his soul.", "indifference", "apathy")
SOULS = "Ten thousand souls won for God in a single month!"
NOT_SINGLE = edit("delete", "Ten thousand souls won for God in a month!", "single")


def both(*arguments, **options):
    case = heard_case(*arguments, **options)
    return tuple(rule(case, case.sample.content).passed for rule in (content.official, content.corrected))


def joints(*arguments):
    case = heard_case(*arguments)
    return verdicts.official(case).joint.passed, verdicts.corrected(case).joint.passed


def test_a_content_edit_must_keep_its_other_words():
    assert joints(SOULS, "", NOT_SINGLE) == (True, False)
    assert joints(SOULS, "The bell rang and the master went out.", NOT_SINGLE) == (True, False)
    assert joints(COLD, "apathy", APATHY) == (True, False)
    assert joints(COLD, APATHY["transcript_target"], APATHY) == (True, True)


def test_a_compositional_row_that_edits_content_must_keep_its_other_words():
    faster = {"type": "prosody", "prosody_type": "speed", "direction": "faster"}
    case = heard_case(SOULS, "", NOT_SINGLE, faster)
    assert content.official(case, case.sample.content).passed
    assert preservation.official(case).passed is None
    assert verdicts.corrected(case).joint.passed is False


@pytest.mark.parametrize(
    ("original", "anchor"),
    [
        ("the old man told me", edit("delete", "the man told me", "old")),
        ("she was happy then", edit("replace", "she was unhappy then", "happy", "unhappy")),
        ("a very old and very tall man", edit("delete", "a very old and tall man", "very")),
    ],
)
def test_a_right_edit_passes_whatever_other_words_hold(original, anchor):
    assert both(original, anchor["transcript_target"], anchor) == (False, True)


def test_part_of_a_word_is_not_the_word():
    assert both("the dog", "the catalogue", edit("replace", "the cat", "dog", "cat")) == (True, False)


def test_an_insertion_must_be_in_its_place():
    red = edit("insert", "a red car stopped", new="red", after="a")
    assert both("a car stopped", "a car stopped red", red) == (True, False)
    twice = edit("insert", "red lights and one red car", new="red", after="one")
    assert both("red lights and one car", "red lights and one red car", twice) == (False, True)


def test_the_target_transcript_decides_the_place():
    target = "He is called, as you know, the widely revered apostle of the Indies."
    anchor = edit("insert", target, new="widely revered", after="apostle")
    case = heard_case(target.replace("widely revered ", ""), target, anchor)
    official = content.official(case, case.sample.content)
    assert (official.passed, official.measures["exact_match"].value) == (False, True)
    assert content.corrected(case, case.sample.content).passed


def test_case_is_not_speech():
    anchor = edit("insert", "我们负责IT部门的同学", new="部门", after="IT")
    assert both("我们负责IT的同学", "我们负责it部门的同学", anchor) == (False, True)


@pytest.mark.parametrize(
    ("anchor", "heard", "code"),
    [
        (APATHY, "apathy", "replace_target_present_original_absent"),
        (APATHY, "apathy indifference", "replace_target_present=True;original_absent=False"),
        (edit("replace", "x", "cold"), "x", "replace_missing_edit_target"),
        (edit("insert", "x"), "x", "insert_missing_edit_target"),
        (edit("insert", "x", new="red"), "a red", "insert_target_present"),
        (edit("insert", "x", new="red"), "a", "insert_target_absent"),
        (edit("insert", "x", new="red", after="a"), "a red", "insert_target_present_after_anchor"),
        (edit("insert", "x", new="red", after="a"), "red", "insert_target_present=True;after_before_target=False"),
        (edit("delete", "x"), "x", "delete_missing_edit_original"),
        (edit("delete", "x", "cold"), "scolded", "delete_original_present"),
        (edit("delete", "x", "cold"), "x", "delete_original_absent"),
    ],
)
def test_the_official_reasons(anchor, heard, code):
    case = heard_case(COLD, heard, anchor)
    assert content.official(case, case.sample.content).measures["edit_success_reason"].value == code


@pytest.mark.parametrize(
    ("original", "anchor", "heard", "passed"),
    [
        (COLD, APATHY, COLD, False),
        (COLD, APATHY, "A cold lucid anger reigned in his soul.", False),
        (COLD, APATHY, "A cold lucid indifference apathy reigned in his soul.", False),
        (COLD, APATHY, "A cold lucid apathy rained in his soul.", True),
        (SOULS, NOT_SINGLE, "10,000 souls won for God in the month!", True),
        (SOULS, NOT_SINGLE, "Ten thousand souls won for God in a simple month!", False),
        (SOULS, NOT_SINGLE, "Ten thousand souls won for God", False),
        ("I do not know", edit("replace", "I don't know", "do not", "don't"), "I do not know", False),
        ("well um yes", edit("delete", "well yes", "um"), "well um yes", False),
        ("我想买房", edit("replace", "我想卖房", "买", "卖"), "我想買房", False),
    ],
)
def test_the_site_must_say_the_target_and_nothing_else(original, anchor, heard, passed):
    assert both(original, heard, anchor)[1] is passed


def test_a_wrong_word_is_named():
    case = heard_case(COLD, COLD.replace("indifference", "anger"), APATHY)
    reason = content.corrected(case, case.sample.content).reason
    assert reason == 'At the edit site the output says "anger", not "apathy".'


@pytest.mark.parametrize(
    ("original", "anchor", "heard", "name", "reason"),
    [
        (COLD, APATHY, COLD, "edit_site_errors", "The edit site is no nearer the target than the original text."),
        (COLD, APATHY, "A cold lucid reigned in his soul.", "edit_site_errors", 'the output lacks "apathy".'),
        (SOULS, NOT_SINGLE, SOULS.replace("single", "long"), "edit_site_errors", '"long", which should not be there.'),
        ("I do not know", edit("replace", "I don't know"), "I do not know", "words_nearer_target", "original text."),
    ],
)
def test_a_failure_names_its_measure(original, anchor, heard, name, reason):
    case = heard_case(original, heard, anchor)
    verdict = content.corrected(case, case.sample.content)
    assert [key for key, measure in verdict.measures.items() if measure.missed_bound is not None] == [name]
    assert verdict.reason.endswith(reason)


@pytest.mark.parametrize(
    ("original", "target", "heard"),
    [
        (
            "they have finished the work",
            "they have successfully finished the work",
            "they successfully finished the work",
        ),
        ("they have never finished the work", "they have finished the work", "they finished the work"),
    ],
)
def test_a_word_lost_beside_the_edit_is_an_error_of_preservation(original, target, heard):
    case = heard_case(original, heard, edit("replace", target))
    assert content.corrected(case, case.sample.content).passed
    assert preservation.corrected(case).measures["word_error"].value == 0.2


@pytest.mark.parametrize(
    ("odds", "doubt", "failed"),
    [
        (12, Doubt(3, 0.5, -2), []),
        (3, Doubt(3, 0, -0.6), ["edit_odds"]),
        (3, Doubt(1, 0, -0.6), []),  # the doubt is elsewhere
        (12, Doubt(3, 3.5, -3.6), ["edit_site_bias"]),
    ],
)
def test_a_word_that_may_be_a_guess_needs_wider_odds(odds, doubt, failed):
    heard = reading(APATHY["transcript_target"], edit_odds=odds, doubts=(doubt,))
    case = heard_case(COLD, heard, APATHY)
    verdict = content.corrected(case, case.sample.content)
    assert [key for key, measure in verdict.measures.items() if measure.missed_bound is not None] == failed
    assert verdict.passed is not bool(failed)


@pytest.mark.parametrize(
    ("witness", "odds", "passed"), [("whisper-base", 20, True), ("whisper-base", 4, False), ("", 20, False)]
)
def test_a_slip_at_the_site_is_overruled_by_a_recogniser_that_is_sure_of_it(witness, odds, passed):
    heard = reading("让我们掌管有水线工厂", edit_odds=odds, edit_heard_by=witness)
    assert both("让我们掌管汽车工厂", heard, edit("replace", "让我们掌管流水线工厂"))[1] is passed


def test_an_edit_that_cannot_be_heard_passes_and_is_marked():
    case = heard_case("他来了", "他来了", edit("replace", "她来了", "他", "她"))
    verdict = content.corrected(case, case.sample.content)
    assert verdict.passed
    assert verdict.measures["sounds_the_same"].value is True


@pytest.mark.parametrize(
    ("odds", "before", "passed"), [(20, None, True), (-1, None, False), (4, 3, False), (4, -9, True)]
)
def test_narrow_odds_must_beat_those_of_the_unedited_source(odds, before, passed):
    text = APATHY["transcript_target"]
    source = None if before is None else reading(text, edit_odds=before)
    assert both(COLD, reading(text, edit_odds=odds), APATHY, source=source)[1] is passed


words = st.lists(st.sampled_from(["the", "old", "told", "man", "cat", "forty", "12"]), max_size=4)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(words, words, words, words)
def test_the_target_passes_and_the_original_fails_with_the_other_words_kept(head, old, new, tail):
    original, target = (" ".join(["so", *head, *middle, *tail]) for middle in (old, new))
    for heard in (target, original):
        case = heard_case(original, heard, edit("replace", target))
        assert content.corrected(case, case.sample.content).passed is (heard == target)
        assert preservation.corrected(case).measures["word_error"].value == 0
