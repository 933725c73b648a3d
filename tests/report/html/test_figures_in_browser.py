"""What the page shows of the rates and the verdicts, and whether it can be read."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs
from playwright.sync_api import expect

from sebench.questions.question import Measure
from sebench.report.comparison.differences import compare_runs
from sebench.run.folder import as_run
from tools.fixtures.audible_runs import listed, table_run, written
from tools.fixtures.made_up_runs import made_up_run

pytestmark = pytest.mark.accept

STORED = Path(__file__).parents[2] / "stored" / "format-1" / "run"
TASKS = ["content_editing", "emotion_editing", "compositional_editing"]
OPEN_ALL = "all => all.forEach(one => one.open = true)"
# Each count or bar, with the number that it shows and the number of samples that a click on it lists.
CLICKED = """all => all.map(one => {
    one.click();
    const shown = one.title ? one.title.split(': ').at(-1) : (one.querySelector('b') ?? one).textContent;
    const status = document.querySelector('.status').textContent;
    return [shown, status.split(' ')[0]];
})"""
# The texts that are cut off by the list's edge, overflow their own box, or come within 3 px of the one before.
CRAMPED = """() => {
    const range = new Range();
    const edges = node => (range.selectNodeContents(node), range.getBoundingClientRect());
    const limit = document.querySelector('.rows').getBoundingClientRect().right;
    return [...document.querySelectorAll('.gauges td, .series .figure')].filter(one => {
        const [own, before] = [edges(one), edges(one.previousElementSibling ?? document.head)];
        const touches = before.width && Math.abs(before.top - own.top) < 5 && own.left - before.right < 3;
        return own.width && (own.right > limit || one.scrollWidth > one.clientWidth || touches);
    }).map(one => one.textContent);
}"""
# WCAG's contrast ratio of each text, against the backgrounds of its ancestors laid over one another.
CONTRASTS = """all => all.map(one => {
    const paint = new OffscreenCanvas(1, 1).getContext('2d');
    const luminance = colour => {
        paint.fillStyle = colour;
        paint.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map(value => ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = node => {
        if (node.parentElement) behind(node.parentElement);
        return luminance(getComputedStyle(node).backgroundColor);
    };
    const ends = [behind(one), luminance(getComputedStyle(one).color)];
    return [Math.max(...ends) / Math.min(...ends), one.className || one.tagName];
})"""


def tile(page, label):
    return page.locator(".tile", has=page.locator(".label", has_text=re.compile(f"^{label}"))).first


def with_first(run, **changes):
    return replace(run, samples=[structs.replace(run.samples[0], **changes), *run.samples[1:]])


def test_a_side_effect_is_counted_listed_and_explained(visit, tmp_path):
    run = made_up_run(size=100, tasks=["content_editing"], missing=0, care=0.7)
    rates, page = run.summary.tasks["content_editing"], visit(written(run, tmp_path))
    expect(tile(page, "Precise").locator("b")).to_have_text(f"{rates.precise.rate:.1%}")
    expect(page.locator(".series .figure").last).to_have_text(f"{100 * rates.precise.rate:.1f}")
    expect(page.locator(".sheet", has_text="Means")).to_contain_text(f"{rates.means['voice_similarity'].value:.3f}±")
    tile(page, "Voice changed").click()
    assert sorted(listed(page)) == sorted(sample.sample_id for sample in run.samples if not sample.kept["voice"])

    sample = next(one for one in run.samples if one.joint and list(one.kept.values()).count(False) == 1)
    [aspect] = (name for name, kept in sample.kept.items() if not kept)
    page.get_by_label("Any outcome").select_option("imprecise")
    page.get_by_role("searchbox").fill(sample.sample_id)
    expect(page.locator(".badge")).to_have_text(f"{aspect} changed")
    expect(page.locator(".parts")).to_contain_text(sample.kept_reasons[aspect])
    [missed] = (measure for measure in sample.measures.values() if measure.missed_bound is not None)
    expect(page.locator(".gauges tr").first).to_have_text(re.compile(f"^✗.*{missed.value:g}"))


def test_precise_is_not_measured_in_a_stored_run_and_a_ceiling_with_no_speaker_model(visit, tmp_path):
    page = visit(written(as_run(STORED), tmp_path))
    expect(tile(page, "Precise")).to_contain_text("not measured")
    expect(page.locator(".series .figure").last).to_have_text("–")
    page.locator(".sample").evaluate_all(OPEN_ALL)
    expect(page.locator(".detail")).to_have_count(len(listed(page)))

    run = made_up_run(size=100, tasks=["content_editing"], missing=0, speaker_model=False)
    ceiling = sum(sample.precise is None for sample in run.samples) / len(run.samples)
    page.goto(written(run, tmp_path).as_uri())
    expect(tile(page, "Precise")).to_contain_text(f"≤{ceiling:.1%}")
    expect(page.locator(".outcome h3")).to_contain_text("Voice not judged")


def test_a_tables_rows_open(visit, tmp_path):
    run = table_run(tmp_path)
    page = visit(written(run, tmp_path))
    page.locator(".sample").evaluate_all(OPEN_ALL)
    expect(page.locator(".detail")).to_have_count(len(run.samples))
    page.get_by_label("All tasks").select_option("no-edit")
    expect(page.locator(".outcome h3")).to_have_text("✓ Words kept✓ Voice kept✓ Pace kept✓ Pitch kept✓ Sound kept")


def test_a_failure_is_told_in_words_with_its_measure_and_the_recognisers_bias(visit, tmp_path):
    run = made_up_run(size=1, tasks=["content_editing"], languages=["en"], missing=0, skill=2, care=1)
    measures = {"gain": Measure(-0.00001), "biased_words": Measure([{"heard": "evolved", "unbiased": "evolves"}])}
    theirs = "The official search of the text gives replace_target_present_original_absent."
    official = structs.replace(run.samples[0].official, target=True, joint=True)
    changes = {"official": official, "official_reason": theirs, "reason": "It moved by -0.00 dB.", "measures": measures}
    page = visit(written(with_first(run, target=False, joint=False, precise=False, **changes), tmp_path))
    expect(page.locator(".gauges tr").first).to_contain_text("✗edit site says target")
    expect(page.locator(".diff")).to_contain_text('"evolved" (unaided: evolves)')
    expect(page.locator(".differs")).to_contain_text("the new words and not the old")
    assert not re.search(r"-0(?!\.?0*[1-9])|_target_", page.locator(".outcome").text_content())


def test_the_unscored_tile_and_its_note_agree_and_every_count_and_bar_lists_its_samples(visit, tmp_path):
    page = visit(written(made_up_run(size=40, language_model=False, skill=0.5, tasks=TASKS), tmp_path))
    expect(page.locator(".notes")).to_contain_text(
        f"{tile(page, 'Unscored').locator('b').inner_text()} samples unscored"
    )
    for counts in (".tiles:not(.headline) .tile", ".track i[title]", ".stack i", "#breakdowns .number button"):
        clicked = page.locator(counts).evaluate_all(CLICKED)
        assert len(clicked) > 5
        assert all(shown == found for shown, found in clicked)
    assert unlinked_counts(page) == []


def test_a_comparisons_headline_is_what_it_tests(visit, tmp_path):
    runs = [made_up_run(size=60, name=name, seed=len(name), language_model=False) for name in ("old", "newer")]
    comparison = compare_runs(runs)
    tested, page = comparison.rows[-1], visit(written(comparison, tmp_path))
    for row, verdict in zip(page.locator(".headline").all(), ("joint", "precise"), strict=True):
        found = tested.differences[verdict]
        figures = [f"{100 * found.base_rate:.1f} → {found.rate:.1%}", str(found.gained), str(found.lost)]
        expect(row.locator("b")).to_have_text(figures)
        expect(row.locator(".muted")).to_contain_text([f"of {len(tested.tasks)} tasks", *[f"of {found.pairs} "] * 2])
        assert found.pairs < len(comparison.keys)
    assert all(shown == found for shown, found in page.locator("button.tile, .sheet button").evaluate_all(CLICKED))
    assert unlinked_counts(page, "Won|Lost") == []
    expect(page.locator(".sheet", has_text="Means")).to_contain_text("Voice similarity")


def unlinked_counts(page, headings="n|Differ|Passed|Both|Unscored|.*\n(missed|damaged|output)"):
    script = """(cells, headings) => cells.filter(cell => {
        const heading = cell.closest('table').rows[0].cells[cell.cellIndex].textContent;
        return new RegExp(`^(${headings})$`).test(heading) && +cell.textContent && !cell.querySelector('button');
    }).map(cell => cell.parentNode.textContent)"""
    return page.locator(".sheet td").evaluate_all(script, headings)


@pytest.mark.parametrize(("scheme", "width"), [("light", 320), ("dark", 360)])
def test_a_phone_cuts_nothing_and_all_text_has_contrast(visit, tmp_path, scheme, width):
    options = {"size": 16, "language_model": False, "missing": 0.1, "skill": 0.5, "speaker_model": scheme == "dark"}
    old, new = (made_up_run(name=f"system_{seed}_with_a_long_name_" * 3, seed=seed, **options) for seed in (0, 1))
    measures = {"prominence_gain_elsewhere": Measure(-0.1234, low=0.2199, unit="dB")}
    comparison = compare_runs([old, with_first(new, measures=measures)])
    page = visit(written(comparison, tmp_path), viewport={"width": width, "height": 700}, color_scheme=scheme)
    page.locator("details").evaluate_all(OPEN_ALL)
    expect(page.locator(".detail")).to_have_count(len(new.samples))
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate(CRAMPED) == []
    contrast, where = min(
        page.locator(".badge, .tile b, .player b, ins, del, .why, .link, .mark").evaluate_all(CONTRASTS)
    )
    assert contrast >= 4.5, where
    red = page.evaluate("getComputedStyle(document.body).backgroundColor").removeprefix("rgb(").split(",")[0]
    assert (int(red) < 128) == (scheme == "dark")
