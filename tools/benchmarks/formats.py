"""How often the same speech, saved another way, gets the same verdicts.

python -m tools.benchmarks.formats [--rounds 3] [--trial FOLDER]
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import soundfile

import sebench
from sebench import audio
from tools.benchmarks.commands import add_common_options
from tools.trial.build import build, chosen_recordings

# name: the rate (None keeps it), gain, channels, suffix and subtype
FORMATS = {
    **{f"{rate / 1000:g} kHz": (rate, 1, 1, "wav", "PCM_16") for rate in (16_000, 22_050, 24_000, 44_100, 48_000)},
    "PCM 24": (None, 1, 1, "wav", "PCM_24"),
    "float": (None, 1, 1, "wav", "FLOAT"),
    "float at int16 scale": (None, 32_768, 1, "wav", "FLOAT"),
    "stereo": (None, 1, 2, "wav", "PCM_16"),
    "FLAC": (None, 1, 1, "flac", "PCM_16"),
    "MP3": (None, 1, 1, "mp3", "MPEG_LAYER_III"),
    "20 dB quieter": (None, 0.1, 1, "wav", "PCM_16"),
}


def agreement(outputs, scratch, **options):
    """For each format, the ids whose verdicts changed; and how many readable outputs there are."""
    first = sebench.score(outputs, out=scratch / "run", **options)
    readable = {sample.key: sample for sample in first.samples if sample.output_hash}
    changed = {}
    for name, (rate, gain, channels, suffix, subtype) in FORMATS.items():
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            for key, sample in readable.items():
                clip = audio.decode(Path(first.info.files[key].output))
                samples = np.clip(clip.resampled(rate or clip.rate), -1, 1) * gain
                path = Path(folder, f"{sample.sample_id}.{suffix}")
                soundfile.write(path, np.repeat(samples[:, None], channels, axis=1), rate or clip.rate, subtype)
            again = sebench.score(folder, out=scratch / name, **options)
        changed[name] = [
            sample.sample_id
            for sample in again.samples
            if (before := readable.get(sample.key))
            and (sample.target, sample.preservation) != (before.target, before.preservation)
        ]
    return changed, len(readable)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=104)
    parser.add_argument("--trial", type=Path, help="one that is built already")
    add_common_options(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SEBENCH_CACHE_DIR"] = scratch
        trial = options.trial or build(
            Path(scratch, "trial"), chosen_recordings(options), "main", options.seed, options.rounds
        )
        changed, total = agreement(
            trial / "outputs", Path(scratch), data=trial, models=options.models, jobs=options.cores
        )
    for name, ids in changed.items():
        print(f"{name:22} {1 - len(ids) / total:7.1%} of {total}  {' '.join(ids)}")


if __name__ == "__main__":
    main()
