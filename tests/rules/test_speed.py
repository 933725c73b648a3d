import numpy as np
import pytest

from sebench.audio import RATE
from sebench.questions.prosody import CompareTiming, Timing
from tools.fixtures import prosody_edits as edits

SURROUNDINGS = {
    "none": lambda samples: samples,
    "silence": lambda samples: edits.pad(samples, 1, 2),
    "hall": lambda samples: edits.reverberate(samples, edits.hall(1.2, np.random.default_rng(0))),
    "music": lambda samples: edits.mix(edits.pad(samples, 1, 1), edits.chord(), 0),
    "words removed": lambda samples: edits.splice(samples, (0.9, 1.3)),
    "words added": lambda samples: edits.splice(samples, (1, 1), edits.sentence("en_higher")[8000:20_000]),
}


def ratio(source, output):
    return edits.Bench().verdicts(source, output, "faster")[0].measures["speech_duration_ratio"].value


@pytest.mark.parametrize("tempo", [0.6, 1, 1.15])
@pytest.mark.parametrize("surrounding", SURROUNDINGS)
@pytest.mark.parametrize("name", ["en_slower", "zh_faster"])
def test_the_ratio_is_that_of_the_speech(name, surrounding, tempo):
    output = SURROUNDINGS[surrounding](edits.overlap_add(edits.sentence(name), tempo))
    assert ratio(edits.sentence(name), output) == pytest.approx(1 / tempo, rel=0.035)


def test_silence_is_not_speed():
    plain, padded = edits.sentence(), np.pad(edits.sentence(), (0, round(0.3 * RATE)))
    assert edits.Bench().passes(plain, padded, "slower") == (False, True)
    assert edits.Bench().passes(padded, plain, "faster") == (False, True)


def test_changed_words_are_not_speed():
    source = edits.sentence()
    assert edits.Bench().passes(source, SURROUNDINGS["words removed"](source), "faster") == (False, True)
    quicker_but_longer = SURROUNDINGS["words added"](edits.overlap_add(source, 1.15))
    assert edits.Bench().passes(source, quicker_but_longer, "faster") == (True, False)


def test_several_pauses_slow_the_speech_but_one_does_not():
    def spoken(*pauses):
        names = "en_slower", "en_higher", "zh_faster"
        return np.concatenate(
            [edits.pad(edits.sentence(name), gap, 0) for name, gap in zip(names, pauses, strict=True)]
        )

    assert edits.Bench().passes(spoken(0, 0, 0), spoken(0, 0.5, 0.5), "slower") == (True, True)
    assert edits.Bench().passes(spoken(0, 0, 0), spoken(0, 1, 0), "slower") == (False, True)


@pytest.mark.parametrize(
    ("direction", "value", "passed"),
    [("faster", 0.95, True), ("faster", 0.9501, False), ("slower", 1.05, True), ("slower", 1.0499, False)],
)
def test_the_threshold_itself_passes(direction, value, passed):
    bench, source = edits.Bench(), edits.sentence()
    bench.context.answers[CompareTiming(*[bench.context.add(source)] * 2)] = Timing(1, value, value)
    assert bench.passes(source, source, direction) == (passed, passed)


def test_a_second_of_silence_is_not_faster():
    assert edits.Bench().passes(edits.sentence(), np.zeros(RATE), "faster") == (False, True)
