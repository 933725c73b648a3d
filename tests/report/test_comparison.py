import re
from dataclasses import replace

import pytest
from msgspec import structs

from sebench import compare
from sebench.errors import SebenchError
from sebench.report.comparison.differences import compare_runs
from sebench.report.comparison.tables import finding
from tools.fixtures.made_up_runs import BUILTIN, JUDGES, made_up_run


def by_task(comparison):
    return {contrast.task: contrast.differences for contrast in comparison.rows}


@pytest.mark.parametrize("rules", ["corrected", "official"])
def test_a_run_against_itself_has_no_difference_and_p_1(rules):
    run = made_up_run()
    comparison = compare_runs([run, run], rules=rules)
    found = [one for contrast in comparison.rows for one in contrast.differences.values()]
    assert len(found) >= 25
    assert {(one.difference, one.p, one.p_adjusted, one.gained, one.lost) for one in found} == {(0, 1, 1, 0, 0)}
    assert comparison.flips == []
    assert len(set(comparison.names)) == 2
    assert finding(comparison, comparison.names[1]).startswith("No difference")
    assert {(one.difference, one.p_adjusted) for one in comparison.means[comparison.names[1]].values()} == {(0, 1)}


def test_differences_agree_with_each_runs_summary_and_flips_with_its_samples():
    poor, good = made_up_run(size=900, name="poor", skill=0.4), made_up_run(size=900, name="good", seed=1, skill=0.9)
    comparison = compare_runs([poor, good])
    for task, rates in good.summary.tasks.items():
        expected = rates.joint.rate - poor.summary.tasks[task].joint.rate
        assert by_task(comparison)[task]["joint"].difference == pytest.approx(expected, abs=2e-6)
    flipped = {(a.key, b.joint) for a, b in zip(poor.samples, good.samples, strict=True) if a.joint != b.joint}
    assert {(flip.after.key, flip.gained) for flip in comparison.flips} == flipped
    assert "good is significantly better on content" in finding(comparison, "good")
    assert "poor is significantly worse on content" in finding(compare_runs([good, poor]), "poor")
    assert compare_runs([poor, good]).rows == comparison.rows


def test_rows_are_paired_by_id_and_not_by_position():
    run = made_up_run()
    backwards = replace(run, samples=run.samples[::-1], dataset=run.dataset[::-1])
    assert compare_runs([run, backwards]).flips == []


def test_more_runs_make_each_test_stricter():
    base, better = made_up_run(name="base", skill=0.5), made_up_run(name="better", seed=1, skill=0.7)
    alone = by_task(compare_runs([base, better]))[None]["joint"]
    crowd = compare_runs([base, better, made_up_run(name="other", seed=2, skill=0.5)])
    among = next(one for one in crowd.rows if (one.name, one.task) == ("better", None)).differences["joint"]
    assert alone.p == among.p < alone.p_adjusted < among.p_adjusted


def test_a_run_with_no_judgments_is_compared_on_what_it_has():
    comparison = compare_runs([made_up_run(missing=0.3), made_up_run(seed=1, missing=0.3, language_model=False)])
    found = by_task(comparison)
    assert set(found["emotion_editing"]) == {"preservation"}  # its missing outputs are not passed off as a joint rate
    assert set(found["prosody_editing"]) == {"target", "preservation", "joint", "precise"}
    judged = [
        entry.row for entry in comparison.runs[0].dataset if "emotion" not in entry.row.get("combo_type", "emotion")
    ]
    assert found["compositional_editing"]["joint"].pairs == len(judged)
    assert "emotion_editing" not in comparison.rows[-1].tasks
    assert any("left out of the joint" in note for note in comparison.notes)


def test_other_judges_or_rules_are_refused_by_name():
    run = made_up_run(name="a")
    other = made_up_run(name="b", judges=JUDGES | {"speaker": "wespeaker@00000000"})
    with pytest.raises(SebenchError, match="speaker judge is campplus@5e6f7a8b in a, but wespeaker@00000000 in b"):
        compare_runs([run, other], common=True)
    setup = structs.replace(run.summary.setup, rules_revision=2)
    with pytest.raises(SebenchError, match="rules' revision is 1 in a .* but 2 in a"):  # noqa: RUF043
        compare_runs([run, replace(run, summary=structs.replace(run.summary, setup=setup))])


def test_judges_are_checked_between_later_runs_too():
    base = made_up_run(name="a", language_model=False)
    with pytest.raises(SebenchError, match="llm judge"):
        compare_runs([base, made_up_run(name="b"), made_up_run(name="c", judges=JUDGES | {"llm": "other@1"})])


def test_other_rows_are_refused_unless_common():
    both, english = made_up_run(name="both"), made_up_run(name="english", languages=["en"])
    with pytest.raises(SebenchError, match=r"(?s)samples only in both \(content 13.*--common"):
        compare_runs([both, english])
    assert compare_runs([both, english], common=True).keys == [sample.key for sample in english.samples]
    with pytest.raises(SebenchError, match="They share none"):
        compare_runs([english, made_up_run(languages=["zh"])], common=True)


def test_one_id_with_other_audio_is_not_the_same_sample():
    run = made_up_run()
    other = replace(run, dataset=[structs.replace(run.dataset[0], source_hash="another"), *run.dataset[1:]])
    with pytest.raises(SebenchError, match="1 sample with the same id but another row or source audio"):
        compare_runs([run, other])
    assert len(compare_runs([run, other], common=True).keys) == len(run.samples) - 1


def test_one_run_needs_published():
    with pytest.raises(SebenchError, match="two or more"):
        compare_runs([made_up_run()])


def test_systems_that_tie_on_the_joint_are_told_apart_by_their_side_effects():
    careful, careless = (made_up_run(size=600, name=f"care {care}", care=care) for care in (0.95, 0.6))
    comparison = compare_runs([careful, careless])
    assert comparison.flips == []
    lost = {a.key for a, b in zip(careful.samples, careless.samples, strict=True) if a.precise and not b.precise}
    assert {flip.after.key for flip in comparison.precise_flips if not flip.gained} == lost
    assert re.search(
        r"A tie on the joint.* worse on Precise, voice kept.* voice similarity", finding(comparison, "care 0.6")
    )
    assert "better on Precise" in finding(compare_runs([careless, careful]), "care 0.95")


def test_paired_means_are_the_summarys_when_no_output_is_missing():
    runs = [made_up_run(size=600, seed=seed, skill=seed, missing=0) for seed in (0, 1)]
    [found] = compare(*runs, task="content").means.values()
    for name, one in found.items():
        expected = [run.summary.tasks["content_editing"].means[name].value for run in runs]
        assert [one.base_mean, one.mean] == pytest.approx(expected, abs=1e-6)
    assert found["word_error"].significant and not found["pace_drift"].significant


def test_an_aspect_with_no_judge_is_not_compared_on_its_missing_outputs():
    runs = made_up_run(size=600, name="a"), made_up_run(size=600, name="b", speaker_model=False, missing=0.3)
    comparison = compare_runs(runs)
    assert set(comparison.kept["b"]) == {"pace", "pitch", "sound"}
    assert "precise" not in by_task(comparison)["content_editing"]
    assert any("must keep voice" in note for note in comparison.notes)


def test_the_overall_row_is_the_one_that_is_tested():
    comparison = compare_runs([made_up_run(name=name, language_model=False) for name in "ab"])
    assert comparison.overall("b") is comparison.rows[-1]
    assert "compositional_editing" in comparison.overall("b").tasks


def test_the_built_in_judge_is_not_mixed_with_a_language_model():
    builtin = made_up_run(name="a", builtin=True)
    with pytest.raises(SebenchError, match=r"judge of emotion is builtin@\w+ in a, but made-up-judge"):
        compare_runs([builtin, made_up_run(name="b")])
    deaf = {role: judge for role, judge in builtin.summary.setup.judges.items() if role != "speaker"}
    with pytest.raises(SebenchError, match="with the speaker model in a, but without"):
        compare_runs([builtin, made_up_run(name="b", builtin=True, judges=deaf)])
    comparison = compare_runs([builtin, made_up_run(name="b", builtin=True, seed=1, missing=0.5)])
    known = [e for s, e in builtin.rows if s.task == "emotion_editing" and e.row["anchor"]["target_emotion"] in BUILTIN]
    assert by_task(comparison)["emotion_editing"]["joint"].pairs == len(known)
