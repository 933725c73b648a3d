import polars as pl
import pytest

from sebench.errors import SebenchError
from sebench.report.comparison.differences import compare_runs
from sebench.report.frames import rates_frame, samples_frame
from tools.fixtures.made_up_runs import made_up_run

RUN = made_up_run(size=600)


def test_grouping_the_samples_gives_the_rates():
    samples = samples_frame(RUN).filter(task="emotion_editing").group_by("target_emotion").agg(pl.col("joint").mean())
    rates = rates_frame(RUN, by="emotion").filter(task="emotion_editing").select("target_emotion", "joint")
    assert dict(rates.rows()) == pytest.approx(dict(samples.rows()), abs=1e-6)


def test_each_sample_is_in_one_row_of_rates():
    assert rates_frame(RUN)["task"].to_list() == list(RUN.summary.tasks)
    for by in (None, "language", "event", ["corpus", "subset"]):
        assert rates_frame(RUN, by)["samples"].sum() == len(RUN.samples)


def test_misspelt_rules_are_refused():
    with pytest.raises(SebenchError, match="Unknown rules 'Official'"):
        rates_frame(RUN, rules="Official")


def test_measures_are_columns_of_numbers():
    similarity = (
        samples_frame(RUN).filter(task="speaker_editing", status="scored").select("speaker_similarity", "target")
    )
    assert similarity.dtypes == [pl.Float64, pl.Boolean]
    assert all((value >= 0.5) == passed for value, passed in similarity.rows())


def test_columns_keep_their_types_when_nothing_is_scored():
    run = made_up_run(tasks=["emotion_editing"], language_model=False, missing=0)
    assert samples_frame(run).schema["target"] == pl.Boolean
    assert rates_frame(run).schema["joint"] == pl.Float64


def test_a_comparison_has_a_row_for_each_task_and_verdict():
    frame = compare_runs([RUN, made_up_run(size=600, seed=1)]).frame()
    assert frame.filter(pl.col("task") != "all").height == 9 * 4
    assert frame.select((pl.col("rate") - pl.col("base_rate") - pl.col("difference")).abs().max()).item() < 1e-9
    [voice] = frame.filter(verdict="voice_similarity").to_dicts()
    assert voice["mean"] - voice["base_mean"] == pytest.approx(voice["difference"])


def test_precise_its_aspects_and_the_means_are_in_both_frames():
    summary = RUN.summary.tasks["content_editing"]
    samples = samples_frame(RUN).filter(task="content_editing")
    [rates] = rates_frame(RUN).filter(task="content_editing").to_dicts()
    for name, rate in (("precise", summary.precise), ("voice_kept", summary.kept["voice"])):
        assert samples[name].mean() == pytest.approx(rate.rate, abs=1e-6) and rates[name] == rate.rate
    assert (rates["word_error_low"], rates["word_error_high"]) == summary.means["word_error"].interval
    assert samples.filter(precise=False)["cause"].null_count() == 0
