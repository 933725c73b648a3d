"""The part of the benchmarks that runs beside torch: `python peer_jobs.py JOB`, with JSON in and out."""

import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import soxr

GREEDY = {"beam_size": 1, "temperature": 0, "without_timestamps": True, "condition_on_previous_text": False}


def convert(checkpoint, out):
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(checkpoint).convert(out, quantization="int8")
    shutil.copyfile(Path(checkpoint, "tokenizer.json"), Path(out, "tokenizer.json"))


def transcribe(model, groups, threads, workers):
    start = time.perf_counter()
    from faster_whisper import WhisperModel

    whisper = WhisperModel(model, device="cpu", compute_type="int8", cpu_threads=threads, num_workers=workers)
    result = {"start_up_seconds": time.perf_counter() - start, "groups": {}}

    def hear(file):
        path, language = file
        try:
            samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        except soundfile.SoundFileError:
            return None
        samples = soxr.resample(samples.mean(axis=1), rate, 16_000)  # as sebench reads, so that only the models differ
        return "".join(segment.text for segment in whisper.transcribe(samples, language, **GREEDY)[0]).strip()

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(hear, next(iter(groups.values()))[:1] * workers))
        for name, files in groups.items():
            start = time.perf_counter()
            texts = list(pool.map(hear, files))
            result["groups"][name] = {"seconds": time.perf_counter() - start, "texts": texts}
    return result


def _transformers(checkpoint, threads):
    import torch
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    model = WhisperForConditionalGeneration.from_pretrained(
        checkpoint, dtype=torch.float32, attn_implementation="eager"
    )
    return model, WhisperFeatureExtractor(feature_size=model.config.num_mel_bins)


def readings(checkpoint, files, threads):
    """For each file, Transformers' greedy text, and the timed words of its pipeline."""
    from transformers import AutoTokenizer, pipeline

    model, extractor = _transformers(checkpoint, threads)
    tokenizer, found = AutoTokenizer.from_pretrained(checkpoint), []
    timed = pipeline("automatic-speech-recognition", model, tokenizer=tokenizer, feature_extractor=extractor)
    for path, language in files:
        samples, _rate = soundfile.read(path, dtype="float32")
        options = {"language": language, "task": "transcribe", "num_beams": 1}
        features = extractor(samples, sampling_rate=16_000, return_tensors="pt").input_features
        text = tokenizer.decode(model.generate(features, **options)[0], skip_special_tokens=True)
        tokenizer.language = {"en": "english", "zh": "chinese"}[language]  # or it parts Mandarin only at spaces
        chunks = timed(samples, return_timestamps="word", generate_kwargs=options)["chunks"]
        found.append({"text": text.strip(), "words": [[chunk["text"], *chunk["timestamp"]] for chunk in chunks]})
    return found


def forward(checkpoint, samples, tokens, out):
    """Save Transformers' log-mel, logits and cross-attention."""
    import torch

    model, extractor = _transformers(checkpoint, 1)
    mel = extractor(np.array(samples, np.float32), sampling_rate=16_000, return_tensors="pt").input_features
    result = model(mel, decoder_input_ids=torch.tensor([tokens]), output_attentions=True)
    attention = [result.cross_attentions[layer][0, head] for layer, head in model.generation_config.alignment_heads]
    np.savez(out, mel=mel[0].T.numpy(), logits=result.logits[0].numpy(), attention=torch.stack(attention).numpy())


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (convert, transcribe, readings, forward)}
    print("\n" + json.dumps(jobs[sys.argv[1]](**json.load(sys.stdin))))
