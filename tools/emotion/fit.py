"""Fit the head: a few logistic regressions, each on part of the features, summed into one matrix.

On corpora that it has not seen, such a sum does better than one regression on all the features. Some of them work on a
larger Whisper's states, as a ridge regression predicts them from the judge's features. That needs no labels, and brings
out what the larger model hears more clearly. All of it is linear, so the judge never runs the larger model.

Actors' corpora hold few sentences, so they hardly show what the words do to a state. The pieces of one clip do, since
they share all else, and the ridge regression is kept from relying on what varies among them.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize
from scipy.special import log_softmax

from sebench.judges.emotion import ALONE, OUTPUT_LAYERS, SOURCE_LAYER, WITH_SOURCE, WITH_VOICEPRINTS
from tools.emotion.clips import by_voice
from tools.emotion.features import Features, Version

# These constants, and the sums below, were chosen by their figures on shared corpora, each left out in turn.
PENALTY, RIDGE_PENALTY, WORDS_PENALTY = 0.11, 0.03, 0.15
STEPS = 25
NEUTRAL_SOURCE_SHARE = 0.5
PAIRS = {Version.CLEAN: 4, Version.DAMAGED: 2, Version.LONG: 4}  # each with a source of its own


class Term(NamedTuple):
    """A block of features, standardised and scaled; or its change from the source's."""

    scale: float
    block: str
    less: str = ""


LAYERS = LAYER_2, LAYER_3, LAYER_4 = tuple(f"layer {layer}" for layer in OUTPUT_LAYERS)
PREDICTED_FROM = {"teacher": LAYERS, "source teacher": ("source",)}

CHANGE = Term(0.7, f"layer {SOURCE_LAYER}", "source")
OWN, TEACHER = Term(1, LAYER_3), Term(1, "teacher")
TEACHER_CHANGE = Term(0.5, "teacher"), Term(1, "teacher", "source teacher")
VOICEPRINTS = Term(0.4, "voiceprint"), Term(1, "voiceprint", "source voiceprint")
SUMS = {
    ALONE: {(OWN,): 0.45, (TEACHER,): 0.55},
    WITH_SOURCE: {(OWN, CHANGE): 0.35, (TEACHER, CHANGE): 0.35, TEACHER_CHANGE: 0.3},
    WITH_VOICEPRINTS: {(OWN, CHANGE): 0.3, (TEACHER, CHANGE): 0.3, TEACHER_CHANGE: 0.2, VOICEPRINTS: 0.55},
}
LAST_BLOCK = {ALONE: LAYER_4, WITH_SOURCE: "source", WITH_VOICEPRINTS: "source voiceprint"}


class Pair(NamedTuple):
    """Indices of clips."""

    output: int
    source: int
    version: Version = Version.CLEAN  # of the output


def blocks_of(features: Features, pairs: list[Pair]) -> dict[str, np.ndarray]:
    """In the order in which the judge joins them."""
    output, source, version = map(np.array, zip(*pairs, strict=True))
    states = features.states[output, version]
    layers = dict(zip(LAYERS, np.hsplit(states, len(LAYERS)), strict=True))
    return layers | {
        "source": features.source_states[source],
        "voiceprint": features.voiceprints[output, version],
        "source voiceprint": features.voiceprints[source, Version.CLEAN],
    }


def joined(blocks: dict[str, np.ndarray], heard: str, axis: int) -> np.ndarray:
    """The blocks that one of the head's matrices covers."""
    return np.concatenate(list(blocks.values())[: list(blocks).index(LAST_BLOCK[heard]) + 1], axis)


def fit(clips, features: Features, chosen: list[int], labels: list[str], seed: int) -> dict[str, np.ndarray]:
    pairs = _training_pairs(clips, features, chosen, np.random.default_rng(seed))
    blocks, outputs = blocks_of(features, pairs), [clips[pair.output] for pair in pairs]
    cells, sizes = Counter((clip.corpus, clip.label) for clip in outputs), Counter(clip.corpus for clip in outputs)
    # Labels weigh alike within a corpus, and a large corpus only somewhat more than a small one.
    weights = np.array([sizes[clip.corpus] ** 0.5 / cells[clip.corpus, clip.label] for clip in outputs], np.float32)
    truth = np.array([[clip.label == label for label in labels] for clip in outputs], np.float32)
    # A corpus that lacks a label is no evidence against it, or the head would learn corpora instead of emotions.
    lacking = np.array([[(clip.corpus, label) not in cells for label in labels] for clip in outputs])
    problem = truth, weights[:, None] / weights.sum(), lacking * np.float32(-30)

    clean = blocks_of(features, [Pair(index, index) for index in chosen])
    offsets = dict(zip(LAYERS, np.hsplit(np.vstack(features.piece_offsets[chosen]), len(LAYERS)), strict=True))
    offsets["source"] = offsets[f"layer {SOURCE_LAYER}"]
    maps = {
        name: _ridge_regression(
            np.hstack([clean[one] for one in inputs]),
            features.teacher_states[chosen],
            np.hstack([offsets[one] for one in inputs]),
        )
        for name, inputs in PREDICTED_FROM.items()
    }
    every = blocks | {name: np.hstack([blocks[one] for one in PREDICTED_FROM[name]]) @ maps[name] for name in maps}
    members = {terms: _member(every, terms, *problem) for terms in dict.fromkeys(t for s in SUMS.values() for t in s)}
    head = {}
    for heard, shares in SUMS.items():
        total = {name: sum(share * members[terms][name] for terms, share in shares.items()) for name in [*every, ""]}
        for name, inputs in PREDICTED_FROM.items():
            for one, part in zip(inputs, np.vsplit(maps[name] @ total[name], len(inputs)), strict=True):
                total[one] = total[one] + part
        head[heard] = np.vstack([joined(total, heard, axis=0), total[""]]).astype(np.float32)
    return head


def _training_pairs(clips, features: Features, chosen: list[int], rng) -> list[Pair]:
    """A source's emotion is drawn without regard to the output's, so that it tells nothing about the label."""
    pairs = []
    for group in by_voice(clips, chosen).values():
        for output in group:
            others = [index for index in group if index != output] or [output]
            neutral = [index for index in others if clips[index].label == "neutral"] or others
            for version, count in PAIRS.items():
                for _ in range(count * features.has(output, version)):
                    sources = neutral if rng.random() < NEUTRAL_SOURCE_SHARE else others
                    pairs.append(Pair(output, rng.choice(sources), version))
    return pairs


def _member(blocks, terms, truth, weights, offsets) -> dict[str, np.ndarray]:
    """One regression's weights on each block as it is. Its bias goes by the empty name."""
    scales = [term.scale / _spread(blocks[term.block]) for term in terms]
    raw = np.hstack([blocks[term.block] - blocks.get(term.less, 0) for term in terms])
    mean, scale = raw.mean(axis=0), np.hstack(scales)
    slopes, bias = _logistic_regression((raw - mean) * scale, truth, weights, offsets)
    slopes = slopes * scale[:, None]
    member = {name: np.zeros((block.shape[1], len(bias))) for name, block in blocks.items()}
    for term, part in zip(terms, np.split(slopes, np.cumsum([len(one) for one in scales])[:-1]), strict=True):
        member[term.block] += part
        if term.less:
            member[term.less] -= part
    return member | {"": bias - mean @ slopes}


def _spread(rows):
    """Of each feature. One that hardly varies is not scaled up as far as the rest."""
    spread = rows.std(axis=0)
    return np.hypot(spread, spread.mean() / 2) + 1e-6


def _ridge_regression(rows, targets, piece_offsets):
    """The slopes alone, from the rows as they are to standardised targets."""
    scale = 1 / _spread(rows)
    rows, targets = (rows - rows.mean(axis=0)) * scale, (targets - targets.mean(axis=0)) / _spread(targets)
    gram = rows.T @ rows / len(rows) + RIDGE_PENALTY * np.eye(rows.shape[1], dtype=np.float32)
    gram += WORDS_PENALTY * (piece_offsets.T @ piece_offsets) / len(piece_offsets) * np.outer(scale, scale)
    return solve(gram, rows.T @ targets / len(rows), assume_a="pos") * scale[:, None]


def _logistic_regression(rows, truth, weights, offsets):
    shape = rows.shape[1] + 1, truth.shape[1]

    def loss_and_gradient(flat):
        values = flat.astype(np.float32).reshape(shape)
        slopes, bias = values[:-1], values[-1]
        logs = log_softmax(rows @ slopes + bias + offsets, axis=1)
        errors = (np.exp(logs) - truth) * weights
        gradient = np.vstack([(errors.T @ rows).T + PENALTY * slopes, errors.sum(axis=0)])
        loss = PENALTY / 2 * np.square(slopes).sum() - (weights * truth * logs).sum()
        return float(loss), gradient.ravel().astype(float)

    found = minimize(
        loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": STEPS}
    )
    values = found.x.reshape(shape)
    return values[:-1], values[-1]
