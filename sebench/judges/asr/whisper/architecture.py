"""Whisper's parts as ONNX graphs."""

from dataclasses import replace

import numpy as np
from onnx import TensorProto

from sebench.judges.asr.whisper.checkpoint import Shape
from sebench.judges.asr.whisper.layers import Affine, Array, Graph, Layers, integers


def stem(layers: Layers, shape: Shape) -> None:
    """Log-mel frames to the encoder's first states, one for every two frames."""
    g = layers.graph
    x = replace(layers, int8=False).convolution(g.input("mel", ["frames", shape.num_mel_bins]), "encoder.conv1", 1)
    x = layers.convolution(x, "encoder.conv2", 2)
    x = g("Gather", x, g.input("rows", ["positions"], TensorProto.INT64))
    positions = g.input("positions", ["positions"], TensorProto.INT64)
    g.output("next", g("Add", x, layers.lookup("encoder.embed_positions.weight", positions)))


def encoder_layer(layers: Layers, shape: Shape, index: int) -> None:
    """The states attend to each other and to the padding's stand-ins, with a bias for each head and key."""
    g, heads, layer = layers.graph, shape.encoder_attention_heads, f"encoder.layers.{index}"
    x = g.input("states", ["positions", shape.d_model])
    queries, keys, values = layers.queries_keys_values(x, layer)
    keys = g("Concat", keys, g.input("padding_keys", ["padding", shape.d_model]), axis=0)
    values = g("Concat", values, g.input("padding_values", ["padding", shape.d_model]), axis=0)
    biases = g.several(heads, "Split", g.input("bias", [heads, "all"]), num_outputs=heads)
    split = [g.several(heads, "Split", part, axis=1, num_outputs=heads) for part in (queries, keys, values)]
    # One head at a time, so that its scores stay in the processor's cache.
    mixed = [
        g("MatMul", g("Softmax", g("Gemm", query, key, bias, alpha=(shape.d_model / heads) ** -0.5, transB=1)), value)
        for query, key, value, bias in zip(*split, biases, strict=True)
    ]
    x = g("Add", x, layers.linear(g("Concat", *mixed, axis=1), f"{layer}.self_attn.out_proj"))
    g.output("next", layers.feed_forward(x, layer))
    g.output("keys", keys)
    g.output("values", values)


def memory(layers: Layers, shape: Shape) -> None:
    """The encoder's last states to each decoder layer's cross-attention keys and values, with the padding's after."""
    g, parts = layers.graph, [(index, part) for index in range(shape.decoder_layers) for part in ("keys", "values")]
    names = [f"decoder.layers.{index}.encoder_attn.{part[0]}_proj" for index, part in parts]
    products = layers.normed(g.input("states", ["positions", shape.d_model]), "encoder.layer_norm", *names)
    for (index, part), product in zip(parts, products, strict=True):
        padding = g.input(f"padding_{part}{index}", ["padding", shape.d_model])
        g.output(f"{part}{index}", _by_head(g, g("Concat", product, padding, axis=0), shape))


def decoder(layers: Layers, shape: Shape, alignment_heads: list[tuple[int, int]]) -> None:
    """New tokens and the cache to hidden states, the alignment heads' attention and the longer cache."""
    layers = replace(layers, by_row=True)  # so that a reading does not depend on the draft after it
    g, heads = layers.graph, shape.decoder_attention_heads
    size = shape.d_model // heads
    causal = g.input("causal", ["new", "all"])
    x = layers.lookup("decoder.embed_tokens.weight", g.input("tokens", ["new"], TensorProto.INT64))
    x = g("Add", x, layers.lookup("decoder.embed_positions.weight", g.input("positions", ["new"], TensorProto.INT64)))

    def attend(x: str, name: str, queries: str, keys: str, values: str, bias: str) -> tuple[str, str]:
        scores = g("FusedMatMul", _by_head(g, queries, shape), keys, alpha=size**-0.5, transB=1)
        weights = g("Softmax", g("Add", scores, bias))
        mixed = g("Flatten", g("Transpose", g("MatMul", weights, values), perm=[1, 0, 2]))
        return g("Add", x, layers.linear(mixed, f"{name}.out_proj")), weights

    alignment = []
    for index in range(shape.decoder_layers):
        layer = f"decoder.layers.{index}"
        queries, *new = layers.queries_keys_values(x, layer)
        past = [g.input(f"past_{part}{index}", [heads, "past", size]) for part in ("keys", "values")]
        keys, values = (g("Concat", old, _by_head(g, more, shape), axis=1) for old, more in zip(past, new, strict=True))
        g.output(f"present_keys{index}", keys)
        g.output(f"present_values{index}", values)
        x, _ = attend(x, f"{layer}.self_attn", queries, keys, values, causal)

        (queries,) = layers.normed(x, f"{layer}.encoder_attn_layer_norm", f"{layer}.encoder_attn.q_proj")
        keys, values = (g.input(f"{part}{index}", [heads, "heard", size]) for part in ("keys", "values"))
        bias = g.input(f"bias{index}", [heads, 1, "heard"])
        x, weights = attend(x, f"{layer}.encoder_attn", queries, keys, values, bias)
        if chosen := [head for its_layer, head in alignment_heads if its_layer == index]:
            alignment.append(g("Gather", weights, integers(*chosen)))
        x = layers.feed_forward(x, layer)
    g.output("hidden", layers.norm(x, "decoder.layer_norm"))
    g.output("attention", g("Concat", *alignment, axis=0))


def projection(layers: Layers, shape: Shape, tokens: Array | slice = np.s_[:]) -> None:
    hidden = layers.graph.input("hidden", ["rows", shape.d_model])
    embedding = Affine(layers.tensor("decoder.embed_tokens.weight")[tokens])
    layers.graph.output("logits", *replace(layers, by_row=True).project(hidden, embedding))


def _by_head(g: Graph, x: str, shape: Shape) -> str:
    heads = shape.decoder_attention_heads
    return g("Transpose", g("Reshape", x, integers(-1, heads, shape.d_model // heads)), perm=[1, 0, 2])
