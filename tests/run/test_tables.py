"""A run of a flat table, and one pair, with the real judges."""

import json
import shutil

import pytest
import soundfile

import sebench
from sebench import demo
from tests.command import read_lines, result_bytes, write_lines
from tests.command import sebench as command
from tests.small_models import stand_in_models


def flat(row):
    """A row of the demo, as a table has it."""
    anchor = row["anchor"]
    cells = {"id": row["sample_id"], "source": row["audio_path"], "text": row["transcript"], "kind": anchor["type"]}
    if "direction" in anchor:
        return cells | {anchor["prosody_type"]: anchor["direction"]}
    names = {"transcript_target": "target_text", "stress_words": "stress", "target_emotion": "emotion"}
    return cells | {column: anchor[name] for name, column in names.items() if name in anchor}


@pytest.fixture
def table(scored, tmp_path):
    write_lines(tmp_path / "table.jsonl", [flat(entry.row) for entry in sebench.load_run(scored.run).dataset])
    shutil.copytree(demo.DATA / "data", tmp_path / "data")
    return {"samples": tmp_path / "table.jsonl", "replay": demo.JUDGMENTS, "out": tmp_path / "table-run"}


def verdicts(run):
    return {sample.key: (sample.target, sample.preservation, sample.kept, sample.official) for sample in run.samples}


def test_a_table_gets_the_verdicts_of_the_releases_layout_and_every_command_reads_its_run(scored, table, tmp_path):
    run = sebench.score(scored.outputs, **table)
    assert verdicts(run) == verdicts(sebench.load_run(scored.run))
    assert "prosody" in sebench.report_runs(run, by="kind").text("csv")
    assert sebench.compare(run, sebench.baseline(**table | {"out": tmp_path / "baseline"})).frame().height
    for kind in ("html", "official", "latex"):
        sebench.report_runs(run).write(tmp_path / kind, kind)
    for given in ({}, {"samples": table["samples"]}):
        verified = sebench.verify_run(run.folder, scored.outputs, remeasure=1, **given)
        assert (verified.problems, verified.tasks["content_editing"].rows_confirmed) == ([], bool(given))

    first, *rest = read_lines(table["samples"])
    write_lines(table["samples"], [first | {"target_text": "Something else."}, *rest])
    assert "its row differs" in sebench.verify_run(run, scored.outputs, samples=table["samples"]).problems[0]


def test_what_inputs_prints_for_a_table_is_a_table_that_asks_the_same(scored, table, tmp_path):
    stdout, _ = command("inputs", "--samples", table["samples"], "--outputs", scored.outputs)
    (tmp_path / "inputs.jsonl").write_text(stdout.replace(".wav", ".flac"), "utf-8")
    again = sebench.score(scored.outputs, **table | {"samples": tmp_path / "inputs.jsonl"})
    assert verdicts(again) == verdicts(sebench.load_run(scored.run))


def test_a_source_alone_is_transcribed_and_a_forged_reading_is_caught(tmp_path):
    for name in ("sources", "outputs"):
        (tmp_path / name).mkdir()
        for clip in ("en_insert", "zh_insert"):
            shutil.copy(demo.DATA / f"data/content_editing/audio/{clip}.flac", tmp_path / name)
    (tmp_path / "t.csv").write_text("source\nsources/en_insert.flac\nsources/zh_insert.flac\n")
    options = {"samples": tmp_path / "t.csv", "models": stand_in_models(tmp_path / "models")}
    run = sebench.score(tmp_path / "outputs", out=tmp_path / "run", **options)
    assert [(sample.language, sample.precise) for sample in run.samples] == [("en", True), ("zh", True)]
    assert "roses" in run.dataset[0].row["transcript"] and "recogniser's reading" in " ".join(run.info.notes)
    assert len(sebench.score(tmp_path / "outputs", out=tmp_path / "zh", lang="zh", **options).samples) == 1
    assert sebench.verify_run(tmp_path / "zh", tmp_path / "outputs", remeasure="all", **options).problems == []
    assert str(tmp_path).encode() not in b"".join(result_bytes(run.folder).values())

    rows = read_lines(run.folder / "dataset.jsonl")
    rows[0]["row"]["transcript"] = "Something else."
    write_lines(run.folder / "dataset.jsonl", rows)
    assert "now heard as" in " ".join(
        sebench.verify_run(run.folder, tmp_path / "outputs", remeasure=2, **options).problems
    )


def test_check_exits_0_only_for_a_precise_edit(tmp_path):
    samples, rate = soundfile.read(source := demo.DATA / "data/content_editing/audio/en_insert.flac")
    soundfile.write(output := tmp_path / "quiet.wav", samples / 2, rate)
    pair = "check", source, output, "--models", stand_in_models(tmp_path / "models")
    text = "--text", "My sister bought twenty five roses at the market today."
    result = json.loads(command(*pair, *text, "--volume", "-6", "--json")[0])
    assert (result["precise"], result["reward"], result["measures"]["level_change"]["value"]) == (True, 1, -6.02)
    assert "-12 dB needs" in " ".join(command(*pair, *text, "--volume", "-12", expect=1)[0].split())
    assert "faster, slower" in command(*pair, "--speed", "quick", expect=2)[1]
    assert "sebench check" in command("score", source, output, expect=2)[1]


def test_an_untouched_copy_does_not_earn_a_sign_or_a_currency(tmp_path):
    source, scorer = (
        demo.DATA / "data/content_editing/audio/en_insert.flac",
        sebench.Scorer(models=stand_in_models(tmp_path)),
    )
    text = "My sister bought {} roses at the market today."
    for number in ("-25", "$25"):
        row = {"text": text.format("25"), "target_text": text.format(number)}
        result = scorer.judge(row, source=source, output=source)
        assert (result.target, result.preservation) == (False, True), number
