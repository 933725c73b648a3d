import re
from itertools import product
from pathlib import Path

import pytest
from msgspec import structs

from sebench import SebenchError, compare, load_run, report_comparison, report_runs, samples_frame, show_samples
from sebench.questions.question import Measure
from sebench.report.document import Report
from sebench.report.samples.explanation import explain, failed_parts
from sebench.report.samples.terminal import sample_text
from sebench.report.wording import prose
from sebench.rules.content import _official_rule
from tools.fixtures.made_up_runs import made_up_run

RUN = made_up_run(size=300)
STORED = load_run(Path(__file__).parents[1] / "stored/format-1/run")


def shown(sample, entry, **options):
    return Report(signatures={}, terminal=sample_text(explain(sample, entry), **options)).text()


@pytest.mark.parametrize("run", [RUN, STORED], ids=["made up", "stored"])
@pytest.mark.parametrize("rules", ["corrected", "official"])
def test_every_part_that_failed_shows_a_measure_that_failed(run, rules):
    failures = [(sample, entry) for sample, entry in run.rows if sample.output_hash and failed_parts(sample, rules)]
    assert len(failures) > 5
    for sample, entry in failures:
        missed = [named for named in explain(sample, entry, rules).gates() if named.met is False]
        assert len(missed) >= len(failed_parts(sample, rules))


def test_a_wrong_emotion_shows_the_one_that_was_asked_for():
    sample, entry = next(
        row for row in RUN.rows if row[0].task == "emotion_editing" and row[0].heard and not row[0].target
    )
    assert re.search(
        f"✗ predicted_emotion +neutral +needs {entry.row['anchor']['target_emotion']}", shown(sample, entry)
    )


def test_a_side_effect_fails_a_sample_and_says_how():
    sample, entry = next(row for row in RUN.rows if row[0].joint and row[0].kept.get("voice") is False)
    text = shown(sample, entry, in_full=False)
    assert text.startswith("✗") and re.search(r"voice.* changed", text) and sample.kept_reasons["voice"] in text
    assert re.search(r"✗ voice_similarity +0\.\d+ +needs at least 0\.5", text) and "✓" not in text
    assert "✓ joint  ✗ precise" in shown(sample, entry)


def test_the_recognisers_bias_and_its_own_errors_are_named():
    sample, entry = RUN.rows[0]
    measures = {
        "biased_words": Measure([{"heard": "evolved", "unbiased": "evolves"}, {"heard": "a", "unbiased": ""}]),
        "misheard_in_source_too": Measure(2, unit="words"),
    }
    text = shown(structs.replace(sample, measures=measures), entry, in_full=False)
    assert '"evolved" (unaided: evolves) and "a" (unaided: nothing)' in text and "2 errors did not count" in text


def test_every_code_of_the_official_search_has_words():
    for kind in ("replace", "insert", "delete"):
        for heard, old, new, after in product(("a b", "b a", "c"), *[("", "a", "b", "c")] * 3):
            assert not re.search("[_=]", prose(_official_rule(kind, heard, old, new, after)[1]))


def test_a_run_from_before_precise_opens_whole_and_says_what_was_not_measured():
    texts = [report_runs(STORED).text(), report_runs(STORED, STORED).text()]
    texts.append(report_comparison(compare(STORED, STORED)).text())
    assert all("were not measured" in text for text in texts)
    table = report_runs(STORED).tables[0]
    assert {row.cells[table.columns.index("Precise")] for row in table.rows} == {"–"}
    assert samples_frame(STORED)["precise"].null_count() == len(STORED.samples)
    for kind in ("markdown", "latex", "csv", "json"):
        assert STORED.summary.signature in report_runs(STORED).text(kind)
    everything = "".join(show_samples(STORED, sample.key, rules="official").text() for sample in STORED.samples)
    assert "the new words" in everything and "target_present" not in everything
    with pytest.raises(SebenchError, match="not measured"):
        show_samples(STORED, cause="voice")


def test_a_part_fails_even_if_a_later_one_of_its_kind_passes():
    sample = next(one for one in RUN.samples if one.components and one.joint and one.precise)
    parts = tuple(structs.replace(sample.components[0], target=verdict) for verdict in (False, True))
    assert failed_parts(structs.replace(sample, components=parts), "corrected") == [parts[0].component_type]
