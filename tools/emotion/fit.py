"""Fit the head: a few logistic regressions, each on part of the features, summed into one matrix.

On corpora that it has not seen, such a sum does better than one regression on all the features.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sebench.judges.emotion import ALONE, OUTPUT_LAYERS, SOURCE_LAYER, WITH_SOURCE, WITH_VOICEPRINTS
from tools.emotion.features import Features

# These constants, and the sums below, were chosen by their figures on shared corpora, each left out in turn.
PENALTY = 0.15
STEPS = 25
NEUTRAL_SOURCE_SHARE = 0.5


class Term(NamedTuple):
    """A block of features, standardised and scaled; or its change from the source's."""

    scale: float
    block: str
    less: str = ""


LAYER_2, LAYER_3, LAYER_4 = (Term(1, f"layer {layer}") for layer in OUTPUT_LAYERS)
CHANGE = Term(0.7, f"layer {SOURCE_LAYER}", "source")
VOICEPRINTS = Term(0.4, "voiceprint"), Term(1, "voiceprint", "source voiceprint")
SUMS = {
    ALONE: {(LAYER_2,): 0.3, (LAYER_3,): 0.6, (LAYER_4,): 0.3},
    WITH_SOURCE: {(LAYER_2, CHANGE): 0.3, (LAYER_3, CHANGE): 0.6, (LAYER_4,): 0.3},
    WITH_VOICEPRINTS: {(LAYER_2, CHANGE): 0.15, (LAYER_3, CHANGE): 0.5, (LAYER_4,): 0.2, VOICEPRINTS: 0.55},
}
LAST_BLOCK = {ALONE: LAYER_4.block, WITH_SOURCE: "source", WITH_VOICEPRINTS: "source voiceprint"}


class Pair(NamedTuple):
    """Indices of clips."""

    output: int
    source: int
    damaged: bool = False


def blocks_of(features: Features, pairs: list[Pair]) -> dict[str, np.ndarray]:
    """In the order in which the judge joins them."""
    output, source, damaged = map(np.array, zip(*pairs, strict=True))
    states = np.where(damaged[:, None], features.damaged_states[output], features.states[output])
    layers = dict(zip((LAYER_2.block, LAYER_3.block, LAYER_4.block), np.hsplit(states, 3), strict=True))
    return layers | {
        "source": features.source_states[source],
        "voiceprint": np.where(damaged[:, None], features.damaged_voiceprints[output], features.voiceprints[output]),
        "source voiceprint": features.voiceprints[source],
    }


def joined(blocks: dict[str, np.ndarray], heard: str, axis: int) -> np.ndarray:
    """The blocks that one of the head's matrices covers."""
    return np.concatenate(list(blocks.values())[: list(blocks).index(LAST_BLOCK[heard]) + 1], axis)


def by_voice(clips, indices) -> dict[tuple, list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[clips[index].voice].append(index)
    return groups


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

    members = {terms: _member(blocks, terms, *problem) for terms in dict.fromkeys(t for s in SUMS.values() for t in s)}
    head = {}
    for heard, shares in SUMS.items():
        total = {name: sum(share * members[terms][name] for terms, share in shares.items()) for name in [*blocks, ""]}
        head[heard] = np.vstack([joined(total, heard, axis=0), total[""]]).astype(np.float32)
    return head


def _training_pairs(clips, features: Features, chosen: list[int], rng) -> list[Pair]:
    """A source's emotion is drawn without regard to the output's, so that it tells nothing about the label."""
    pairs = []
    for group in by_voice(clips, chosen).values():
        for output in group:
            others = [index for index in group if index != output] or [output]
            neutral = [index for index in others if clips[index].label == "neutral"] or others
            first, second, third = (
                rng.choice(neutral if rng.random() < NEUTRAL_SOURCE_SHARE else others) for _ in "123"
            )
            pairs += [Pair(output, first), Pair(output, second)]
            if features.has_damaged_copy(output):
                pairs += [Pair(output, third, damaged=True), Pair(output, output, damaged=True)]
    return pairs


def _member(blocks, terms, truth, weights, offsets) -> dict[str, np.ndarray]:
    """One regression's weights on each block as it is. Its bias goes by the empty name."""
    scales = [term.scale / (blocks[term.block].std(axis=0) + 1e-6) for term in terms]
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


def _logistic_regression(rows, truth, weights, offsets):
    shape = rows.shape[1] + 1, truth.shape[1]

    def loss_and_gradient(flat):
        values = flat.astype(np.float32).reshape(shape)
        slopes, bias = values[:-1], values[-1]
        logs = log_softmax(rows @ slopes + bias + offsets, axis=1)
        errors = (np.exp(logs) - truth) * weights
        gradient = np.vstack([(errors.T @ rows).T + PENALTY * slopes, errors.sum(axis=0)])
        return float(PENALTY / 2 * np.square(slopes).sum() - (weights * truth * logs).sum()), gradient.ravel().astype(
            float
        )

    found = minimize(
        loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": STEPS}
    )
    values = found.x.reshape(shape)
    return values[:-1], values[-1]
