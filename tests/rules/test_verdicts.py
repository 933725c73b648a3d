from hypothesis import given, settings
from hypothesis import strategies as st

from sebench.questions.question import Measure
from sebench.rules.case import Verdict
from sebench.rules.verdicts import all_of, merge_measures

PASSED, FAILED = Verdict(True, "It passed."), Verdict(False, "It failed.")
UNSCORED, DROPPED = Verdict(None, "No judge.", unscored=True), Verdict(None, "An error.")


@settings(derandomize=True)
@given(st.lists(st.sampled_from([PASSED, FAILED, UNSCORED]), min_size=1, max_size=4))
def test_a_joint_is_decided_exactly_when_no_judge_could_change_it(parts):
    outcomes = {all(part.passed or (part.unscored and answer) for part in parts) for answer in (True, False)}
    joint = all_of(parts)
    assert joint.passed == (outcomes.pop() if len(outcomes) == 1 else None)
    assert joint.unscored == (joint.passed is None)


def test_the_official_code_drops_a_sample_with_an_error_even_beside_a_failure():
    assert all_of([FAILED, DROPPED]).dropped


def test_the_reason_is_one_sentence_on_what_failed():
    parts = [PASSED, FAILED, Verdict(False, "RT60 is 2 s."), Verdict(False, "The voice differs.")]
    assert all_of(parts).reason == "It failed; RT60 is 2 s; the voice differs."


def test_measures_are_tagged_with_the_rules_that_use_them():
    ours = Verdict(True, "It passed.", measures={"shared": Measure(1), "gain": Measure(2, low=1)})
    theirs = Verdict(True, "It passed.", measures={"shared": Measure(1), "gain": Measure(2, low=0)})
    assert {name: (one.rules, one.low) for name, one in merge_measures(ours, theirs).items()} == {
        "shared": ("both", None),
        "corrected_gain": ("corrected", 1),
        "gain": ("official", 0),
    }
