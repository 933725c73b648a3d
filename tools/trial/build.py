"""Build a benchmark in the release's layout from real recordings, with every right answer known.

python -m tools.trial.build FOLDER --corpus LibriSpeech/test-clean --corpus data_aishell [--set tricks] [--seed 0]
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tools.fixtures.corpus import if_shared
from tools.trial import manner, side_effects, tricks, words
from tools.trial.cases import Case
from tools.trial.corpus import Corpus
from tools.trial.effects import RATE, Audio
from tools.trial.recordings import LANGUAGES, SOUNDS, Recordings, Row, load

SETS = {
    "main": (
        words.content_cases,
        manner.speaker_cases,
        manner.prosody_cases,
        manner.acoustic_cases,
        words.preservation_cases,
    ),
    "tricks": tricks.MAKERS,
    "side-effects": side_effects.MAKERS,
}


def save(path: Path, audio: Audio | bytes, rate: int = RATE) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(audio, bytes):
        path.write_bytes(audio)
    elif not len(audio) or np.isnan(audio).any():
        soundfile.write(path, audio, rate, "FLOAT")
    else:
        audio = soxr.resample(audio, RATE, rate)
        soundfile.write(path, audio / max(1, np.abs(audio).max() / 0.99), rate)


def write_lines(path: Path, rows: list[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def write(case: Case, language: str, number: int, root: Path, rng: np.random.Generator) -> tuple[Row, Row]:
    """Save a case's audio and return its dataset row and its truth row."""
    task = f"{case.anchors[0]['type']}_editing" if len(case.anchors) == 1 else "compositional_editing"
    sample_id = f"trial.{language}__{number:04d}"
    source, reference = (f"data/{task}/audio/{folder}/{sample_id}.wav" for folder in ("source", "reference"))
    save(root / source, case.source)
    if case.reference is not None:
        save(root / reference, case.reference)
    if case.output is not None:
        save(root / "outputs" / task / f"{sample_id}.wav", case.output, int(rng.choice([16_000, 24_000, 44_100])))
    paths = {
        "speaker": {"source_wav": source, "reference_wav": reference},
        "acoustic": {"target_reference_path": reference},
    }
    anchors = [anchor | paths.get(anchor["type"], {}) for anchor in case.anchors]
    row = {
        "sample_id": sample_id,
        "task": task,
        "audio_path": source,
        "instruction": "Apply the anchor's edit.",
        "transcript": case.transcript,
        "language": language,
        "source_dataset": "trial",
        "duration_tag": "short",
        "source_duration_sec": round(len(case.source) / RATE, 3),
        "benchmark_version": "v1.1",
    }
    if task == "compositional_editing":
        row |= {
            "difficulty": "two_way",
            "combo_type": "+".join(a["type"] for a in anchors),
            "components": [
                {"component_type": a["type"], "edit_type": f"{a['type']}_editing", "anchor": a} for a in anchors
            ],
        }
    else:
        row |= {"anchor": anchors[0]} | ({"reference_audio_path": reference} if task == "speaker_editing" else {})
    return row, {"sample_id": sample_id, "language": language, "kind": case.kind, "expect": case.expect}


def build(root: Path, recordings: Recordings, name: str = "main", seed: int = 0, rounds: int = 5) -> Path:
    """In each language that has speech. The folder appears whole or not at all, so one that exists can be reused."""
    if root.exists():
        raise SystemExit(f"{root} exists already. Name a new folder.")
    root.parent.mkdir(parents=True, exist_ok=True)
    rng, files = np.random.default_rng(seed), {}
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        partial = Path(scratch, root.name)
        for language in filter(recordings.get, LANGUAGES):
            corpus = Corpus(recordings, language, rng)
            made = [case for turn in range(rounds) for make in SETS[name] for case in make(corpus, turn)]
            if name == "main":
                made += [*words.system_cases(corpus), *manner.broken_cases(corpus)]
            for number, index in enumerate(rng.permutation(len(made))):
                row, truth = write(made[index], language, number, partial, rng)
                files.setdefault(f"data/{row['task']}/samples.jsonl", []).append(row)
                files.setdefault("truth.jsonl", []).append(truth)
        for file, rows in files.items():
            write_lines(partial / file, rows)
        return partial.rename(root)


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpus",
        type=Path,
        action="append",
        help="a LibriSpeech folder, an AISHELL folder, or a JSONL manifest with `path`, `transcript`, `speaker` and "
        "perhaps `word_times`; may be given again, as for a second language",
    )
    parser.add_argument(
        "--sounds", type=Path, help=f"holds folders named {', '.join(SOUNDS)}; what it lacks is synthesised"
    )


def chosen_recordings(options: argparse.Namespace) -> Recordings:
    if not options.corpus and not if_shared("corpus"):
        raise SystemExit("Name the speech to build from with --corpus, such as LibriSpeech's test-clean folder.")
    return load(options.corpus or [if_shared("corpus")], options.sounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="new folder for data/, outputs/ and truth.jsonl")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", choices=SETS, default="main")
    parser.add_argument("--rounds", type=int, default=5, help="cases of each kind in each language")
    add_corpus_options(parser)
    options = parser.parse_args()
    build(options.root, chosen_recordings(options), options.set, options.seed, options.rounds)
    print(f"{len((options.root / 'truth.jsonl').read_bytes().splitlines())} samples in {options.root}")


if __name__ == "__main__":
    main()
