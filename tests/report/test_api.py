import subprocess
import sys
from dataclasses import replace

import pytest
from msgspec import structs

import sebench
from sebench.benchmarks.samples import NO_EDIT
from sebench.report.formats.table import FORMATS, Format
from tools.fixtures.made_up_runs import made_up_run

RUN = made_up_run(size=60)


def first_column(report):
    return " ".join(row.cells[0] for row in report.tables[0].rows)


def test_a_new_format_needs_only_a_function_and_a_line(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "names", Format((".names",), render=f"{__name__}:first_column"))
    assert sebench.report_runs(RUN).write(tmp_path / "x.names").read_text().startswith("content en zh speaker")


def test_a_report_refuses_a_format_that_it_cannot_give():
    report = sebench.report_runs(RUN)
    for kind, message in (("pdf", "Choose from table, markdown"), ("official", "written to files")):
        with pytest.raises(sebench.SebenchError, match=message):
            report.text(kind)
    with pytest.raises(sebench.SebenchError, match="Name a file"):
        report.write(format="csv")


def test_show_gives_every_failure_as_a_frame():
    failed = [sample.sample_id for sample in RUN.samples if sample.precise is False]
    assert sebench.show_samples(RUN).frame()["sample_id"].to_list() == failed


def test_the_commands_load_no_format_until_one_is_used():
    code = "import sys, sebench.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name for name in loaded if name.startswith("sebench.report.formats.")} == {"sebench.report.formats.table"}


def test_a_tables_row_that_asks_for_no_edit_reaches_every_report():
    sample, entry = RUN.rows[0]
    row = {name: value for name, value in entry.row.items() if name != "anchor"}
    row |= {"task": NO_EDIT, "codec": "opus", "text_from": "recogniser"}
    run = replace(RUN, samples=[structs.replace(sample, task=NO_EDIT)], dataset=[structs.replace(entry, row=row)])
    assert "| no-edit | 1 |" in (text := sebench.report_runs(run, by="codec").text("markdown")) and "opus" in text
    assert "the recogniser's reading" in text
    assert "no-edit · en" in sebench.show_samples(run, sample.sample_id).text()
    assert sebench.samples_frame(run)["codec"].to_list() == ["opus"]
    assert sebench.compare(run, run).rows[0].task == NO_EDIT
