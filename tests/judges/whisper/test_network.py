import json
import platform
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from sebench import demo
from sebench.errors import JudgeUnavailableError
from sebench.judges.asr.whisper.features import WINDOW_SAMPLES
from sebench.judges.asr.whisper.network import Network
from tests import demo_speech
from tests.int8_products import is_exact, quantised_levels
from tools.fixtures.checkpoints import SMALL, TOKENS, published, sweep, write_random
from tools.fixtures.corpus import ROOT

# WhisperForConditionalGeneration of Transformers 5.27.1, in fp32, on the random checkpoint, `sweep()` and TOKENS.
LIKELIEST = [1800, 10198, 1906, 9954, 9954, 9954, 10963, 9954, 1906]
LAST_COLUMN = [-1.2097, -2.3293, -2.642, -2.5658, -2.7865, -1.6485, -1.7329, -2.1313, -2.7324]
LAST_ROW = [-1.8233, -0.9121, -1.4545, -0.4128, 0.1686, -1.8902]  # every 10,000th
ATTENTION = [[1.1125, 1.4336, 0.7222], [1.3884, 0.7937, 1.146]]  # the last token's to positions 0, 50, 99; times 1,500


@pytest.fixture(scope="module")
def random_model(tmp_path_factory):
    return write_random(tmp_path_factory.mktemp("random"), **SMALL)


def built_beside(model, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEBENCH_HOME", str(model.folder))
        return Network(replace(model, settings=settings))


@pytest.fixture(scope="module")
def network(random_model):
    return built_beside(random_model)


def logits(network, samples, tokens=TOKENS):
    return network.logits(network.decode(network.encode(samples), tokens).hidden)


def test_fp32_on_the_full_window_is_transformers(random_model):
    exact = built_beside(random_model, weights="fp32", window="full")
    step = exact.decode(exact.encode(sweep()), TOKENS)
    rows = exact.logits(step.hidden)
    assert rows.shape == (len(TOKENS), 51_866)
    assert rows.argmax(axis=1).tolist() == LIKELIEST
    assert [*rows[:, -1], *rows[-1, ::10_000]] == pytest.approx(LAST_COLUMN + LAST_ROW, abs=2e-4)
    assert step.attention[:, -1, [0, 50, 99]] * 1500 == pytest.approx(np.array(ATTENTION), abs=2e-4)


def test_int8_on_the_full_window_is_close_to_transformers(random_model):
    rows = logits(built_beside(random_model, window="full"), sweep())
    assert [*rows[:, -1], *rows[-1, ::10_000]] == pytest.approx(LAST_COLUMN + LAST_ROW, abs=0.1)


def test_a_row_depends_on_neither_the_draft_after_it_nor_the_passes_before_it(network):
    memory = network.encode(sweep())
    whole, other = network.decode(memory, TOKENS), network.decode(memory, [*TOKENS[:5], 7, 8, 9])
    resumed = network.decode(memory, TOKENS[5:], other.cache.prefix(5))
    assert len(resumed.cache) == len(TOKENS)
    assert np.vstack([other.hidden[:5], resumed.hidden]) == pytest.approx(whole.hidden, abs=1e-4)
    assert resumed.attention == pytest.approx(whole.attention[:, 5:], rel=1e-3)
    assert (network.logits(whole.hidden[2:3]) == network.logits(whole.hidden)[2]).all()


@pytest.mark.parametrize(("length", "positions"), [(0, 1), (1, 1), (321, 2), (479_000, 1497), (WINDOW_SAMPLES, 1500)])
def test_silence_of_any_length_is_encoded(network, length, positions):
    memory = network.encode(np.zeros(length, np.float32))
    step = network.decode(memory, TOKENS)
    assert np.isfinite(step.hidden).all()
    assert step.attention.shape == (2, len(TOKENS), positions)
    assert memory.times == pytest.approx(np.arange(positions) * 0.02)


def test_more_than_a_window_is_refused(network):
    with pytest.raises(ValueError, match="480000"):
        network.encode(np.zeros(WINDOW_SAMPLES + 1, np.float32))


def test_results_do_not_depend_on_threads_or_order(network):
    clips = [sweep(seconds) for seconds in (0.3, 4, 1, 2.5)]
    alone = [logits(network, clip) for clip in clips]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(logits, [network] * 8, clips[::-1] * 2))
    assert np.array_equal(together, alone[::-1] * 2)


@pytest.mark.parametrize("name", ["config.json", "generation_config.json", "tokenizer.json"])
def test_a_wrong_file_is_named(random_model, tmp_path, name):
    for path in random_model.folder.glob("*.json"):
        shutil.copy(path, tmp_path)
    (tmp_path / name).write_text("{}")
    with pytest.raises(JudgeUnavailableError, match=f"{name} is not"):
        built_beside(replace(random_model, folder=tmp_path))


def log_chances(rows):
    rows = rows - rows.max(axis=1, keepdims=True)
    return rows - np.log(np.exp(rows).sum(axis=1, keepdims=True))


@pytest.mark.accept
def test_thinned_padding_predicts_speech_as_the_full_window_does():
    thinned, full = (Network(published("whisper-small", window=one)) for one in ("thinned", "full"))
    divergences = []
    for language in ("en", "zh"):
        for index in range(3):
            text, samples = demo_speech.sentence(language, index)
            text = f" {text}" if language == "en" else text
            tokens = (
                full.vocabulary.prompt(language) + full.vocabulary.tokenizer.encode(text, add_special_tokens=False).ids
            )
            ours, exact = (log_chances(logits(one, samples, tokens)[3:]) for one in (thinned, full))
            divergences += (np.exp(exact) * (exact - ours)).sum(axis=1).tolist()
    assert np.mean(divergences) < 0.05


def test_no_two_neighbouring_int8_products_overflow_16_bits():
    levels = quantised_levels().astype(int)
    assert 255 * np.abs(levels[::2] + levels[1::2]).max() < 2**15
    assert np.abs(levels).max(axis=0).min() >= 63  # no column gives up more than a bit for it
    assert is_exact(quantised_levels())


HEAR = """
import json, sys
from pathlib import Path
from sebench import audio
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.questions.speech import Transcribe
from tests.int8_products import is_exact, largest_levels, quantised_levels
from tools.fixtures.checkpoints import published
from tools.fixtures.context import MemoryContext

model, context = published("whisper-tiny"), MemoryContext({})
judge, heard = WhisperJudge(model), []
for path, language, text in json.loads(sys.argv[1]):
    reading = judge.measure(Transcribe(context.add(audio.decode(Path(path))), language, text), context)
    heard.append("".join(filter(str.isalnum, reading.text.lower())))
print(json.dumps([is_exact(largest_levels()), is_exact(quantised_levels()), heard]))
"""


@pytest.mark.accept
@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="emulates an x86 Linux process")
def test_a_processor_without_vnni_hears_the_same_words():
    first = {language: sentences[0] for language, sentences in demo_speech.SENTENCES.items()}
    clips = json.dumps([(f"{demo.DATA / name}.flac", language, text) for language, (text, name) in first.items()])
    command = [sys.executable, "-Xfaulthandler", "-c", HEAR, clips]
    *_, here = json.loads(subprocess.check_output(command, cwd=ROOT))
    # Unlike a processor, qemu 7.2 faults on a masked load's unused lanes, so a run can die by where its memory lands.
    for _ in range(3):
        run = subprocess.run(["qemu-x86_64", "-cpu", "Haswell", *command], cwd=ROOT, stdout=subprocess.PIPE)
        if run.returncode != -signal.SIGSEGV:
            break
    run.check_returncode()
    any_weights_exact, ours_exact, emulated = json.loads(run.stdout)
    assert not any_weights_exact  # or this processor would put nothing to the test
    assert ours_exact
    assert all(here)
    assert emulated == here
