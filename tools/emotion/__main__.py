"""Train a head for the built-in emotion judge, and say how it does on clips that it has not seen.

    python -m tools.emotion clips.csv --out my-models
    sebench score OUTPUTS --judge builtin --models my-models

The table (CSV, TSV or JSONL) needs `path`, `label` and `speaker`. It may have `corpus`, `language` and `use`; a clip
whose `use` is not `train` only checks the head. The bundled head's card holds the command that made it.
"""

import argparse
import hashlib
import sys
from pathlib import Path

from rich.console import Console

from sebench.cli.console import TerminalProgress
from sebench.errors import SebenchError
from sebench.files import write_whole
from sebench.judges.asr.chain import FIRST
from sebench.judges.emotion import HEAD_FILE, Head, recogniser_probe, speaker_probe
from sebench.options import Options
from sebench.questions.emotion import EMOTION_ROLE
from sebench.run.answers import Answers
from sebench.run.workers import serial_blas
from sebench.store.measurements import MemoryStore
from tools.emotion.clips import only_checking, read_clips, swapped, trainable_labels
from tools.emotion.features import extract
from tools.emotion.figures import HeldOut, tables
from tools.emotion.fit import fit


def parse(arguments):
    parser = argparse.ArgumentParser(
        "python -m tools.emotion", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("table", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a folder for --models; gets emotion/head.safetensors")
    parser.add_argument("--without", nargs="+", default=[], metavar="CORPUS", help="only check on these")
    parser.add_argument("--swap", nargs=3, metavar=("CORPUS", "LABEL", "LABEL"), help="mend two labels' mix-up")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--profile", help="as for `sebench score`")
    parser.add_argument("--models", type=Path, help="as for `sebench score`")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--cache", type=Path, default=Path("build/emotion"), help="where features are kept")
    return parser.parse_args(arguments)


def train(given) -> None:
    console, clips = Console(markup=False, highlight=False), read_clips(given.table)
    if given.swap:
        clips = swapped(clips, *given.swap)
    clips = only_checking(clips, given.without)
    labels = trainable_labels(clips)
    if left_out := sorted({clip.label for clip in clips} - set(labels)):
        console.print(f"Left out, with too few clips to train on: {', '.join(left_out)}.")
    clips = [clip for clip in clips if clip.label in labels]
    training = [index for index, clip in enumerate(clips) if clip.use == "train"]
    if len({(clips[index].corpus, clips[index].speaker) for index in training}) < 2:
        raise SebenchError("Training needs a `speaker` column with at least two speakers.")

    options = Options(profile=given.profile, models=given.models, jobs=given.jobs, progress=TerminalProgress())
    answers = Answers(options, MemoryStore())
    with serial_blas:  # so that the same seed gives the same bytes on any number of cores
        features = extract(clips, answers, given.seed, given.cache)
        weights = fit(clips, features, training, labels, given.seed)
        probes = recogniser_probe(answers.local.load(FIRST)), speaker_probe(answers.local.load("speaker"))
        content, path = Head(labels, weights, *probes).to_bytes(), given.out / EMOTION_ROLE / HEAD_FILE
        write_whole(path, content)
        console.print(f"Wrote {path}, with sha256 {hashlib.sha256(content).hexdigest()}.", soft_wrap=True)
        for table in tables(HeldOut(clips, features, training, weights, labels, given.seed)):
            console.print("", table)


if __name__ == "__main__":
    try:
        train(parse(sys.argv[1:]))
    except (SebenchError, OSError) as error:
        sys.exit(str(error))
