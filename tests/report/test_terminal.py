import io
import re
from dataclasses import replace

import pytest
from msgspec import structs
from rich.cells import cell_len
from rich.console import Console

from sebench.questions.question import Measure
from sebench.report.comparison.differences import compare_runs
from sebench.report.comparison.tables import report_comparison
from sebench.report.tables.breakdown import breakdown
from sebench.report.tables.terminal import full_table, run_table
from sebench.report.wording import percent, rate_text
from sebench.run.records import OFFICIAL_LABEL, Rate
from tests.made_up_runs import made_up_run


def drawn(renderable, width=80, terminal=True):
    console = Console(file=io.StringIO(), width=width, height=25, force_terminal=terminal, color_system=None)
    console.print(renderable, crop=False)
    return console.file.getvalue()


def cells(text, label):
    return next(line.split() for line in text.splitlines() if line.startswith(f"{label} "))


@pytest.mark.parametrize("width", [80, 120])
def test_everything_but_the_signature_fits_and_no_line_ends_in_a_space(width):
    run, perfect = made_up_run(size=4700, language_model=False, skill=0.1), made_up_run(size=4700, skill=2, missing=0)
    reports = full_table(breakdown(run)), full_table(breakdown(perfect, rules="official"))
    for report in (*reports, report_comparison(compare_runs([perfect, run])).terminal):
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
    assert row[6] == f"{100 * theirs.joint.rate:.1f}"


def test_the_official_rules_are_always_called_by_their_whole_name():
    run = made_up_run()
    assert OFFICIAL_LABEL in " ".join(drawn(run_table(run)).split())
    assert OFFICIAL_LABEL in drawn(run_table(run, "official"), terminal=False).splitlines()[0]


def test_unscored_tasks_show_bounds_and_what_closes_them():
    text = drawn(run_table(made_up_run(language_model=False)), terminal=False)
    assert re.fullmatch(r"0–\d+", cells(text, "emotion")[4])
    assert "Add --live" in text
    assert "emotion, style, paralinguistic and compositional have no full rate" in text


def test_the_notes_name_what_was_left_out_cannot_be_heard_or_was_judged_otherwise():
    run = made_up_run(languages=["en"])
    same = structs.replace(run.samples[0], measures={"sounds_the_same": Measure(True)})
    summary = structs.replace(run.summary, not_attempted={"style_editing": ["zh"], "speaker_editing": ["en", "zh"]})
    run = replace(run, samples=[same, *run.samples[1:]], summary=summary)
    text = drawn(run_table(run), terminal=False)
    for phrase in ("Not attempted: style (zh), speaker.", "1 content edit cannot be heard", "paper's: asr-en, llm."):
        assert phrase in text
    assert "English samples" in text and "\n  en " not in text
    assert "whisper-small in place of Whisper large-v3" in drawn(full_table(breakdown(run)), terminal=False)


def test_a_long_chinese_value_wraps_and_keeps_the_columns_straight():
    run = made_up_run(text="很长的名字" * 8, tasks=["speaker_editing"])
    lines = drawn(full_table(breakdown(run, "corpus"))).splitlines()
    rows = [line for line in lines if re.search(r"\d\.\d–\d", line)]
    assert len(rows) > 2 and {cell_len(line) for line in rows} == {80}


def test_rounding_never_shows_none_or_all_for_some():
    assert [percent(share) for share in (0, 0.0001, 0.9999, 1)] == ["0.0", "0.1", "99.9", "100.0"]
    assert rate_text(Rate(29, 100, 28, None, (0.29, 0.57), None)) == "29–57"
    assert rate_text(Rate(2, 3, 1, None, (0.666667, 1), None)) == "66–100"
