"""A Whisper checkpoint in whisper.cpp's format, with its matrices in 8 bits (q8_0)."""

import json
import struct
from pathlib import Path

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from safetensors.numpy import load_file

MAGIC, MOSTLY_Q8_0 = 0x67676D6C, 2007  # the thousands are the version of the quantisation
F32, F16, Q8_0 = 0, 1, 8
BLOCK = np.dtype([("scale", "<f2"), ("steps", "i1", 32)])
# From Transformers' names to OpenAI's, in this order.
NAMES = {
    "model.": "",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "layers": "blocks",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}
HEADER = (
    *("vocab_size", "max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers"),
    *("max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers", "num_mel_bins"),
)


def convert(checkpoint, out):
    folder = Path(checkpoint)
    shape = json.loads((folder / "config.json").read_bytes())
    filters = FeatureExtractor(feature_size=shape["num_mel_bins"]).mel_filters.astype("<f4")
    tokens = _tokens(folder)
    with Path(out).open("wb") as file:
        file.write(_integers(MAGIC, *map(shape.get, HEADER), MOSTLY_Q8_0, *filters.shape) + filters.tobytes())
        file.write(_integers(len(tokens)) + b"".join(_integers(len(token)) + token for token in tokens))
        for name, values in load_file(folder / "model.safetensors").items():
            for theirs, ours in NAMES.items():
                name = name.replace(theirs, ours)
            file.write(_tensor(name, values.astype(np.float32)))


def _tokens(folder):
    """The tokenizer spells each byte that cannot be printed as a character from U+0100 on."""
    printed = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printed]
    byte_of = {chr(byte): byte for byte in printed} | {chr(256 + place): byte for place, byte in enumerate(others)}
    numbers = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    return [bytes(map(byte_of.get, token)) for token in sorted(numbers, key=numbers.get)]


def _tensor(name, values):
    kind, stored = F32, values
    if "conv" in name and name.endswith("bias"):
        values = values[:, None]
    elif "conv" in name:
        kind, stored = F16, values.astype("<f2")
    elif values.ndim == 2 and "positional" not in name:
        kind, stored = Q8_0, _quantised(values.reshape(-1, 32))
    return _integers(values.ndim, len(name), kind, *values.shape[::-1]) + name.encode() + stored.tobytes()


def _quantised(rows):
    blocks, scales = np.empty(len(rows), BLOCK), np.abs(rows).max(axis=1) / 127
    blocks["scale"], blocks["steps"] = scales, np.round(rows / np.maximum(scales, 1e-30)[:, None])
    return blocks


def _integers(*values):
    return struct.pack(f"<{len(values)}i", *values)
