import pytest

from tests.support import needs_shared
from tools.fixtures import prosody_edits as edits
from tools.fixtures.corpus import corpus_clip, corpus_rows

FILES = {
    "22 kHz": (22_050,),
    "44 kHz float": (44_100, "WAV", "FLOAT"),
    "48 kHz FLAC": (48_000, "FLAC", "PCM_24"),
    "MP3": (24_000, "MP3", "MPEG_LAYER_III"),
    "20 dB quieter": (16_000, "WAV", "PCM_16", -20),
}
WORDS, SPANS = ["one", "two", "three"], [(0.1, 1.2), (1.2, 1.6), (1.6, 2.4)]


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("done", [True, False])
def test_the_corrected_verdicts_do_not_depend_on_the_file(file, done):
    voice, bench = edits.vocoder(), edits.Bench()
    bench.hears(edits.sentence(), WORDS, SPANS)
    for asked, edited in [
        ("faster", voice.speak(tempo=1.08)),
        ("lower", voice.speak(semitones=-0.5)),
        (["two"], voice.stress(SPANS[1], 3, 1, 1)),
    ]:
        output = edits.saved_as(edited if done else voice.speak(), *FILES[file])
        bench.hears(output, WORDS, SPANS)
        assert bench.passes(edits.sentence(), output, asked, " ".join(WORDS))[0] is done, asked


@needs_shared
def test_real_systems_change_speed_and_pitch_by_what_they_were_asked_and_not_otherwise():
    def measured(source, output, asked, name):
        return edits.Bench().verdicts(corpus_clip(source), corpus_clip(output), asked)[0].measures[name].value

    ratios = {"ming_sp1": (1.8, 2), "ming_sp3": (0.72, 0.78), "step_speed": (0.85, 0.9)}
    for row in corpus_rows("edits"):
        unchanged = (0.95, 1.05) if row["task"] in ("content", "speaker", "acoustic") else None
        if bounds := next((bounds for name, bounds in ratios.items() if name in row["path"]), unchanged):
            ratio = measured(row["source_path"], row["path"], "faster", "speech_duration_ratio")
            assert bounds[0] < ratio < bounds[1], row["path"]
    shifts = {"pt1": (2.7, 3.3), "pt4": (-2.5, -0.7)}
    shifts |= dict.fromkeys(("vol4", "sp1", "bgm2", "bgm3", "den1"), (-0.2, 0.2))
    for name, (low, high) in shifts.items():
        pair = (f"edits/ming_{name}_{side}.wav" for side in ("source", "output"))
        assert low < measured(*pair, "higher", "aligned_shift_semitone") < high, name
