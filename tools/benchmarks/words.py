"""How often preservation is right, on real recordings with the default recogniser.

python -m tools.benchmarks.words [--clips 20] [--seed 0] [--wrong]
"""

import argparse
from collections import defaultdict

import numpy as np
from threadpoolctl import threadpool_limits

from sebench.audio import RATE
from sebench.models.profiles import load_profile
from sebench.rules import preservation
from tools.fixtures import damage
from tools.fixtures.context import MemoryContext, local_judges, model_files
from tools.fixtures.corpus import corpus_clip, corpus_rows

LEAST_WORDS, MOST_SECONDS = 10, 8
ROLES = ("asr-en", "asr-zh", "activity")
STYLE = {"type": "style", "target_style": "intimate"}  # an edit that leaves the words alone


def load(row, field="path"):
    return corpus_clip(row[field]).at_16k


def spoken_again(language):
    """Kind, transcript, source, output and whether the words are kept."""
    for row in corpus_rows("edits"):
        if row["language"] == language and row["target_text"] and row["task"] != "content":
            yield "a real system's output", row["target_text"], load(row, "source_path"), load(row), True
    acted = [row for row in corpus_rows("emotion") if row["language"] == language]
    neutral = {(row["speaker"], row["transcript"]): row for row in acted if row["label"] == "neutral"}
    for row in acted:
        if (source := neutral.get((row["speaker"], row["transcript"]), row)) is not row:
            yield "acted with another emotion", row["transcript"], load(source), load(row), True


def altered(language, clips, random):
    rows = [
        row
        for row in corpus_rows(language)
        if len(row["transcript"].split() if language == "en" else row["transcript"]) >= LEAST_WORDS
        and row["duration_s"] < MOST_SECONDS
    ]
    speakers = sorted({row["speaker"] for row in rows})
    for speaker in random.permutation(speakers)[:clips]:
        row = random.choice([row for row in rows if row["speaker"] == speaker])
        speech, other = load(row), load(random.choice([row for row in rows if row["speaker"] != speaker]))
        event, bed, room = (load(random.choice(corpus_rows(group))) for group in ("events", "backgrounds", "rooms"))
        around = [speech, damage.beside(speech, event[: 3 * RATE])][:: random.choice([1, -1])]
        kept = {
            "untouched": speech,
            "beside a laugh, cough, breath or sigh": np.concatenate(around),
            "over a background 5 dB down": damage.over_a_bed(speech, bed),
            "in a measured room": damage.in_a_room(speech, room),
        }
        for kind, output in kept.items():
            yield kind, row["transcript"], speech, output, True
        for kind, spoil in damage.DAMAGE.items():
            yield kind, row["transcript"], speech, spoil(speech, other), False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=20, help="of each language, each by another speaker")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--profile", default="laptop")
    parser.add_argument("--wrong", action="store_true", help="list each wrong verdict")
    options = parser.parse_args()
    local, marks = local_judges(load_profile(options.profile)), defaultdict(dict)
    judges = {role: local.load(role) for role in model_files(load_profile(options.profile)).with_used(ROLES)}
    for language in ("en", "zh"):
        cases = (*spoken_again(language), *altered(language, options.clips, np.random.default_rng(options.seed)))
        for kind, text, source, output, kept in cases:
            case = MemoryContext(judges).case(
                {"transcript": text, "language": language, "anchor": STYLE}, source, output
            )
            verdict = preservation.corrected(case)
            right = [
                (verdict.passed and preservation.speech(case).passed) == kept,
                preservation.official(case).passed == kept,
            ]
            marks[kept, kind].setdefault(language, []).append(right)
            if options.wrong and not right[0]:
                print(f"{kind}: {verdict.reason}\n  {text}\n  {preservation.heard(case)}", flush=True)
    print(f"{'Right verdicts':44}{'corrected en':>14}{'zh':>7}{'official en':>14}{'zh':>7}")
    for (kept, kind), found in marks.items():
        cells = [f"{sum(one[rules] for one in side)}/{len(side)}" for rules in (0, 1) for side in found.values()]
        print(f"{'pass' if kept else 'fail'}: {kind:38}{cells[0]:>14}{cells[1]:>7}{cells[2]:>14}{cells[3]:>7}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
