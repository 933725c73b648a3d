"""ONNX graphs with the interfaces of the speaker, tagger and UTMOS models, and next to no weights."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from sebench.judges.acoustic.tagger import LABELS_FILE, MODEL_FILE
from sebench.judges.judge import Model
from sebench.questions.acoustics import BACKGROUND_LABELS

SPEAKER_SETTINGS = 'window = "hamming"\nscale = 32768\ndimensions = 256\nthreshold = 0.45\n'
TAGGER_LABELS = [label for group in BACKGROUND_LABELS.values() for label in group][::-1]
TAGGER_TABLE = "index,mid,display_name\n" + "".join(
    f'{index},/m/0,"{label}"\n' for index, label in enumerate(TAGGER_LABELS)
)


def write_speaker(folder, dimensions=256, seed=0, bins=80):
    """WeSpeaker's names. The first `bins` values are each bin's mean square; the rest mix them, faintly."""
    mix = np.random.default_rng(seed).normal(0, 1e-6, (bins, dimensions)) + np.eye(bins, dimensions)
    nodes = [
        helper.make_node("Mul", ["feats", "feats"], ["squares"]),
        helper.make_node("ReduceMean", ["squares"], ["means"], axes=[1], keepdims=0),
        helper.make_node("MatMul", ["means", "mix"], ["embs"]),
    ]
    weights = [numpy_helper.from_array(mix.astype(np.float32), "mix")]
    return _write(folder, nodes, ("feats", [1, "T", bins]), ("embs", [1, dimensions]), weights)


def write_tagger(folder, table=TAGGER_TABLE, shape="1, 64, T", classes=None):
    """CED's interface. Class i has the probability i / 100, but the last has the number of frames / 2000."""
    count = classes or len(TAGGER_LABELS)
    fixed = ", ".join(str(index / 100) for index in range(count - 1))
    graph = f"""
        <ir_version: 8, opset_import: ["" : 17]>
        tagger (float[{shape}] feats) => (float[1, {count}] prob)
        <float[1, {count - 1}] fixed = {{{fixed}}}, float[1, 1] scale = {{2000}}> {{
            frames = Shape <start = 2> (feats)
            real = Cast <to = 1> (frames)
            last = Div (real, scale)
            prob = Concat <axis = 1> (fixed, last)
        }}"""
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(onnx.parser.parse_model(graph), folder / MODEL_FILE)
    (folder / LABELS_FILE).write_bytes(table.encode())
    return Model("tagger", folder, "", {})


def write_utmos(folder):
    """Its score is the waveform's largest sample."""
    nodes = [helper.make_node("ReduceMax", ["wave"], ["mos"], axes=[1], keepdims=0)]
    return _write(folder, nodes, ("wave", [1, "T"]), ("mos", [1]), [])


def stand_in_models(folder):
    """For `--models`, in place of the two that cannot be downloaded everywhere. Their verdicts mean nothing."""
    write_speaker(folder / "speaker", dimensions=192)
    write_tagger(folder / "tagger")
    return folder


def _write(folder, nodes, takes, gives, weights):
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name, shape in (takes, gives)]
    graph = helper.make_graph(nodes, "small", *ends, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder
