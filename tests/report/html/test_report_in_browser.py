from html import escape

import numpy as np
import pytest
from playwright.sync_api import expect

from sebench.report.comparison.differences import compare_runs
from sebench.report.html import playlist
from tools.fixtures.audible_runs import (
    audible_run,
    click_play,
    listed,
    named_tone,
    page_of,
    plays,
    tone,
    write_settled,
    written,
)
from tools.fixtures.made_up_runs import made_up_run

pytestmark = pytest.mark.accept

TEXTS = "<script>alert(1)</script>", "[bold]", "=1+1", "50% & _x_", "<img src=x onerror=alert(2)>"


def test_filters_narrow_the_list_and_survive_a_reload(visit, tmp_path):
    run = made_up_run(size=300)
    page = visit(written(run, tmp_path))
    assert len(listed(page)) == 40
    page.get_by_role("button", name="Show 40 more").click()
    assert len(listed(page)) == 80

    page.get_by_label("All tasks").select_option("emotion")
    page.get_by_label("Both languages").select_option("zh")
    page.get_by_label("Any outcome").select_option("edit")
    wanted = [
        s for s in run.samples if (s.task, s.language, s.target, s.preservation) == ("emotion_editing", "zh", 0, 1)
    ]
    assert sorted(listed(page)) == [sample.sample_id for sample in wanted] != []
    page.reload()
    assert len(listed(page)) == len(wanted)

    page.get_by_role("searchbox").fill(wanted[0].sample_id.upper())
    assert listed(page) == [wanted[0].sample_id]
    page.get_by_role("searchbox").fill("no such words")
    assert listed(page) == []
    page.get_by_role("button", name="Clear filters").click()
    expect(page.get_by_role("status")).to_contain_text(f"{len(run.samples)} samples")


def test_a_breakdown_row_opens_its_samples(visit, tmp_path):
    run = made_up_run(size=300)
    page = visit(written(run, tmp_path))
    page.get_by_role("button", name="Event", exact=True).click()
    page.get_by_role("button", name="laugh", exact=True).click()
    rows = [entry.row for entry in run.dataset if entry.row.get("anchor", {}).get("event") == "laugh"]
    assert sorted(listed(page)) == sorted(row["sample_id"] for row in rows)


def test_a_page_sent_elsewhere_plays_from_the_keyboard(visit, tmp_path):
    run = audible_run(tmp_path / "mine", missing=0, sound=lambda name: named_tone(name, 3))
    sent = written(run, tmp_path / "mine").rename(tmp_path / "sent.html")
    (tmp_path / "mine").rename(tmp_path / "gone")
    page = visit(sent)
    page.get_by_label("All tasks").select_option("speaker")
    page.locator("h1").click()
    page.keyboard.press("j")
    opened = page.locator(".sample[open]")
    expect(opened).to_have_attribute("data-id", listed(page)[1])
    expect(opened.locator(".player b")).to_have_text(["Source", "Reference", "Output"])
    page.keyboard.press("1")
    page.keyboard.press("3")
    assert plays(opened.locator(".player").last)
    assert opened.locator("audio").first.evaluate("audio => audio.paused")


def test_keys_follow_a_click_on_a_waveform_or_a_play_button(visit, tmp_path):
    run = audible_run(tmp_path, size=8, tasks=["content_editing"], missing=0, sound=lambda name: named_tone(name, 9))
    page = visit(written(run, tmp_path))
    first, second = page.locator(".sample").all()
    second.locator("summary").first.click()
    second.locator(".wave").first.click(position={"x": 5, "y": 10})
    page.keyboard.press("2")
    assert plays(second.locator(".player").last)
    click_play(first.locator(".player").first)
    page.keyboard.press("2")
    assert plays(first.locator(".player").last)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_search_finds_the_words_that_the_edit_removed(visit, tmp_path):
    run = made_up_run(size=30, tasks=["content_editing"], languages=["en"], skill=2, missing=0)
    page = visit(written(run, tmp_path))
    page.get_by_role("searchbox").fill(run.dataset[0].row["anchor"]["edit_original"])
    assert run.samples[0].sample_id in listed(page)


def test_a_breakdown_agrees_with_the_dropdowns_and_back_and_the_top_links_work(visit, tmp_path):
    page = visit(written(made_up_run(size=100), tmp_path))
    language, task = page.get_by_label("Both languages"), page.get_by_label("All tasks")
    page.locator("#breakdowns").get_by_role("button", name="zh", exact=True).first.click()
    expect(language).to_have_value("zh")
    language.select_option("en")
    assert {name[:10] for name in listed(page)} == {"content_en"}
    page.get_by_role("button", name="Event", exact=True).click()
    page.get_by_role("button", name="laugh", exact=True).click()
    laughs = listed(page)
    task.select_option("style")
    assert {name[:5] for name in listed(page)} == {"style"}
    page.get_by_role("searchbox").press_sequentially("river")
    page.go_back()
    page.go_back()
    expect(task).to_have_value("paralinguistic")
    assert listed(page) == laughs

    page.locator("nav").get_by_role("button", name="Breakdowns").press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Language", exact=True)).to_be_focused()
    page.locator("nav").get_by_role("button", name="Samples").press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_linked_audio_plays_unless_it_has_since_gone_or_changed(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(playlist, "MAX_EMBEDDED_SAMPLES", 1)
    root = tmp_path / "a #1 100% 音"
    run = audible_run(root, missing=0)
    path = written(run, tmp_path)
    kept, gone, changed = (sample.sample_id for sample in run.samples[-3:])
    (root / "system" / f"{gone}.wav").unlink()
    write_settled(root / "system" / f"{changed}.wav", tone(300, 2))
    page = visit(path)
    output = page.locator(".sample[open] .player").last
    for sample_id, message in ((gone, "The linked file is not here"), (changed, "has changed since it was scored")):
        page.get_by_role("searchbox").fill(sample_id)
        expect(output).to_contain_text(message)
        expect(output.locator("audio")).to_have_count(0)
    page.get_by_role("searchbox").fill(kept)
    expect(output).to_contain_text("linked")
    output.locator("audio").evaluate("audio => audio.play()")
    assert plays(output)


def test_a_pitch_sample_shows_its_plot_its_measure_and_its_diff(visit, tmp_path):
    def voice(name):
        return sum(tone((150 if name.startswith("data") else 200) * harmonic, 1) for harmonic in (1, 2, 3)) / 3

    run = audible_run(
        tmp_path, size=100, tasks=["prosody_editing"], languages=["en"], skill=0.1, missing=0, sound=voice
    )
    sample = next(sample for sample in run.samples if not sample.target and not sample.preservation)
    page = visit(written(run, tmp_path))
    page.get_by_role("searchbox").fill(sample.sample_id)
    expect(page.locator(".plot .key")).to_have_text(["Source 149 Hz", "Output 199 Hz"])
    shift = page.locator(".gauges tr", has_text="shift semitone")
    expect(shift.locator("td")).to_have_text(["✗", f"{sample.measures['shift_semitone'].value:g}", "at least 0.3"])
    expect(page.locator(".diff ins")).to_have_text("again")


@pytest.mark.parametrize("samples", [np.full(1, 0.5), np.zeros(8000)], ids=["one sample", "silent"])
def test_odd_clips_draw_and_play(visit, tmp_path, samples):
    run = audible_run(tmp_path, size=2, sound=lambda _: samples, tasks=["acoustic_editing"], missing=0)
    page = visit(written(run, tmp_path))
    expect(page.locator(".plot")).to_have_count(1)
    page.keyboard.press("2")
    assert plays(page.locator(".player").last)


def test_it_works_in_a_notebooks_frame(visit, tmp_path):
    html = page_of(made_up_run(size=20), None)
    (path := tmp_path / "notebook.html").write_text(f'<iframe sandbox=allow-scripts srcdoc="{escape(html)}">', "utf-8")
    expect(visit(path).frame_locator("iframe").locator(".sample[open] .reason")).to_have_count(1)


@pytest.mark.parametrize("text", TEXTS)
def test_users_text_stays_text(visit, tmp_path, text):
    run = made_up_run(size=20, text=f"{text} ", name=text, tasks=["emotion_editing"], missing=0)
    page = visit(written(run, tmp_path))
    page.get_by_role("button", name="Corpus").click()
    for place in ("h1", ".instruction", ".diff", ".rationale", "#breakdowns table", ".what"):
        expect(page.locator(place).first).to_contain_text(text)
    assert text in page.title()
    assert page.locator("main script, main img").count() == 0


def test_a_comparison_filters_by_flip_and_plays_each_system(visit, tmp_path):
    runs = [audible_run(tmp_path, name, seed=seed, missing=0) for seed, name in enumerate(("old", "new"))]
    comparison = compare_runs(runs)
    page = visit(written(comparison, tmp_path))
    page.locator("button.tile", has_text="Lost").first.click()
    assert sorted(listed(page)) == sorted(flip.after.sample_id for flip in comparison.flips if not flip.gained)
    expect(page.locator(".sample[open] .outcome h3 .key")).to_have_text(["old", "new"])
    page.locator(".sample[open] .wave").last.click(position={"x": 5, "y": 10})
    assert plays(page.locator(".sample[open] .player").last)
