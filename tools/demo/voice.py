"""Kokoro-82M, with the time of each phoneme and a cache on disk."""

import hashlib
import json
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download

from tools.demo.sounds import RATE
from tools.demo.take import Take

MODEL, REVISION = "onnx-community/Kokoro-82M-v1.0-ONNX", "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
MODEL_RATE, FRAME_SECONDS = 24_000, 0.025
LEAD_SECONDS = 0.075  # the sound runs this far ahead of the predicted durations
DURATIONS = "/encoder/Clip_output_0"
MARGIN_SECONDS = 0.15


class Kokoro:
    def __init__(self, voices: Path, cache: Path):
        self.voices, self.cache = voices, cache
        cache.mkdir(parents=True, exist_ok=True)

    def say(self, text, voice, speed=1.0):
        phonemes = self._phonemes(text, voice)
        path = self.cache / f"{hashlib.sha256(f'{phonemes}|{voice}|{speed}'.encode()).hexdigest()[:16]}.npz"
        if not path.exists():
            wave, frames = self._run(phonemes, voice, speed)
            np.savez(path, wave=wave, frames=frames)
        spoken = np.load(path)
        samples = soxr.resample(spoken["wave"].ravel().astype(float), MODEL_RATE, RATE)
        loud, margin = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max()), int(MARGIN_SECONDS * RATE)
        first = max(loud[0] - margin, 0)
        starts = np.cumsum(spoken["frames"].ravel()) * FRAME_SECONDS - LEAD_SECONDS - first / RATE

        def span(word):
            sounds = self._phonemes(word, voice)
            index = phonemes.index(sounds)
            return starts[index], starts[index + len(sounds)]

        samples = samples[first : loud[-1] + margin]
        return Take(samples * 0.06 / samples.std(), text, voice, span)

    def _phonemes(self, text, voice):
        return self._readers["zh" if voice.startswith("z") else "en"](text)[0]

    @cached_property
    def _readers(self):
        from misaki import espeak, zh

        return {"en": espeak.EspeakG2P("en-us"), "zh": zh.ZHG2P()}

    @cached_property
    def _session(self):
        model = onnx.load(hf_hub_download(MODEL, "onnx/model.onnx", revision=REVISION))
        model.graph.output.append(onnx.helper.make_empty_tensor_value_info(DURATIONS))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(model.SerializeToString(), options)

    def _run(self, phonemes, voice, speed):
        tokenizer = Path(hf_hub_download(MODEL, "tokenizer.json", revision=REVISION))
        vocabulary = json.loads(tokenizer.read_text("utf-8"))["model"]["vocab"]
        # A voice holds one style for each length of sentence.
        styles = np.fromfile(self.voices / f"{voice}.bin", np.float32).reshape(-1, 1, 256)
        tokens = np.array([[0, *(vocabulary.get(sound, vocabulary[" "]) for sound in phonemes), 0]])
        feed = {"input_ids": tokens, "style": styles[len(phonemes)], "speed": np.float32([speed])}
        return self._session.run(["waveform", DURATIONS], feed)
