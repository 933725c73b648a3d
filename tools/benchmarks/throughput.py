"""Where one Whisper's time goes on one core, against what that core can multiply.

python -m tools.benchmarks.throughput [--model whisper-small] [--clips 10]
"""

import argparse
import time
from collections import Counter
from unittest import mock

import numpy as np
from onnx import helper, numpy_helper
from threadpoolctl import threadpool_limits

from sebench.judges.asr.whisper.checkpoint import read_shape
from sebench.judges.asr.whisper.encoder import TAIL
from sebench.judges.asr.whisper.padding import CLUSTERS
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.judges.runtime import open_session
from sebench.questions.speech import Transcribe
from tools.benchmarks import speech
from tools.fixtures.checkpoints import published
from tools.fixtures.context import MemoryContext
from tools.trial.build import add_corpus_options, chosen_recordings

ROWS, INPUTS, OUTPUTS = 288, 768, 3072
REPEATS = 30


def operations_per_second(operator, row_type, weight_type):
    """onnxruntime's best on one product of the encoder's size, held in cache."""
    rows, weight = np.ones((ROWS, INPUTS), row_type), np.ones((INPUTS, OUTPUTS), weight_type)
    graph = helper.make_graph(
        [helper.make_node(operator, ["rows", "weight"], ["product"])],
        operator,
        [helper.make_tensor_value_info("rows", helper.np_dtype_to_tensor_dtype(rows.dtype), rows.shape)],
        [helper.make_empty_tensor_value_info("product")],
        [numpy_helper.from_array(weight, "weight")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
    session, seconds = open_session(model.SerializeToString()), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        session.run(None, {"rows": rows})
        seconds.append(time.perf_counter() - start)
    return 2 * ROWS * INPUTS * OUTPUTS / min(seconds)


def print_profile(model, network, clips, work):
    """Run `work`, which transcribes that many clips through `network`."""
    int8 = operations_per_second("MatMulInteger", np.uint8, np.int8)
    fp32 = operations_per_second("MatMul", np.float32, np.float32)
    shape, seconds, floors, calls = read_shape(model.folder), Counter(), Counter(), Counter()
    width = shape.d_model

    # Multiplications and additions in int8 and in fp32, from a call's result and arguments.
    def encode(memory, _samples):
        count = len(memory.times) + TAIL
        weights = (12 * shape.encoder_layers + 2 * shape.decoder_layers + 3) * width**2
        return 2 * count * weights, 4 * shape.encoder_layers * count * (count + CLUSTERS) * width

    def decode(step, memory, tokens, _cache=None):
        keys, rows = len(memory.times) + TAIL + CLUSTERS + len(step.cache), len(tokens) * shape.decoder_layers
        return 2 * rows * 14 * width**2, 4 * rows * keys * width

    def logits(result, _hidden):
        return 2 * result.size * width, 0

    def counted(operations):
        name = operations.__name__
        method = getattr(network, name)

        def call(*arguments):
            start = time.thread_time()
            result = method(*arguments)
            seconds[name] += time.thread_time() - start
            floors[name] += np.divide(operations(result, *arguments), (int8, fp32)).sum()
            calls[name] += 1
            return result

        return call

    with mock.patch.multiple(network, **{one.__name__: counted(one) for one in (encode, decode, logits)}):
        start = time.thread_time()
        work()
        rest = time.thread_time() - start - seconds.total()
    print(f"\nOne core multiplies at {int8 / 1e9:.0f} GOP/s in int8 and {fp32 / 1e9:.0f} in fp32. For a clip:")
    print(f"{'':16}{'calls':>8}{'ms':>8}{'ms at that rate':>18}")
    for name in seconds:
        print(
            f"{name:16}{calls[name] / clips:8.1f}{seconds[name] / clips * 1e3:8.1f}{floors[name] / clips * 1e3:18.1f}"
        )
    print(f"{'all else':24}{rest / clips * 1e3:8.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="whisper-small")
    parser.add_argument("--clips", type=int, default=10, help="of each language")
    add_corpus_options(parser)
    options, context = parser.parse_args(), MemoryContext({})
    judge = WhisperJudge(model := published(options.model))
    questions = [
        Transcribe(context.add(samples), corpus.language, text)
        for corpus in speech.corpora(chosen_recordings(options))
        for samples, text in speech.recorded(corpus, options.clips)
    ]
    with threadpool_limits(1):
        for question in questions:  # to warm up
            judge.measure(question, context)
        print_profile(model, judge.network, len(questions), lambda: [judge.measure(one, context) for one in questions])


if __name__ == "__main__":
    main()
