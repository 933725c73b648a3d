import math

import pytest
from msgspec import structs

from sebench.benchmarks.edits import ASPECTS
from sebench.errors import SebenchError
from sebench.questions.question import Measure
from sebench.report.samples.search import find_samples, shortfall, spread
from tools.fixtures.made_up_runs import made_up_run

RUN = made_up_run(size=600, missing=0.05)


def found(**filters):
    return [sample for sample, _ in find_samples(RUN, **filters)]


def test_the_default_is_every_failure_under_the_rules_asked_for():
    assert found() == [sample for sample in RUN.samples if sample.precise is False]
    assert found(rules="official") == [sample for sample in RUN.samples if sample.official.joint is False]


def test_filters_combine():
    own = [s for s in RUN.samples if s.task in ("style_editing", "content_editing") and s.language == "zh"]
    expected = [s for s in own if s.status == "missing" or (s.target and not s.preservation)]
    assert found(task="style,content", lang="ZH", causes=["words", "missing"]) == expected != []
    assert found(causes="differ") == [sample for sample in RUN.samples if sample.joint != sample.official.joint]


@pytest.mark.parametrize("text", ["speaker_zh_00025", "SPEAKER_ZH_00025", "speaker/speaker_zh_00025", "ker_zh_00025"])
def test_an_id_is_found_whole_or_in_part(text):
    assert [sample.sample_id for sample in found(sample_id=text)] == ["speaker_zh_00025"]


def test_a_prefix_is_enough_unless_several_have_it():
    assert len(find_samples(made_up_run(size=20), sample_id="speaker_z")) == 1
    with pytest.raises(SebenchError, match=r"13 samples match 'speaker_z'.*\n  speaker/speaker_zh_00001"):
        found(sample_id="speaker_z")
    with pytest.raises(SebenchError, match="Did you mean speaker_zh_00025"):
        found(sample_id="speakr_zh_00025")


def test_a_bad_filter_says_what_there_is():
    with pytest.raises(SebenchError, match="Choose from edit, words"):
        found(causes="luck")
    with pytest.raises(SebenchError, match=r"It holds style \(en\)"):
        find_samples(made_up_run(tasks=["style_editing"], languages=["en"]), lang="zh")


@pytest.mark.parametrize(
    ("target", "kept", "measures", "expected"),
    [
        (False, True, {"speaker_similarity": Measure(0.45, low=0.5)}, 0.1),
        (False, True, {"shift": Measure(-0.24, high=-0.3)}, 0.2),
        (False, True, {"speech_duration_ratio": Measure(1.0, high=0.95)}, 1),  # an untouched copy is not near
        (False, True, {"file_prominence_gain": Measure(-0.01, low=0), "rpg": Measure(0.0, low=1)}, 0.1),
        (False, True, {"rt60": Measure(0.6, 0.16, 0.48)}, 0.25),
        (False, True, {"target_style_score": Measure(2, low=3)}, 0.25),
        (False, False, {"gain": Measure(0.09, low=0.1), "word_error": Measure(0.3, high=0.1)}, 2),
        (False, False, {"word_error": Measure(0.11, high=0.1)}, math.inf),  # the edit failed too, by no figure
        (True, False, {"word_error": Measure(0.11, high=0.1), "x": Measure(0.0, low=1, rules="official")}, 0.1),
    ],
)
def test_the_shortfall_is_the_worst_miss_as_a_share_of_its_threshold(target, kept, measures, expected):
    sample = structs.replace(RUN.samples[0], target=target, preservation=kept, joint=False, measures=measures, kept={})
    assert shortfall(sample, "corrected") == pytest.approx(expected)


def test_near_misses_come_nearest_first():
    distances = [shortfall(sample, "corrected") for sample in found(near=True)]
    assert 5 < len(distances) < len(found())
    assert distances == sorted(distances) and distances[-1] <= 0.25


def test_a_short_list_draws_on_every_task():
    assert {sample.task for sample, _ in spread(find_samples(RUN), 8)} == set(RUN.summary.tasks)


def test_each_aspect_is_a_cause_and_a_missing_output_has_none():
    for aspect in ASPECTS:
        changed = [s for s in RUN.samples if s.kept.get(aspect) is False and s.status != "missing"]
        assert found(causes=aspect) == changed != []
    assert found(causes="imprecise") == [s for s in RUN.samples if s.joint and not s.precise] != []
    assert found(causes="passed") == [s for s in RUN.samples if s.precise]
    with pytest.raises(SebenchError, match="official rules do not check"):
        found(causes="voice", rules="official")


def test_a_side_effects_near_miss_does_not_stand_in_for_the_edits():
    measures = {"voice_similarity": Measure(0.45, low=0.5, check="voice")}
    own = {"preservation": True, "measures": measures, "kept": {"voice": False}, "kept_reasons": {"voice": "Other."}}
    assert shortfall(structs.replace(RUN.samples[0], target=True, joint=True, **own), "corrected") == pytest.approx(0.1)
    assert shortfall(structs.replace(RUN.samples[0], target=False, joint=False, **own), "corrected") == math.inf
