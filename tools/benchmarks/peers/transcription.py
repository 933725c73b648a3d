"""Time a peer on lists of files. Both are greedy, with no fallback to sampling, no timestamps and 8-bit weights."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import soundfile
import soxr

RATE = 16_000
POSITIONS, POSITIONS_A_SECOND = 1500, 50
SPARE_POSITIONS = 128  # whisper.cpp's context beyond the clip's end


def faster_whisper(model, groups, threads, workers):
    from faster_whisper import WhisperModel

    whisper = WhisperModel(model, device="cpu", compute_type="int8", cpu_threads=threads, num_workers=workers)
    greedy = {"beam_size": 1, "temperature": 0, "without_timestamps": True, "condition_on_previous_text": False}
    return _timed(lambda samples, language: whisper.transcribe(samples, language, **greedy)[0], groups, workers)


def whisper_cpp(model, groups, threads, workers):
    """With its audio context shortened to each clip."""
    from pywhispercpp.model import Model

    greedy = {"temperature_inc": 0.0, "greedy": {"best_of": 1}, "no_timestamps": True, "n_max_text_ctx": 0}
    unused = [Model(model, n_threads=threads, print_progress=False, **greedy) for _ in range(workers)]
    own = threading.local()  # a model serves one thread

    def segments(samples, language):
        if not hasattr(own, "model"):
            own.model = unused.pop()
        context = min(POSITIONS, math.ceil(len(samples) / RATE * POSITIONS_A_SECOND) + SPARE_POSITIONS)
        return own.model.transcribe(samples, language=language, audio_ctx=context)

    return _timed(segments, groups, workers)


def _timed(segments, groups, workers):
    def text(file):
        path, language = file
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        samples = soxr.resample(samples.mean(axis=1), rate, RATE)  # as sebench reads, so that only the models differ
        return " ".join(segment.text.strip() for segment in segments(samples, language))

    found = {}
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(text, next(iter(groups.values()))[:1] * workers))  # to warm up
        for name, files in groups.items():
            start = time.perf_counter()
            texts = list(pool.map(text, files))
            found[name] = {"seconds": time.perf_counter() - start, "texts": texts}
    return found
