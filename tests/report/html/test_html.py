import base64
import io
import os
import shutil
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
import soundfile
from msgspec import structs
from scipy.signal import correlate

from sebench import audio, demo
from sebench.progress import Progress
from sebench.report.comparison.differences import compare_runs
from sebench.report.html import clips, comparison_page, playlist, traces
from sebench.run.folder import as_run
from tools.fixtures.audible_runs import (
    audible_run,
    embedded_clip,
    page_data,
    page_of,
    pitch_of,
    table_run,
    tone,
    write_settled,
)
from tools.fixtures.made_up_runs import HOSTILE, made_up_run


def output_clip(data, sample_id, run=0):
    card = next(card for card in data["samples"] if card["id"] == sample_id)
    return data["clips"][card["outcomes"][run]["clip"]]


def test_the_chart_and_the_list_agree_with_the_summary():
    run = made_up_run(size=150, missing=0.1)
    data = page_data(page_of(run, None))
    assert [row["task"] + "_editing" for row in data["tasks"]] == list(run.summary.tasks)
    for row, rates in zip(data["tasks"], run.summary.tasks.values(), strict=True):
        own = row["runs"][0]
        assert (own["target"]["bounds"][0], own["joint"]["bounds"][0]) == (rates.target.rate, rates.joint.rate)
        listed = Counter(card["outcomes"][0]["cause"] for card in data["samples"] if card["task"] == row["task"])
        assert (listed["pass"], listed["pass"] + listed["imprecise"]) == (rates.precise.passed, rates.joint.passed)
        assert own["precise"]["bounds"][0] == rates.precise.rate


def test_a_breakdown_counts_the_samples_that_its_filter_finds():
    data = page_data(page_of(made_up_run(size=300), None))
    assert {"language", "target_emotion", "combo_type", "source_dataset"} <= data["breakdowns"].keys()
    assert "edit_type" not in data["breakdowns"]  # every made-up edit is a replacement
    for field, rows in data["breakdowns"].items():
        counts = Counter((card["task"], card["fields"].get(field)) for card in data["samples"])
        assert all(counts[row["task"], row["value"]] == row["samples"] for row in rows)


def test_the_official_rules_can_lead():
    run = made_up_run(size=150)
    data = page_data(page_of(replace(run, info=structs.replace(run.info, rules="official")), None))
    passed = {card["id"] for card in data["samples"] if card["outcomes"][0]["cause"] == "pass"}
    assert passed == {sample.sample_id for sample in run.samples if sample.official.joint}
    assert passed != {sample.sample_id for sample in run.samples if sample.joint}
    assert data["labels"]["rules"][data["rules"]] == "official rules, substitute judges"


def test_each_embedded_clip_is_the_samples_own(tmp_path):
    run = audible_run(tmp_path, missing=0)
    html = page_of(run, tmp_path / "report.html")
    data = page_data(html)
    for card in data["samples"]:
        files = run.info.files[f"{card['task']}_editing/{card['id']}"]
        numbers = card["source"], card.get("reference"), card["outcomes"][0]["clip"]
        for number, path in zip(numbers, (files.source, files.reference, files.output), strict=True):
            assert (number is None) == (path is None)
            if path:
                heard = pitch_of(embedded_clip(html, data["clips"][number]["mp3"]))
                assert heard == pytest.approx(pitch_of(audio.decode(Path(path))), abs=0.5)


def test_failures_of_every_task_are_embedded_first_and_the_rest_is_linked(tmp_path, monkeypatch):
    monkeypatch.setattr(playlist, "MAX_EMBEDDED_SAMPLES", 10)
    root, out = tmp_path / "a #1 100% 音", tmp_path / "pages" / "report.html"
    run = audible_run(root, size=60, skill=0.4, missing=0)
    html = page_of(run, out)
    data = page_data(html)
    first, rest = data["samples"][:10], data["samples"][10:]
    assert all(card["embedded"] and card["outcomes"][0]["cause"] != "pass" for card in first)
    assert {card["task"] + "_editing" for card in first} == {one.task for one in run.samples if not one.precise}
    for card in rest:
        link = output_clip(data, card["id"])["link"]
        assert Path(os.path.normpath(out.parent / unquote(link))) == root / "system" / f"{card['id']}.wav"
        assert "#" not in link
    assert str(tmp_path) not in html


def test_long_clips_cannot_make_the_page_too_big_to_send(tmp_path, monkeypatch):
    monkeypatch.setattr(playlist, "MAX_EMBEDDED_SECONDS", 4)
    found = page_data(page_of(audible_run(tmp_path), None))["clips"]
    assert 3 <= sum(clip["seconds"] for clip in found if "mp3" in clip) <= 4


def test_a_page_that_embeds_everything_names_no_folder(tmp_path):
    html = page_of(audible_run(tmp_path / "private-folder"), tmp_path / "report.html")
    assert "private-folder" not in html
    assert ".wav" not in str(page_data(html))


@pytest.mark.parametrize("embedded", [200, 1])
def test_audio_that_moved_or_changed_is_said_so_and_not_played(tmp_path, monkeypatch, embedded):
    monkeypatch.setattr(playlist, "MAX_EMBEDDED_SAMPLES", embedded)
    run = audible_run(tmp_path, missing=0)
    moved, changed, emptied, copied = (Path(run.info.files[sample.key].output) for sample in run.samples[-4:])
    moved.rename(tmp_path / "elsewhere.wav")
    write_settled(changed, tone(500))  # the same size and time stamp
    emptied.write_bytes(b"")
    Path(shutil.copy(copied, tmp_path / "copy.wav")).replace(copied)
    notes = []
    progress = type("Notes", (Progress,), {"note": staticmethod(notes.append)})()
    data = page_data(page_of(run, None, progress))
    assert output_clip(data, moved.stem) == {"problem": "is no longer where it was when it was scored"}
    assert output_clip(data, changed.stem) == {"problem": "has changed since it was scored"}
    assert output_clip(data, emptied.stem) == {"problem": "has changed since it was scored, and now is an empty file"}
    assert "problem" not in output_clip(data, copied.stem)
    assert data["audioNotes"][-1].startswith("3 audio files moved or changed")
    assert notes[-1].startswith("3 audio files moved or changed")


def test_untouched_linked_audio_is_not_decoded(tmp_path, monkeypatch):
    run, decoded, decode = audible_run(tmp_path), [], audio.decode
    monkeypatch.setattr(playlist, "MAX_EMBEDDED_SAMPLES", 1)
    monkeypatch.setattr(audio, "decode", lambda path: decoded.append(path) or decode(path))
    page_of(run, None)
    assert 2 <= len(decoded) <= 3


@pytest.mark.parametrize("samples", [np.full(1, 0.5), np.zeros(8000), tone(200, 12)], ids=["one", "silent", "long"])
def test_odd_clips_are_embedded(tmp_path, samples):
    run = audible_run(tmp_path, size=2, sound=lambda _: samples, tasks=["prosody_editing"], missing=0)
    html = page_of(run, None)
    assert embedded_clip(html, 0).seconds == pytest.approx(len(samples) / audio.RATE, abs=0.3)
    assert 1 <= len(base64.b64decode(page_data(html)["clips"][0]["traces"]["level"])) <= traces.MAX_POINTS


@pytest.mark.parametrize("quality", [clips.FOR_READERS, clips.FOR_LISTENERS])
def test_compressed_speech_is_whole_and_close_to_the_original(quality):
    clip = audio.decode(path := min(demo.SYSTEMS["good"].rglob("*.flac")))
    encoded, _ = clips.encode_all([clips.Recording(clip.id, str(path))], quality, Progress())
    decoded, rate = soundfile.read(io.BytesIO(mp3 := encoded[clip.id].mp3))
    original = clip.resampled(rate)
    error = decoded[correlate(decoded, original, "valid").argmax() :][: len(original)] - original
    assert 20 * np.log10(original.std() / error.std()) > 15
    assert 8 * len(mp3) / (1000 * quality.kbps) == pytest.approx(clip.seconds, abs=0.15)  # a browser's estimate


def test_traces_give_the_level_and_the_pitch():
    voice = sum(tone(200 * harmonic, 1) for harmonic in (1, 2, 3)) / 3
    found = traces.traces(audio.from_samples(np.concatenate([voice, np.zeros(8000)]), audio.RATE), with_pitch=True)
    middle, end = round(0.5 / found.step), round(1.4 / found.step)
    assert traces.LEVEL_FLOOR_DB + found.level[middle] / 2 == pytest.approx(20 * np.log10(voice.std()), abs=1)
    assert traces.PITCH_FLOOR_HZ * 2 ** (found.pitch[middle] / 60) == pytest.approx(200, rel=0.02)
    assert (found.level[end], found.pitch[end]) == (0, 0)


def test_a_comparison_puts_the_flips_first_and_keeps_each_output_with_its_run(tmp_path):
    runs = [audible_run(tmp_path, name, seed=seed, missing=0) for seed, name in enumerate(("old", "new"))]
    html = comparison_page(compare_runs(runs), tmp_path / "report.html")
    data = page_data(html)
    pairs = zip(runs[0].samples, runs[1].samples, strict=True)
    flips = {old.sample_id for old, new in pairs if (old.joint, old.precise) != (new.joint, new.precise)}
    assert {card["id"] for card in data["samples"][: len(flips)]} == flips
    for number, name in enumerate(("old", "new")):
        sample_id = data["samples"][0]["id"]
        heard = pitch_of(embedded_clip(html, output_clip(data, sample_id, number)["mp3"]))
        assert heard == pytest.approx(pitch_of(audio.decode(tmp_path / name / f"{sample_id}.wav")), abs=0.5)


def test_a_comparison_on_common_samples_charts_only_those():
    whole, english = made_up_run(name="whole"), made_up_run(name="english", seed=1, languages=["en"])
    data = page_data(comparison_page(compare_runs([whole, english], common=True), None))
    assert len(data["samples"]) == len(english.samples)
    charted = [row["runs"][0]["joint"]["bounds"][0] for row in data["tasks"]]
    assert charted == [rates.languages["en"].joint.rate for rates in whole.summary.tasks.values()]


def test_a_comparison_says_why_it_has_no_precise_headline():
    def note(*runs):
        return page_data(comparison_page(compare_runs(runs), None))["headlines"][-1][0]["note"]

    stored = as_run(Path(__file__).parents[2] / "stored" / "format-1" / "run")
    assert note(stored, stored) == "not measured"
    assert "for want of a judge" in note(made_up_run(size=20), made_up_run(size=20, speaker_model=False))


def test_a_tables_own_columns_become_breakdowns(tmp_path):
    data = page_data(page_of(table_run(tmp_path), None))
    assert list(data["breakdowns"]) == ["prosody_type", "direction", "a,b", "codec"]
    assert [(row["task"], row["value"]) for row in data["breakdowns"]["codec"]] == [
        ("no-edit", "encodec"),
        ("no-edit", "opus"),
    ]
    assert next(card["plots"] for card in data["samples"] if card["id"] == "volume") == ["level"]


def test_users_text_adds_no_tag():
    def tags(text):
        found, parser = [], HTMLParser()
        parser.handle_starttag = lambda tag, _: found.append(tag)
        parser.feed(page_of(made_up_run(size=20, text=text, name=f"{text}run"), None))
        return found

    assert tags(HOSTILE + "</title><!--<script>{script}") == tags("")
