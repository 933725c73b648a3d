"""The trial: a benchmark of real recordings whose right answers are known."""

import subprocess
import sys

from tools.fixtures.corpus import SHARED

MODELS = SHARED / "models"


def build(folder, seed, rounds=5):
    command = [sys.executable, SHARED / "trial/build.py", folder, "--seed", str(seed), "--rounds", str(rounds)]
    subprocess.run(command, check=True, capture_output=True, env={"PYTHONDONTWRITEBYTECODE": "1"})
    return folder


def grade(pairs, *options):
    """`pairs` holds each trial's folder and its run's."""
    command = [sys.executable, SHARED / "trial/grade.py", *(path for pair in pairs for path in pair), *options]
    return subprocess.run(command, capture_output=True, text=True)
