"""A Whisper checkpoint in faster-whisper's format, in int8. CTranslate2's own converter would need torch."""

import json
import shutil
from pathlib import Path

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer


def convert(checkpoint, out):
    folder = Path(checkpoint)
    shape, generation = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "generation_config"))
    weights = {name.removeprefix("model."): value for name, value in load_file(folder / "model.safetensors").items()}
    spec = WhisperSpec(
        *(shape[f"{side}_{size}"] for side in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    )

    def affine(part, *names):
        """Several are stacked into one. A key projection has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [weights.get(f"{name}.bias", np.zeros(len(weights[f"{name}.weight"]))) for name in names]
        part.weight, part.bias = (np.concatenate(values, dtype=np.float32) for values in (matrices, biases))

    def norm(part, name):
        part.gamma, part.beta = (weights[f"{name}.{end}"].astype(np.float32) for end in ("weight", "bias"))

    def attention(part, name, *stacks):
        norm(part.layer_norm, f"{name}_layer_norm")
        for linear, stack in zip(part.linear, (*stacks, ["out"]), strict=True):
            affine(linear, *(f"{name}.{letter}_proj" for letter in stack))

    affine(spec.encoder.conv1, "encoder.conv1")
    affine(spec.encoder.conv2, "encoder.conv2")
    tokens = weights["decoder.embed_tokens.weight"].astype(np.float32)
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tokens
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"].astype(np.float32)
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            affine(layer.ffn.linear_0, f"{name}.fc1")
            affine(layer.ffn.linear_1, f"{name}.fc2")

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(index) for index in range(len(tokens))])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization="int8")
    Path(out).mkdir()
    spec.save(out)
    shutil.copy(folder / "tokenizer.json", out)
