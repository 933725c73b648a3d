"""Right edits, with and without a change that nobody asked for."""

from collections.abc import Callable, Iterator

import numpy as np
import soxr

from tools.trial import effects as fx
from tools.trial.cases import Case, content_anchor, judged, prosody, reverb
from tools.trial.corpus import Corpus
from tools.trial.effects import RATE, Audio


def unasked(corpus: Corpus, turn: int) -> dict[str, tuple[str, Callable[[Audio], Audio]]]:
    """By name: the aspect that it changes, and how."""
    sign, rng = (1, -1)[turn % 2], corpus.rng
    return {
        "other-voice": ("voice", fx.disguise),
        "other-pace": ("pace", lambda x: fx.resynthesise(x, tempo=1.35**sign)),
        "other-pitch": ("pitch", lambda x: fx.resynthesise(x, semitones=4 * sign)),
        "noise-added": (
            "sound",
            lambda x: fx.mix(x, corpus.sound("backgrounds", corpus.choose(["crowd", "music"])), 8),
        ),
        "room-added": ("sound", lambda x: fx.reverberate(x, fx.synthetic_room(0.9, rng))),
        "clipped": ("sound", lambda x: np.clip(x * 20 / np.abs(x).max(), -1, 1)),
        "telephone": ("sound", lambda x: soxr.resample(soxr.resample(x, RATE, 6_000), 6_000, RATE)),
    }


def side_effect_cases(corpus: Corpus, turn: int) -> Iterator[Case]:
    clip, rng, sign = corpus.clip(), corpus.rng, (1, -1)[turn // 2 % 2]
    x, (start, end) = clip.audio, corpus.choose(clip.phrases())
    without = clip.words[:start] + clip.words[end:]
    cut = fx.splice(x, *clip.seconds(start, end), np.zeros(0))
    stress = prosody("stress", stress_words=["".join(clip.words[start:end])], transcript=clip.text)
    edits = [  # the text, the source, a right output, its anchor, and the aspects that must stay
        (
            clip.say(without),
            cut,
            x,
            content_anchor(clip, without, start, start, clip.words[start:end]),
            "voice pace pitch sound",
        ),
        (
            clip.text,
            x,
            fx.resynthesise(x, tempo=1.2**sign),
            prosody("speed", direction="faster" if sign > 0 else "slower"),
            "voice pitch sound",
        ),
        (
            clip.text,
            x,
            fx.resynthesise(x, semitones=2.5 * sign),
            prosody("pitch", direction="higher" if sign > 0 else "lower"),
            "voice pace sound",
        ),
        (clip.text, x, fx.resynthesise(x, stress=clip.seconds(start, end)), stress, "voice pace pitch sound"),
        (clip.text, x, fx.reverberate(x, fx.synthetic_room(1.1, rng)), reverb("large_hall"), "voice pace pitch"),
        (clip.text, x, fx.resynthesise(x, tempo=0.85, semitones=-2), judged(corpus), "voice sound"),
    ]
    for text, source, output, anchor, _ in edits:
        kind = anchor.get("prosody_type") or anchor["type"].replace("style", "emotion")
        yield Case(f"clean/{kind}", text, source, fx.placebo(output, rng), [anchor], {"changed": None}, output)
    for name, (aspect, change) in unasked(corpus, turn).items():
        text, source, output, anchor, _ = corpus.choose([edit for edit in edits if aspect in edit[-1].split()])
        yield Case(f"unasked/{name}", text, source, change(output), [anchor], {"changed": aspect}, output)


MAKERS = (side_effect_cases,)
