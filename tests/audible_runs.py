"""Made-up runs with audio on disk, and ways to read and open the pages made from them."""

import base64
import io
import json
import os
import re
import shutil
import zlib
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import soundfile
from msgspec import structs

from sebench import audio
from sebench.benchmarks.edits import ASPECTS
from sebench.benchmarks.formats import read_samples
from sebench.files import file_marks
from sebench.report.html import comparison_page, run_page
from sebench.report.tables.breakdown import breakdown
from sebench.report.tables.report import run_report
from sebench.run.folder import write_run
from sebench.run.records import DatasetRow, Run, SampleFiles
from sebench.run.summary import summarise
from tests.made_up_runs import made_up_run

TABLE = """id,source,text,target_text,speed,pitch,volume,voice,emotion,emotion_description,style,room,Codec,"a,b"
same,source.wav,The red boat sailed north,,,,,,,,,,opus,1
same2,source.wav,The red boat sailed north,,,,,,,,,,encodec,2
sites,source.wav,The red boat sailed north,The blue boat sailed south,,,,,,,,,opus,1
speed,source.wav,The red boat sailed north,,1.3,,,,,,,,opus,1
pitch,source.wav,The red boat sailed north,,,-3,,,,,,,opus,1
volume,source.wav,The red boat sailed north,,,,-6,,,,,,opus,1
emotion,source.wav,The red boat sailed north,,,,,,smug,Pleased with oneself.,,,opus,1
style,source.wav,The red boat sailed north,,,,,,,,sports commentary,,opus,1
several,source.wav,The red boat sailed north,,,,louder,voice.wav,,,,0.6,opus,1
"""


def tone(hertz, seconds=0.5):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * audio.RATE)) / audio.RATE)


def named_tone(name, seconds=0.5):
    return tone(120 + zlib.crc32(name.encode()) % 200_000 / 1000, seconds)


def write_settled(path, samples):
    """With a time stamp old enough for `file_marks` to trust."""
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, audio.RATE)
    os.utime(path, (1e9, 1e9))


def audible_run(root, name="system", size=24, sound=named_tone, **options):
    """Written to `root/results/name`, with its outputs in `root/name`. Runs under one root share their sources."""
    return _with_audio(made_up_run(size=size, name=name, **options), root, name, sound)


def table_run(root):
    """Of the rows of TABLE, with made-up verdicts and audio."""
    for name in ("source.wav", "voice.wav"):
        write_settled(root / name, tone(200))
    (root / "table.csv").write_text(TABLE, "utf-8")
    run = made_up_run(size=1, tasks=["style_editing"], missing=0, skill=2, care=1)
    samples, dataset = [], []
    for one in read_samples(root / "table.csv"):
        kept = {aspect: True for aspect in ASPECTS if one.keeps(aspect)}
        own = {"sample_id": one.sample_id, "task": one.task, "kept": kept, "kept_reasons": dict.fromkeys(kept, "Kept.")}
        samples.append(structs.replace(run.samples[0], **own))
        dataset.append(DatasetRow(one.row, one.sample_id))
    summary = summarise(samples, dataset, run.summary.setup, {})
    return _with_audio(replace(run, summary=summary, samples=samples, dataset=dataset), root, "system", named_tone)


def _with_audio(run, root, name, sound):
    samples, dataset, files, marks, ids = [], [], {}, {}, {}

    def place(path):
        if str(path) not in ids:
            if not path.exists():
                write_settled(path, sound(f"{path.parent.name}/{path.name}"))
            clip = audio.decode(path)
            ids[str(path)], marks[str(path)] = clip.id, (file_marks(str(path)), clip.seconds)
        return str(path)

    for sample, entry in zip(run.samples, run.dataset, strict=True):
        source = place(root / "data" / f"{entry.source_hash}.wav")
        output = sample.output_hash and place(root / name / f"{sample.sample_id}.wav")
        reference = place(root / "data" / "reference.wav") if "reference_wav" in str(entry.row) else None
        samples.append(structs.replace(sample, output_hash=ids.get(output)))
        dataset.append(structs.replace(entry, source_hash=ids[source], reference_hash=ids.get(reference)))
        files[sample.key] = SampleFiles(source, output, reference)
    paths = {"outputs": str(root / name), "data": str(root / "data"), "notes": [f"A warning about {root}."]}
    info = structs.replace(run.info, files=files, recordings=marks, **paths)
    write_run(run := replace(run, folder=root / "results" / name, samples=samples, dataset=dataset, info=info))
    return run


def page_data(html):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', html)[1])


def embedded_clip(html, number):
    text = re.search(rf'id="mp3-{number}">(.*?)</script>', html)[1]
    return audio.from_samples(*soundfile.read(io.BytesIO(base64.b64decode(text))))


def pitch_of(clip):
    return np.abs(np.fft.rfft(clip.samples, 4 * clip.rate)).argmax() / 4


def page_of(run, path=None, progress=None):
    return run_page(run_report(breakdown(run)), path, progress)


def written(subject, folder):
    """The page of a run or a comparison."""
    path = folder / "report.html"
    path.write_text((page_of if isinstance(subject, Run) else comparison_page)(subject, path), "utf-8")
    return path


def listed(page):
    return page.locator(".sample").evaluate_all("rows => rows.map(row => row.dataset.id)")


def plays(player):
    """Whether its clock advances within two seconds."""
    script = """audio => new Promise(done => {
        audio.ontimeupdate = () => done(true);
        if (audio.currentTime) done(true);
        setTimeout(done, 2000, false);
    })"""
    return player.locator("audio").evaluate(script)


def click_play(player):
    """On the browser's own button."""
    player.locator("audio").evaluate("audio => new Promise(done => audio.readyState ? done() : audio.oncanplay = done)")
    player.locator("audio").click(position={"x": 26, "y": 18})
    assert plays(player)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--mute-audio"])
        yield browser
        browser.close()
