"""Stand-ins for the silence that fills Whisper's 30 s window.

Whisper fails when the padding is cut off: attention rests there when it has nothing to read. But the padding's keys
and values hardly depend on the clip. So they are computed once, and each head's are gathered into a few clusters. A
cluster's mean stands for its members when the log of their number is added to its attention logit.

Speech is never thinned: merging like neighbours costs 0.4 points of error in English, and 1.0 in Mandarin.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from safetensors.numpy import load_file, save

from sebench.judges.asr.whisper.features import RATE, Floats

FILE = "padding.safetensors"
CLUSTERS = 32
FIRST = 56  # the first position that is clear of the buzz
ROUNDS = 8
ABSENT = -1e9  # the bias of a cluster with no member left


class StandIns(NamedTuple):
    """For one attention layer."""

    keys: Floats  # [clusters, width]
    values: Floats
    bias: Floats  # [heads, clusters]


class Padding:
    def __init__(self, folder: Path) -> None:
        tensors = load_file(folder / FILE)
        self._layers = [
            [tensors[f"{part}{index}"] for part in ("keys", "values", "labels")] for index in range(len(tensors) // 3)
        ]

    def after(self, positions: int, layers: slice = np.s_[:]) -> list[StandIns]:
        """What stands for the rest of the window. The encoder's layers are numbered first, and then the decoder's."""
        stand_ins = []
        for keys, values, labels in self._layers[layers]:
            sizes = np.bincount(labels[:, positions:].ravel(), minlength=len(labels) * CLUSTERS).astype(np.float32)
            bias = np.log(sizes, out=np.full_like(sizes, ABSENT), where=sizes > 0)
            stand_ins.append(StandIns(keys, values, bias.reshape(-1, CLUSTERS)))
        return stand_ins


def buzz() -> Floats:
    """A second of sound with a voice's level, pitch and rhythm, for the padding to follow."""
    time = np.arange(RATE) / RATE
    phase = 2 * np.pi * np.cumsum(140 + 30 * np.sin(2 * np.pi * 1.3 * time)) / RATE
    order = np.arange(1, 30)[:, None]
    harmonics = np.sin(order * phase) / order * (1 + np.sin(0.6 * order + 6 * np.pi * time))
    samples: Floats = (0.06 * harmonics.sum(axis=0) * np.sin(4 * np.pi * time) ** 2).astype(np.float32)
    return samples


def save_clusters(folder: Path, layers: Iterable[tuple[Floats, Floats]]) -> None:
    """Takes each attention layer's keys and values over a whole window, as [heads, positions, head size]."""
    tensors = {}
    for index, (keys, values) in enumerate(layers):
        labels = np.stack([_cluster(head[FIRST:]) for head in keys])
        for part, members in (("keys", keys), ("values", values)):
            tensors[f"{part}{index}"] = np.hstack(list(map(_means, members[:, FIRST:], labels, strict=True)))
        # Numbered through all heads. After a clip shorter than the buzz, the first clear position fills the gap.
        numbered = labels + CLUSTERS * np.arange(len(labels))[:, None]
        tensors[f"labels{index}"] = np.pad(numbered, ((0, 0), (FIRST, 0)), "edge").astype(np.int16)
    (folder / FILE).write_bytes(save(tensors))


def _cluster(points: Floats) -> npt.NDArray[np.intp]:
    """k-means, started from the points farthest apart, so that the few keys that draw most attention keep their own."""
    seeds, distance = [0], np.full(len(points), np.inf)
    while len(seeds) < CLUSTERS:
        distance = np.minimum(distance, np.square(points - points[seeds[-1]]).sum(axis=1))
        seeds.append(int(distance.argmax()))
    centres = points[seeds]
    for _ in range(ROUNDS):
        labels: npt.NDArray[np.intp] = (np.square(centres).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        centres = _means(points, labels)
    return labels


def _means(points: Floats, labels: npt.NDArray[np.intp]) -> Floats:
    members = (labels == np.arange(CLUSTERS)[:, None]).astype(np.float32)
    means: Floats = members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return means
