import io
import re
from dataclasses import replace
from statistics import fmean

import pytest
from msgspec import structs
from rich.cells import cell_len
from rich.console import Console

from sebench import report_runs, show_samples
from sebench.questions.question import Measure
from sebench.report.comparison.differences import compare_runs
from sebench.report.comparison.tables import report_comparison
from sebench.report.tables.terminal import run_table
from sebench.report.wording import measure_text, percent, points, prose, rate_text
from sebench.run.records import OFFICIAL_LABEL, Rate
from tools.fixtures.made_up_runs import BUILTIN, made_up_run


def drawn(renderable, width=80, terminal=True):
    console = Console(file=io.StringIO(), width=width, height=25, force_terminal=terminal, color_system=None)
    console.print(renderable, crop=False)
    return console.file.getvalue()


def cells(text, label):
    return next(line.split() for line in text.splitlines() if line.startswith(f"{label} "))


@pytest.mark.parametrize("width", [80, 120])
def test_everything_but_the_signature_fits_and_no_line_ends_in_a_space(width):
    run, perfect = made_up_run(size=4700, language_model=False, skill=0.1), made_up_run(size=4700, skill=2, missing=0)
    reports = report_runs(run).terminal, report_runs(perfect, rules="official").terminal
    for report in (
        *reports,
        report_comparison(compare_runs([perfect, run])).terminal,
        report_runs(run, perfect).terminal,
    ):
        lines = drawn(report, width).splitlines()
        assert max(cell_len(line) for line in lines if not line.startswith("Signature")) <= width
        assert all(line == line.rstrip() for line in lines)
    assert f"Signature: {run.summary.signature}\n" in drawn(reports[0], width)


@pytest.mark.parametrize("width", [30, 80])
def test_a_row_holds_the_summarys_figures_however_narrow_the_window(width):
    run = made_up_run(size=600)
    ours, theirs = run.summary.tasks["prosody_editing"], run.summary.official.tasks["prosody_editing"]
    row = cells(drawn(run_table(run), width), "prosody")
    assert row[1:5] == [
        str(ours.joint.total),
        *(f"{100 * r.rate:.1f}" for r in (ours.target, ours.preservation, ours.joint)),
    ]
    assert row[7] == f"{100 * theirs.joint.rate:.1f}"


def test_the_official_rules_are_always_called_by_their_whole_name():
    run = made_up_run()
    assert OFFICIAL_LABEL in " ".join(drawn(run_table(run)).split())
    assert OFFICIAL_LABEL in drawn(run_table(run, rules="official"), terminal=False).splitlines()[0]


def test_unscored_tasks_show_bounds_and_what_closes_them():
    text = drawn(run_table(made_up_run(language_model=False)), terminal=False)
    assert re.fullmatch(r"0–\d+", cells(text, "emotion")[4])
    assert "Add --live" in text
    assert "The mean leaves out emotion, style, paralinguistic and compositional" in text


def test_the_notes_name_what_was_left_out_cannot_be_heard_or_was_judged_otherwise():
    run = made_up_run(languages=["en"])
    same = structs.replace(run.samples[0], measures={"sounds_the_same": Measure(True)})
    summary = structs.replace(run.summary, not_attempted={"style_editing": ["zh"], "speaker_editing": ["en", "zh"]})
    run = replace(run, samples=[same, *run.samples[1:]], summary=summary)
    text = drawn(run_table(run), terminal=False)
    for phrase in ("Not attempted: style (zh), speaker.", "1 content edit cannot be heard", "paper's: asr-en, llm."):
        assert phrase in text
    assert "English samples" in text and "\n  en " not in text
    assert "whisper-small in place of Whisper large-v3" in drawn(report_runs(run).terminal, terminal=False)


def test_a_long_chinese_value_wraps_and_keeps_the_columns_straight():
    run = made_up_run(text="很长的名字" * 8, tasks=["speaker_editing"])
    lines = drawn(report_runs(run, by="corpus").terminal).split("Samples by")[0].splitlines()
    rows = [line for line in lines if re.search(r"\d–\d", line)]
    assert len(rows) > 2 and {cell_len(line) for line in rows} == {80}


def test_rounding_never_shows_none_or_all_for_some():
    assert [percent(share) for share in (0, 0.0001, 0.9999, 1)] == ["0.0", "0.1", "99.9", "100.0"]
    assert rate_text(Rate(29, 100, 28, None, (0.29, 0.57), None)) == "29–57"
    assert rate_text(Rate(2, 3, 1, None, (0.666667, 1), None)) == "66–100"


def notes(text):
    return [line for line in text.splitlines() if line.startswith(("· ", "! "))]


def test_the_default_table_has_precise_and_two_short_notes():
    run = made_up_run(size=600)
    text = drawn(run_table(run), terminal=False)
    assert cells(text, "prosody")[6] == percent(run.summary.tasks["prosody_editing"].precise.rate)
    assert cells(text, "mean of")[4] == percent(fmean(task.precise.rate for task in run.summary.tasks.values()))
    assert len(notes(text)) == 2 and max(map(len, notes(text))) <= 80


def test_several_runs_share_their_notes():
    first, second = made_up_run(name="first"), made_up_run(name="second", language_model=False)
    text = drawn(run_table(first, second), terminal=False)
    assert text.count("Precise: nothing else changed") == 1
    assert "! second: No judgments are stored" in text


def test_without_the_speaker_model_precise_is_a_ceiling_and_one_line_says_why():
    run = made_up_run(size=600, speaker_model=False)
    text = drawn(run_table(run), terminal=False)
    content = [sample for sample in run.samples if sample.task == "content_editing"]
    ceiling = fmean(sample.joint and False not in sample.kept.values() for sample in content)
    assert cells(text, "content")[6] == f"≤{100 * ceiling:.1f}"
    assert cells(text, "mean of")[4].startswith("≤")
    assert [note for note in notes(text) if "ceiling" in note] == [
        "· Precise is a ceiling. Voice: no verdict, for want of the speaker judge."
    ]


@pytest.mark.parametrize("rules", ["corrected", "official"])
def test_the_unscored_column_its_note_and_show_count_the_same_samples(rules):
    run = made_up_run(size=600, language_model=False)
    report = report_runs(run, rules=rules)
    outcomes = report.tables[1]
    count = sum(int(row.cells[outcomes.columns.index("Unscored")]) for row in outcomes.rows)
    assert 0 < count < run.summary.statuses["unscored"]
    assert f"{count} samples unscored" in report.text() and f"{count} samples unscored" in drawn(
        run_table(run, rules=rules)
    )
    assert len(show_samples(run, cause="unscored", rules=rules).records) == count


def test_the_built_in_judge_is_offered_then_named_with_the_rate_among_what_it_judged():
    assert "--judge builtin" in drawn(run_table(made_up_run(language_model=False)), terminal=False)
    for skill in (0.7, -1):  # even where nothing passes
        run = made_up_run(size=600, builtin=True, missing=0.2, skill=skill)
        known = [s for s, e in run.rows if s.task == "emotion_editing" and e.row["anchor"]["target_emotion"] in BUILTIN]
        text = drawn(run_table(run), terminal=False)
        judged = cells(text, "  judged")
        assert [judged[1], judged[4]] == [str(len(known)), percent(fmean(sample.joint for sample in known))]
        assert "built-in judge" in text and "--judge builtin" not in text


def test_means_are_the_summarys_with_their_intervals():
    run = made_up_run(size=600)
    mean = run.summary.tasks["content_editing"].means["word_error"]
    row = cells(report_runs(run).text().split("Means, with")[1], "content")
    assert row[1] == f"{100 * mean.value:.1f}±{100 * (mean.interval[1] - mean.value):.1f}"


def test_no_zero_has_a_sign():
    assert [points(-0.0004), points(0.0004), points(-0.001)] == ["0.0", "0.0", "-0.1"]
    assert measure_text("voice_similarity", -0.0001, signed=True) == "0.000"
    assert prose("From -0.0 dB to -0.05 dB, or -0 st; take 3-0.") == "From 0.0 dB to -0.05 dB, or 0 st; take 3-0."
