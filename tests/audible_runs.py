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
from sebench.files import file_marks
from sebench.run.folder import write_run
from sebench.run.records import SampleFiles
from tests.made_up_runs import made_up_run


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
    run = made_up_run(size=size, name=name, **options)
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


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--mute-audio"])
        yield browser
        browser.close()
