"""Whisper checkpoints to test with: the publisher's, and seeded random ones with large-v3's traits."""

import json
from dataclasses import replace

import numpy as np
from safetensors.numpy import save_file

from sebench.judges.judge import Model
from sebench.models.cards import Card, find, load_card
from sebench.models.locations import ModelFiles
from sebench.models.profiles import Choice, load_profile
from sebench.progress import Progress

MEL_BINS, VOCABULARY = 128, 51_866
SMALL = {"width": 64, "layers": 2, "heads": 2}
LARGE_V3 = {"width": 1280, "layers": 32, "heads": 20}
TOKENS = [50258, 50259, 50360, 50364, 11, 51865, 2425, 0, 30123]


def published(name, **settings):
    """Downloaded on first use."""
    profile = load_profile()
    choice = Choice(load_card(find("cards", name, profile.folder), Card), settings)
    return ModelFiles(replace(profile, judges={"asr-en": choice}), None, False, Progress()).model("asr-en")


def sweep(seconds=2.0):
    """A rising tone in noise."""
    time = np.arange(int(seconds * 16_000)) / 16_000
    noise = np.random.RandomState(0).standard_normal(len(time))
    return (0.3 * np.sin(2 * np.pi * 900 * time**2) + 0.01 * noise).astype(np.float32)


def write_random(folder, width, layers, heads):
    """In Transformers' layout and fp16. RandomState's stream is fixed for good, so frozen figures can rest on it."""
    random = np.random.RandomState(0)
    pool, tensors = random.standard_normal(1 << 20).astype(np.float32), {}

    def draw(name, shape, spread, mean=0.0):
        values = (np.roll(pool, random.randint(len(pool)))[: np.prod(shape)] * spread + mean).astype(np.float16)
        tensors[f"model.{name}"] = np.resize(values, shape)

    def affine(name, *shape):
        draw(f"{name}.weight", shape, np.prod(shape[1:]) ** -0.5)
        if not name.endswith("k_proj"):
            draw(f"{name}.bias", shape[:1], 0.1)

    def norm(name):
        draw(f"{name}.weight", (width,), 0.3, mean=1.0)
        draw(f"{name}.bias", (width,), 0.1)

    affine("encoder.conv1", width, MEL_BINS, 3)
    affine("encoder.conv2", width, width, 3)
    draw("decoder.embed_tokens.weight", (VOCABULARY, width), width**-0.5)
    for side, positions, attentions in (("encoder", 1500, ["self"]), ("decoder", 448, ["self", "encoder"])):
        draw(f"{side}.embed_positions.weight", (positions, width), 0.2)
        norm(f"{side}.layer_norm")
        for layer in (f"{side}.layers.{index}" for index in range(layers)):
            for attention in attentions:
                norm(f"{layer}.{attention}_attn_layer_norm")
                for part in ("q", "k", "v", "out"):
                    affine(f"{layer}.{attention}_attn.{part}_proj", width, width)
            norm(f"{layer}.final_layer_norm")
            affine(f"{layer}.fc1", 4 * width, width)
            affine(f"{layer}.fc2", width, 4 * width)

    config = {"model_type": "whisper", "d_model": width, "num_mel_bins": MEL_BINS, "vocab_size": VOCABULARY}
    for side in ("encoder", "decoder"):
        config |= {f"{side}_layers": layers, f"{side}_attention_heads": heads, f"{side}_ffn_dim": 4 * width}
    generation = {
        **{"decoder_start_token_id": 50258, "eos_token_id": 50257, "no_timestamps_token_id": 50364},
        **{"lang_to_id": {"<|en|>": 50259, "<|zh|>": 50260}, "task_to_id": {"transcribe": 50360}},
        **{"alignment_heads": [[0, 1], [1, 0]], "suppress_tokens": [1], "begin_suppress_tokens": [220, 50257]},
    }
    files = {
        "config.json": {**config, "max_target_positions": 448},
        "generation_config.json": generation,
        "tokenizer.json": {"version": "1.0", "model": {"type": "BPE", "vocab": {"a": 0}, "merges": []}},
    }
    folder.mkdir(parents=True, exist_ok=True)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return Model("random", folder, f"random-{width}-{layers}", {})
