"""Whisper's encoder, decoder and vocabulary projection as three ONNX graphs.

Run as a program, so that the memory that conversion takes goes back to the system:
`python -m sebench.judges.whisper.architecture CHECKPOINT_FOLDER OUT_FOLDER int8|fp32`. It prints a line per layer.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import SafetensorError, safe_open

from sebench.judges.whisper.graph import Array, Graph, integers
from sebench.judges.whisper.layers import Affine, Layers
from sebench.judges.whisper.shape import Shape, read_generation, read_shape


def encoder(layers: Layers, shape: Shape) -> None:
    """Log-mel frames in; each decoder layer's cross-attention keys and values out."""
    g, heads = layers.graph, shape.encoder_attention_heads
    mel = g.input("mel", [1, shape.num_mel_bins, "frames"])
    rows = g.input("rows", ["kept"], TensorProto.INT64)
    positions = g.input("positions", ["kept"], TensorProto.INT64)
    bias = g.input("bias", [1, 1, "kept", "kept"])

    x = g("Gelu", g("Conv", mel, *layers.affine("encoder.conv1"), pads=[1, 1]))
    x = g("Gelu", g("Conv", x, *layers.affine("encoder.conv2"), pads=[1, 1], strides=[2]))
    x = g("Gather", g("Transpose", x, perm=[0, 2, 1]), rows, axis=1)
    x = g("Add", x, layers.lookup("encoder.embed_positions.weight", positions))
    for index in range(shape.encoder_layers):
        layer = f"encoder.layers.{index}"
        mixed = g("MultiHeadAttention", *layers.queries_keys_values(x, layer), "", "", bias, num_heads=heads)
        x = layers.feed_forward(g("Add", x, layers.linear(mixed, f"{layer}.self_attn.out_proj")), layer)
        print(layer, flush=True)

    x = layers.norm(x, "encoder.layer_norm")
    for index in range(shape.decoder_layers):
        affines = [layers.affine(f"decoder.layers.{index}.encoder_attn.{part}_proj") for part in "kv"]
        keys, values = layers.project(x, *affines)
        g.output(f"keys{index}", _by_head(g, keys, shape))
        g.output(f"values{index}", _by_head(g, values, shape))


def decoder(layers: Layers, shape: Shape, alignment_heads: list[tuple[int, int]]) -> None:
    """New tokens and the cache in; hidden states, the alignment heads' attention and the longer cache out."""
    g, heads = layers.graph, shape.decoder_attention_heads
    size = shape.d_model // heads
    tokens = g.input("tokens", [1, "new"], TensorProto.INT64)
    positions = g.input("positions", ["new"], TensorProto.INT64)
    causal = g.input("causal", [1, 1, "new", "all"])
    bias = g.input("bias", ["kept"])

    x = layers.lookup("decoder.embed_tokens.weight", tokens)
    x = g("Add", x, layers.lookup("decoder.embed_positions.weight", positions))
    alignment, cache = [], {}
    for index in range(shape.decoder_layers):
        layer = f"decoder.layers.{index}"
        past = [g.input(f"past_{part}{index}", [1, heads, "past", size]) for part in ("keys", "values")]
        own = layers.queries_keys_values(x, layer)
        mixed, *present = g.several(3, "MultiHeadAttention", *own, "", "", causal, *past, num_heads=heads)
        cache[f"present_keys{index}"], cache[f"present_values{index}"] = present
        x = g("Add", x, layers.linear(mixed, f"{layer}.self_attn.out_proj"))

        keys, values = (g.input(f"{part}{index}", [1, heads, "kept", size]) for part in ("keys", "values"))
        queries = layers.linear(layers.norm(x, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn.q_proj")
        queries = g("Mul", _by_head(g, queries, shape), np.array(size**-0.5, np.float32))
        scores = g("MatMul", queries, g("Transpose", keys, perm=[0, 1, 3, 2]))
        weights = g("Softmax", g("Add", scores, bias))
        if chosen := [head for its_layer, head in alignment_heads if its_layer == index]:
            alignment.append(g("Gather", weights, integers(*chosen), axis=1))
        mixed = g("Transpose", g("MatMul", weights, values), perm=[0, 2, 1, 3])
        mixed = g("Reshape", mixed, integers(1, -1, shape.d_model))
        x = layers.feed_forward(g("Add", x, layers.linear(mixed, f"{layer}.encoder_attn.out_proj")), layer)
        print(layer, flush=True)

    g.output("hidden", layers.norm(x, "decoder.layer_norm"))
    g.output("attention", g("Concat", *alignment, axis=1))
    for name, value in cache.items():
        g.output(name, value)


def projection(layers: Layers, shape: Shape) -> None:
    embedding = layers.tensor("decoder.embed_tokens.weight")
    hidden = layers.graph.input("hidden", ["rows", shape.d_model])
    layers.graph.output("logits", layers.project(hidden, Affine(embedding, np.zeros(len(embedding), np.float32)))[0])


def probe(g: Graph) -> None:
    """The largest int8 product, which shows whether this processor's kernel saturates."""
    product = g("MatMulInteger", g.input("levels", [4, 16], TensorProto.UINT8), np.full((16, 16), 127, np.int8))
    g.output("product", g("Cast", product, to=TensorProto.FLOAT))


def _by_head(g: Graph, x: str, shape: Shape) -> str:
    heads = shape.decoder_attention_heads
    return g("Transpose", g("Reshape", x, integers(1, -1, heads, shape.d_model // heads)), perm=[0, 2, 1, 3])


def convert(checkpoint: Path, out: Path, int8: bool) -> None:
    shape, alignment_heads = read_shape(checkpoint), read_generation(checkpoint).alignment_heads

    def tensor(name: str) -> Array:
        # Opened anew each time, so that pages already read do not stay mapped.
        with safe_open(checkpoint / "model.safetensors", "numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)

    with (out / "weights.bin").open("wb") as weights:
        layers = Layers(Graph(weights), tensor, int8)
        encoder(layers, shape)
        layers.graph.save(out / "encoder.onnx")
        layers = replace(layers, graph=Graph(weights), by_row=True)
        decoder(layers, shape, alignment_heads)
        layers.graph.save(out / "decoder.onnx")
        layers = replace(layers, graph=Graph(weights))
        projection(layers, shape)
        layers.graph.save(out / "projection.onnx")
        probe(graph := Graph(weights))
        graph.save(out / "probe.onnx")


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "int8")
    except (OSError, SafetensorError) as error:
        sys.exit(str(error))
