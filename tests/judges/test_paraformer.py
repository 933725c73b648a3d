"""Through real sherpa-onnx, on a graph with Paraformer's interface that writes one token for each beep."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from sebench.audio import RATE
from sebench.errors import JudgeUnavailableError
from sebench.judges.asr.paraformer import ParaformerJudge
from sebench.judges.judge import Model
from sebench.questions.speech import Transcribe
from tools.fixtures.context import MemoryContext

TOKENS = ["<blank>", "<s>", "</s>", "你", "好", "o@@", "k"]
HERTZ = {"你": 300, "好": 1000, "o@@": 2500, "k": 5500}
MEL_BAND = {"你": 10, "好": 27, "o@@": 48, "k": 69}
GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
beeps (float[N, T, 560] speech, int32[N] speech_lengths)
    => (float[N, L, 7] logits, int32[N] token_num, float[N, U] us_alphas, float[N, U] us_cif_peak)
<int64[1] zero = {0}, int64[1] one = {1}, int64[1] last = {-1}, int64[2] flat = {1, -1}, float loud = {20},
 int64[4] shift = {0, 1, 0, -1}, int64[6] thrice = {0, 0, 0, 0, 0, 2}, int64[4] tail = {0, 0, 0, 1},
 float[1, 1, 7] end = {0, 0, 1, 0, 0, 0, 0}, float closing = {CLOSING}, int64[1] two = {2}> {
    scores = MatMul(speech, bands)
    top = ReduceMax<axes = [2], keepdims = 0>(scores)
    is_on = Greater(top, loud)
    on = Cast<to = 1>(is_on)
    before = Pad(on, shift)
    change = Sub(on, before)
    onsets = Relu(change)
    row = Squeeze(onsets, zero)
    chosen = Cast<to = 9>(row)
    written = Compress<axis = 1>(scores, chosen)
    heard = CHECK(written)
    logits = Concat<axis = 1>(heard, end)
    count = Shape<start = 1, end = 2>(logits)
    token_num = Cast<to = 6>(count)
    column = Unsqueeze(onsets, two)
    spread = Pad(column, thrice)
    us_alphas = Reshape(spread, flat)
    us_cif_peak = Pad(us_alphas, tail, closing)
}
"""


def write_model(folder, peaks_agree=True, throws_on_silence=False, **facts):
    # The real graph throws when it hears no token, as taking the first of none does here.
    check = "Gather<axis = 1>(written, zero)" if throws_on_silence else "Identity(written)"
    model = onnx.parser.parse_model(GRAPH.replace("CLOSING", str(int(peaks_agree))).replace("CHECK(written)", check))
    bands = np.zeros((560, len(TOKENS)), np.float32)
    for token, band in MEL_BAND.items():
        bands[3 * 80 + band, TOKENS.index(token)] = 1
    model.graph.initializer.append(numpy_helper.from_array(bands, "bands"))
    facts = {
        **{"model_type": "paraformer", "vocab_size": "7", "lfr_window_size": "7", "lfr_window_shift": "6"},
        **{"neg_mean": ",".join("0" * 560), "inv_stddev": ",".join("1" * 560), **facts},
    }
    helper.set_model_props(model, {key: value for key, value in facts.items() if value is not None})
    onnx.save(model, folder / "model.onnx")
    (folder / "tokens.txt").write_text("".join(f"{token} {index}\n" for index, token in enumerate(TOKENS)), "utf-8")
    return Model("beeps", folder, "0", {})


def beeps(seconds, tokens_by_start):
    samples = np.zeros(int(seconds * RATE), np.float32)
    for start, token in tokens_by_start.items():
        tone = 0.5 * np.sin(2 * np.pi * HERTZ[token] * np.arange(RATE // 5) / RATE)
        samples[int(start * RATE) :][: len(tone)] = tone * np.hanning(len(tone)) ** 0.25
    return samples


def transcribe(model, samples):
    context = MemoryContext({"asr-zh": ParaformerJudge(model)})
    return context.ask(Transcribe(context.add(samples), "zh"))


def test_characters_run_to_the_next_one_or_to_a_pause(tmp_path):
    reading = transcribe(write_model(tmp_path), beeps(3, {0.5: "你", 0.9: "好", 2.6: "好"}))
    assert reading.text == "你好好"
    assert [word.text for word in reading.words] == ["你", "好", "好"]
    first, second, third = reading.words
    assert [word.start for word in reading.words] == pytest.approx([0.5, 0.9, 2.6], abs=0.08)
    assert (first.end, second.end, third.end) == (second.start, pytest.approx(second.start + 0.6), 3)


def test_the_parts_of_an_english_word_are_one_word(tmp_path):
    reading = transcribe(write_model(tmp_path), beeps(2, {0.3: "好", 0.8: "o@@", 1.2: "k"}))
    assert reading.text.split() == [word.text for word in reading.words] == ["好", "ok"]
    assert (reading.words[1].start, reading.words[1].end) == pytest.approx((0.8, 1.8), abs=0.08)


def test_empty_timestamps_keep_the_text_and_give_null_times(tmp_path):
    reading = transcribe(write_model(tmp_path, peaks_agree=False), beeps(2, {0.5: "你", 1.0: "好"}))
    assert reading.text == "你好"
    assert [(word.text, word.start, word.end) for word in reading.words] == [("你", None, None), ("好", None, None)]


def test_a_long_clip_is_heard_whole_with_times_from_its_start(tmp_path):
    said = {0.5 + 1.7 * index: "你好"[index % 2] for index in range(40)}
    reading = transcribe(write_model(tmp_path), beeps(70, said))
    assert reading.text == "你好" * 20
    assert [word.start for word in reading.words] == pytest.approx(list(said), abs=0.08)


@pytest.mark.parametrize("length", [1, 500, 30 * RATE + 700])
def test_silence_of_any_length_has_no_words(tmp_path, length):
    reading = transcribe(write_model(tmp_path), np.zeros(length, np.float32))
    assert (reading.text, reading.words) == ("", ())


def test_tokens_saved_on_windows_read_the_same(tmp_path):
    model, path = write_model(tmp_path), tmp_path / "tokens.txt"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert transcribe(model, beeps(1, {0.3: "你"})).text == "你"


@pytest.mark.parametrize(
    "facts", [{"neg_mean": None}, {"inv_stddev": "1,1"}, {"lfr_window_shift": "0"}, {"vocab_size": "8404"}]
)
def test_wrong_metadata_is_refused_before_sherpa_sees_it(tmp_path, facts):
    with pytest.raises(JudgeUnavailableError, match=r"model\.onnx is not"):
        ParaformerJudge(write_model(tmp_path, **facts))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.onnx", b"<html>403</html>", r"model\.onnx is not"),
        ("tokens.txt", b"<html>403</html>", r"tokens\.txt is not"),
        ("tokens.txt", b"a 0\nb 1\n", r"tokens\.txt is not"),
        ("tokens.txt", "</s> 0\n你 1\n".encode("gbk"), "not UTF-8"),
        ("tokens.txt", b"a 0\n</s> 1\n", "has 7 tokens, but"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, name, content, message):
    model = write_model(tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(JudgeUnavailableError, match=message):
        ParaformerJudge(model)


def test_a_graph_that_throws_on_silence_is_accepted_and_hears_no_words_there(tmp_path):
    model = write_model(tmp_path, throws_on_silence=True)
    assert transcribe(model, beeps(1, {0.3: "你"})).text == "你"
    assert transcribe(model, np.zeros(RATE, np.float32)).words == ()
