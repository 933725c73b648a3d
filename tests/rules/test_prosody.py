import pytest

from tests import prosody_edits as edits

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
