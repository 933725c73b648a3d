"""How often the speaker judge rejects the right voice once a room or a background is added.

python -m tools.benchmarks.speaker_conditions
"""

import numpy as np
from scipy.signal import fftconvolve

from sebench.models.profiles import load_profile
from sebench.questions.voice import CompareSpokenVoice
from tools.fixtures.context import MemoryContext, local_judges
from tools.fixtures.corpus import SHARED, corpus_clip, corpus_rows


def conditions(speech):
    """Each condition's name, and the clips under it."""
    yield "clean", speech
    backgrounds = [corpus_clip(row["path"]).at_16k for row in corpus_rows("backgrounds")]
    noises = [np.resize(backgrounds[index % len(backgrounds)], len(clip)) for index, clip in enumerate(speech)]
    mixed = [clip + noise * clip.std() / noise.std() / 10**0.5 for clip, noise in zip(speech, noises, strict=True)]
    yield "background 10 dB down", mixed
    for room in corpus_rows("rooms"):
        response = corpus_clip(room["path"]).at_16k
        yield f"{room['label']}, RT60 {room['rt60_estimate_s']} s", [fftconvolve(clip, response) for clip in speech]


def main():
    context, speakers = MemoryContext({"speaker": local_judges(load_profile(), SHARED / "models")}), {}
    for row in corpus_rows("en"):
        speakers.setdefault(row["speaker"], []).append(corpus_clip(row["path"]).at_16k)
    for name, outputs in conditions([clips[0] for clips in speakers.values()]):
        answers = [
            context.ask(CompareSpokenVoice(*map(context.add, (clips[0], output, reference))))
            for output, clips in zip(outputs, speakers.values(), strict=True)
            for reference in clips[1:]
        ]
        rejected = np.mean([answer.cosine < answer.threshold for answer in answers])
        print(f"{name}: {rejected:.1%} of {len(answers)} rejected")


if __name__ == "__main__":
    main()
