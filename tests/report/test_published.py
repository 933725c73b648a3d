from sebench.models.profiles import load_profile
from sebench.report.comparison.differences import compare_runs
from sebench.report.comparison.published import PUBLISHED_LABEL
from sebench.report.comparison.tables import published_table
from sebench.run.records import OFFICIAL_LABEL
from tests.support import needs_shared
from tools.fixtures.corpus import ROOT, SHARED
from tools.fixtures.made_up_runs import made_up_run

CONTENT = {"tasks": ["content_editing"], "dataset": load_profile("laptop").dataset.name}


def slices(**options):
    comparison = compare_runs([made_up_run(**options)], published=True)
    return [(one.task, one.subset, one.language) for one in comparison.published], " ".join(comparison.notes)


def test_published_figures_stand_beside_the_official_rates_and_are_marked():
    run = made_up_run(size=4700, **CONTENT)
    comparison = compare_runs([run], published=True)
    whole = comparison.published[0]
    assert whole.ours["made-up"].joint == run.summary.official.tasks["content_editing"].joint
    table = published_table(comparison.published)
    assert OFFICIAL_LABEL in table.title and PUBLISHED_LABEL in table.title
    assert ["GPT-Realtime", "arXiv 2606.01804", "96.67", "–", "96.67"] in [row.cells for row in table.rows]


def test_only_slices_that_match_in_full_are_shown():
    assert slices(size=4700, languages=["en"], **CONTENT)[0] == [("content_editing", "", "en")]
    two_way = slices(size=4700, **CONTENT | {"tasks": ["compositional_editing"]})[0]
    assert two_way == [("compositional_editing", "two_way", "both")]
    found, notes = slices(size=2350, **CONTENT)
    assert not found and "covers only some rows" in notes
    found, notes = slices(size=4700, tasks=["content_editing"])
    assert not found and "not those of the v1.1 release" in notes


@needs_shared
def test_the_figures_are_those_that_were_collected():
    ours, collected = ROOT / "sebench/benchmarks/speecheditbench/published.csv", SHARED / "published.csv"
    assert ours.read_text("utf-8") == collected.read_text("utf-8")
