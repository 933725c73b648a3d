import json

import pytest
from playwright.sync_api import expect

from sebench.audit.agreement import agreement
from sebench.audit.answers import read_answers
from sebench.audit.page import blind_page, draw
from tools.fixtures.audible_runs import audible_run, click_play

pytestmark = pytest.mark.accept

NO_STORAGE = "Storage.prototype.setItem = () => { throw new Error('blocked'); }"


def written(run, folder, size):
    drawn = draw(run, size)
    (path := folder / "audit.html").write_text(blind_page(run, drawn), "utf-8")
    return path, drawn


def saved(page, path, button="Save answers"):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(path)
    return path


def test_a_listener_plays_answers_reloads_and_saves(visit, tmp_path):
    run = audible_run(tmp_path, size=60, tasks=["speaker_editing", "emotion_editing"], skill=0.5, care=0.6)
    path, drawn = written(run, tmp_path, 6)
    page = visit(path)
    page.keyboard.press("2")
    page.locator(".output audio").evaluate("audio => new Promise(done => audio.ended ? done() : audio.onended = done)")
    page.get_by_label("Your name").fill("Jinyu <b>")

    for number, (sample, entry) in enumerate(drawn):
        edit, words, *_ = page.locator("fieldset").all()
        right, wrong = entry.row["anchor"].get("target_emotion", "yes"), "no" if "speaker" in sample.task else "neutral"
        edit.locator(f"[value={right if sample.target else wrong}]").check()
        page.keyboard.press("n" if sample.preservation else "y")  # against the run, on purpose
        for aspect in (name for name, kept in sample.kept.items() if not kept):
            page.locator(f"[name={aspect}][value=no]").check()
        page.keyboard.press("r")
        if number == 2:
            page.reload()
            expect(page.get_by_role("status")).to_have_text("3 of 6 answered")
            expect(words.locator(":checked")).to_have_count(1)
        if number < 5:
            page.get_by_role("button", name="Next").click()

    found = agreement(run, read_answers([saved(page, tmp_path / "answers.json", "Finish and save")], run))
    assert found.listeners == ["Jinyu <b>"]
    assert (found.overall["target"].samples, found.overall["target"].agreement) == (6, 1)
    assert (found.overall["preservation"].samples, found.overall["preservation"].agreement) == (6, 0)
    assert (found.overall["voice"].samples, found.overall["sound"].samples, found.overall["sound"].kappa) == (3, 6, 1)


def test_two_tabs_lose_nothing_even_when_a_new_listener_starts_in_one(visit, tmp_path):
    run = audible_run(tmp_path, tasks=["style_editing"], missing=0)
    path, _ = written(run, tmp_path, 2)
    page = visit(path)
    other = page.context.new_page()
    # Storage reaches another tab a moment later, and a page that finds none begins a sitting of its own.
    (blank := tmp_path / "blank.html").touch()
    other.goto(blank.as_uri())
    other.wait_for_function("Object.keys(localStorage).some(key => key.endsWith('/sitting'))")
    other.goto(path.as_uri())
    page.get_by_label("Your name").fill("Ann")
    page.locator("[name=edit1][value=yes]").check()
    expect(other.locator("[name=edit1][value=yes]")).to_be_checked()
    other.keyboard.type("njn")
    other.get_by_role("button", name="New listener").click()
    other.keyboard.press("u")
    page.reload()
    ann, second = read_answers([saved(page, tmp_path / "first.json"), saved(other, tmp_path / "second.json")], run)
    assert (ann.listener, list(ann.answers.values())) == ("Ann", [{"edit1": "yes", "words": "no"}, {"edit1": "no"}])
    assert (second.listener, list(second.answers.values())) == ("", [{"edit1": "unsure"}])


def test_nothing_is_saved_before_an_answer_and_keys_work_after_a_click_on_play(visit, tmp_path):
    path, _ = written(audible_run(tmp_path, tasks=["emotion_editing"]), tmp_path, 2)
    page, downloads = visit(path), []
    page.on("download", lambda download: downloads.append(download))
    page.get_by_role("button", name="Save answers").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing to save")
    expect(page.locator(".player b")).to_have_text(["Output", "Source"])  # the emotion is named without the source
    click_play(page.locator(".output"))
    page.keyboard.press("u")
    expect(page.locator("[name=edit1][value=unsure]")).to_be_checked()
    saved(page, tmp_path / "answers.json")
    expect(page.get_by_role("alert")).to_contain_text("2 of 2 not yet fully answered")
    assert len(downloads) == 1


def test_answers_can_be_saved_where_the_browser_keeps_none(visit, tmp_path):
    path, _ = written(audible_run(tmp_path, tasks=["style_editing"]), tmp_path, 1)
    page = visit(path, before=NO_STORAGE)
    page.keyboard.type("yu")
    expect(page.get_by_role("alert")).to_contain_text("not keeping your answers")
    answers = json.loads(saved(page, tmp_path / "answers.json").read_text("utf-8"))["answers"]
    assert list(answers.values()) == [{"edit1": "yes", "words": "unsure"}]


def test_a_transcript_stays_text_on_a_phone(visit, tmp_path):
    text = "=1+1 <script src=x>alert(1) <img src=x onerror=alert(2)> 50% & _x_ "
    path, _ = written(audible_run(tmp_path, text=text, tasks=["emotion_editing"]), tmp_path, 1)
    page = visit(path, viewport={"width": 360, "height": 700})
    expect(page.locator("blockquote")).to_contain_text(text)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
