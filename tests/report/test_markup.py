import csv
import io
import json
import shutil
import subprocess
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sebench import report_comparison, report_runs
from sebench.phrases import visible
from sebench.report.comparison.differences import compare_runs
from sebench.report.document import Report, Table, TableRow
from sebench.report.formats.markup import latex, markdown
from sebench.report.formats.records import as_csv, json_text
from tools.fixtures.made_up_runs import HOSTILE, made_up_run

TEXTS = st.text(st.sampled_from(list("\\`*_[]()<>&|~$#!=+-@%{}^\"'\n\r\t\x00\x1b\x9b\u202e a1中é")), max_size=20)
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def document(*texts):
    rows = [TableRow([text, "1"]) for text in texts]
    return Report(signatures={"run": "signature"}, tables=[Table("Title", ["Name", "n"], rows)])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS)
def test_a_markdown_reader_gives_back_any_cell_as_plain_text(text):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown(document(text)))
    cell = html.split("<td>")[1].split("</td>")[0]
    assert "<" not in cell
    assert unescape(cell) == visible(text).strip()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS)
def test_a_csv_cell_is_never_a_formula_and_keeps_its_text(text):
    _, (cell, number) = csv.reader(io.StringIO(as_csv(Report(signatures={}, records=[{"text": text, "number": -0.5}]))))
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert cell in (visible(text), f"'{visible(text)}")
    assert number == "-0.5"


def test_control_characters_are_spelled_out():
    assert visible("a\x1b[2J\x9b\u202eb\r\nc 中") == r"a\x1b[2J\x9b\u202eb c 中"


def test_json_escapes_every_control_character_and_loses_none():
    text = json_text(["\x1b\x9b中"])
    assert r"\u001b\u009b中" in text and json.loads(text) == ["\x1b\x9b中"]


def test_latex_escapes_what_it_would_obey():
    assert r"50\% \& \_x\_ & 1" in latex(document("50% & _x_"))
    assert "\n{[}bold{]} & 1" in latex(document("[bold]"))
    assert r"\textbackslash{}input\{x\}" in latex(document(r"\input{x}"))


def compiled(tmp_path, tables, opening=""):
    start = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n" + opening
    (tmp_path / "paper.tex").write_text(start + "\\clearpage\n".join(tables) + "\\end{document}\n", "utf-8")
    for _ in range(2):  # the second pass reads the captions back
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
        assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.mark.accept
@needs_latex
def test_latex_with_awkward_text_and_chinese_compiles(tmp_path):
    runs = [made_up_run(size=30, name=f"{HOSTILE}{seed}", seed=seed, text=HOSTILE) for seed in (0, 1)]
    tables = [report_runs(runs[0], by=by).text("latex") for by in ("corpus", "transcript")]
    characters = "".join(map(chr, [*range(0x250), 0x2013, 0x201C, 0x2028, 0x1F600]))
    every = latex(document(*characters, "[1]", "*", "^^5cinput", "a--b"))
    compiled(tmp_path, [*tables, report_comparison(compare_runs(runs)).text("latex"), every], "\\listoftables\n")
    assert (tmp_path / "paper.pdf").stat().st_size > 10_000


@pytest.mark.accept
@needs_latex
def test_full_size_tables_fit_the_narrow_page_of_a_plain_article(tmp_path):
    runs = [made_up_run(size=4700, name=f"system-{seed}", seed=seed, skill=seed, dataset="v1.1") for seed in (0, 1)]
    tables = [report_runs(runs[1], rules=rules).text("latex") for rules in ("corrected", "official")]
    choices = {}, {"published": True}, {"task": "content"}
    tables += [report_runs(*runs, made_up_run(size=4700, speaker_model=False), **own).text("latex") for own in choices]
    log = compiled(tmp_path, [*tables, report_comparison(compare_runs(runs, published=True)).text("latex")])
    assert "Overfull" not in log and "too large" not in log, log


@pytest.mark.accept
@needs_latex
def test_a_table_of_thousands_of_rows_loses_none(tmp_path):
    table = latex(document(*(f"row{number}" for number in range(2500))))
    assert table.count("\nrow") == 2500
    assert "too large" not in compiled(tmp_path, [table])
