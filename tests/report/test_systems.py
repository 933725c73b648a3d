import csv
import io
import json
import re
from statistics import fmean

import pytest
from markdown_it import MarkdownIt

from sebench import SebenchError, report_runs
from sebench.report.wording import percent
from tools.fixtures.made_up_runs import BUILTIN, HOSTILE, JUDGES, made_up_run

SKILFUL = made_up_run(size=600, name="skilful", skill=0.95, care=0.5)
CAREFUL = made_up_run(size=600, name="careful", seed=1, skill=0.6, care=1)
RUNS = SKILFUL, CAREFUL, made_up_run(size=600, name="poor", seed=2, skill=0.2, care=0.5)


def figures(*runs, **options):
    """By system and then by heading; the best are starred."""
    [table] = report_runs(*runs, **options).tables
    headings = [heading.replace("\n", " ") for heading in table.columns]
    return {
        row.cells[0]: {headings[n]: cell + "*" * (n in row.best) for n, cell in enumerate(row.cells) if n}
        for row in table.rows
    }


def test_each_system_has_a_row_and_each_task_a_column():
    table = figures(*RUNS)
    assert list(table) == ["skilful", "careful", "poor"]
    for run, star in zip(RUNS, ("*", "", ""), strict=True):
        joints = [task.joint.rate for task in run.summary.tasks.values()]
        assert list(table[run.info.name].values())[:9] == [percent(rate) + star for rate in (*joints, fmean(joints))]
    assert table["careful"]["Mean Precise"].endswith("*")


def test_one_task_gives_its_measures_and_the_best_follows_each_ones_direction():
    table = figures(*RUNS, task="content")
    best = {name: [heading for heading, cell in own.items() if cell.endswith("*")] for name, own in table.items()}
    assert best["skilful"] == ["Joint", "Word error (%)↓"] and best["poor"] == []
    assert best["careful"] == ["Precise", "Voice similarity↑", "Pace drift (%)↓", "Pitch drift (st)↓"]
    mean = CAREFUL.summary.tasks["content_editing"].means["voice_similarity"]
    assert table["careful"]["Voice similarity↑"].startswith(f"{mean.value:.3f}±")


def test_one_measure_is_by_task_and_several_have_a_column_each():
    voice = figures(*RUNS, measure="voice", lang="zh")["poor"]
    assert voice["Speaker"] == "–"
    assert voice["Content"] == percent(RUNS[2].summary.tasks["content_editing"].languages["zh"].kept["voice"].rate)
    assert list(figures(*RUNS, measure="target,word-error")["poor"]) == ["Target", "Word error (%)↓"]


def test_ties_share_the_bold_and_a_range_that_might_be_higher_withholds_it():
    twin, unjudged = (
        made_up_run(size=600, name="twin", skill=0.95),
        made_up_run(size=600, language_model=False, skill=2),
    )
    assert [own["Content"][-1] for own in figures(SKILFUL, twin).values()] == ["*", "*"]
    table = figures(CAREFUL, unjudged)
    assert not any(own["Emotion"].endswith("*") for own in table.values())
    whole = [CAREFUL.summary.tasks[f"{name}_editing"] for name in ("content", "speaker", "prosody", "acoustic")]
    assert table["careful"]["Mean"] == percent(fmean(task.joint.rate for task in whole))


def test_every_format_marks_the_best(tmp_path):
    report, best = report_runs(*RUNS), figures(*RUNS)["skilful"]["Content"].rstrip("*")
    assert f"skilful & \\textbf{{{best}}}" in report.text("latex")
    assert f"<strong>{best}</strong>" in MarkdownIt().enable("table").render(report.text("markdown"))
    assert f"<b>{best}</b>" in report.write(tmp_path / "table.html").read_text("utf-8")
    for records in (list(csv.DictReader(io.StringIO(report.text("csv")))), json.loads(report.text("json"))["systems"]):
        assert float(records[0]["content_editing_joint"]) == SKILFUL.summary.tasks["content_editing"].joint.rate
        assert records[1]["best"] == "precise" and records[1]["signature"] == CAREFUL.summary.signature


def test_a_systems_name_stays_text_in_the_page(tmp_path):
    page = report_runs(made_up_run(name=HOSTILE), made_up_run()).write(tmp_path / "table.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "\x1b" not in page


def test_published_rows_need_the_releases_rows_and_are_never_bold():
    options = {"size": 4700, "tasks": ["content_editing", "speaker_editing"], "dataset": "v1.1"}
    runs = [made_up_run(name=str(seed), seed=seed, **options) for seed in (0, 1)]
    table = figures(*runs, published=True)
    assert table["GPT-Realtime†"] == {"Content": "96.67", "Speaker": "–", "Mean": "–"}
    assert table["0"]["Content"].rstrip("*") == percent(runs[0].summary.official.tasks["content_editing"].joint.rate)
    assert list(figures(*runs, published=True, lang="zh", task="content"))[2:] == ["VoiceCraft-X†"]
    report = report_runs(*RUNS, published=True)
    assert len(report.records) == 3 and "not those of the v1.1 release" in report.text()


def test_the_built_in_judges_column_is_among_the_samples_that_it_judged():
    runs = [made_up_run(size=600, name=str(seed), seed=seed, builtin=True) for seed in (0, 1)]
    known = [s for s, e in runs[0].rows if s.task == "emotion_editing" and e.row["anchor"]["target_emotion"] in BUILTIN]
    assert figures(*runs)["0"]["Emotion"].rstrip("*") == percent(fmean(sample.joint for sample in known))
    assert re.search(f"judged: {len(known)} of 179 in emotion", report_runs(*runs).text())


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        ({"judges": JUDGES | {"speaker": "other@1"}}, {}, "not scored alike"),
        ({"builtin": True}, {}, "judge of emotion"),
        ({"languages": ["en"]}, {}, "different samples"),
        ({}, {"measure": "wer"}, "Choose from target"),
        ({}, {"measure": "precise", "published": True}, "no verdict on 'precise'"),
        ({}, {"rules": "corrected", "published": True}, "under the official rules"),
        ({}, {"by": "language"}, "--by splits one whole run"),
    ],
)
def test_what_cannot_be_set_side_by_side_is_refused(other, options, message):
    with pytest.raises(SebenchError, match=message):
        report_runs(SKILFUL, made_up_run(size=600, **other), **options)


def test_common_gives_every_system_the_same_samples():
    table = figures(SKILFUL, made_up_run(size=600, languages=["en"]), common=True)
    english = SKILFUL.summary.tasks["style_editing"].languages["en"]
    assert table["skilful"]["Style"].rstrip("*") == percent(english.joint.rate)
