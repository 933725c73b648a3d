"""Whisper's encoder, run on the audio alone, with stand-ins for the window's padding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

from sebench.judges.asr.whisper.checkpoint import Shape
from sebench.judges.asr.whisper.features import HOP, RATE, WINDOW_SAMPLES, Floats, log_mel
from sebench.judges.asr.whisper.padding import Padding, StandIns
from sebench.judges.runtime import open_session

POSITION_SAMPLES = 2 * HOP
POSITIONS = WINDOW_SAMPLES // POSITION_SAMPLES
REACH = 4  # positions past the audio after which the FFT and the convolutions see only padding
TAIL = 4  # positions of padding that are computed with the clip, and tell the decoder that it has ended


@dataclass(frozen=True)
class Memory:
    """One encoded window."""

    inputs: dict[str, Floats]  # the decoder's, by name
    times: npt.NDArray[np.float64]  # when each position of real audio starts, in seconds
    seconds: float
    layer_means: Floats  # the mean state of the real audio after each layer, as [layers, width]


class Encoder:
    def __init__(self, folder: Path, shape: Shape, padding: Padding | None = None) -> None:
        """With no `padding`, every position of the window is computed."""
        self._shape, self._padding = shape, padding
        self._stem, self._memory = open_session(folder / "stem.onnx"), open_session(folder / "memory.onnx")
        self._layers = [open_session(folder / f"layer{index}.onnx") for index in range(shape.encoder_layers)]

    def encode(self, samples: Floats) -> Memory:
        audible, means = _audible(samples), []
        for states in self._states(samples, len(self._layers)):
            means.append(states[:audible].mean(axis=0))
        inputs = self._remember(states, self._stand_ins(len(states), slice(len(self._layers), None)))
        return Memory(inputs, np.arange(audible) * POSITION_SAMPLES / RATE, len(samples) / RATE, np.stack(means))

    def layer_states(self, samples: Floats, layers: int, step: int = 1) -> list[Floats]:
        """The states of the real audio after each of the first layers, as [positions, width].

        Only one position in `step` is computed, and stands for the others. That serves for a mean, but not for reading.
        """
        return [states[: -(-_audible(samples) // step)] for states in self._states(samples, layers, step)]

    def _states(self, samples: Floats, layers: int, step: int = 1) -> Iterator[Floats]:
        if len(samples) > WINDOW_SAMPLES:
            raise ValueError(f"A window holds {WINDOW_SAMPLES} samples, not {len(samples)}.")
        states = self._first_states(samples, min(_audible(samples) + TAIL, POSITIONS) if self._padding else POSITIONS)
        stand_ins, states = self._stand_ins(len(states), slice(min(layers, len(self._layers)))), states[::step]
        for index, padding in enumerate(stand_ins):
            # The padding is thinned alike, so that it keeps its share of attention.
            states = self._run_layer(index, states, padding._replace(bias=padding.bias - math.log(step)))[0]
            yield states

    def _stand_ins(self, count: int, layers: slice) -> list[StandIns]:
        return self._padding.after(count, layers) if self._padding else self._no_padding()[layers]

    def keys_and_values(self, samples: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Over the whole window, as [heads, positions, head size]: the encoder layers', then cross-attention's."""
        states, none = self._first_states(samples, POSITIONS), self._no_padding()
        for index in range(len(self._layers)):
            states, *both = self._run_layer(index, states, none[index])
            keys, values = (np.stack(np.hsplit(part, self._shape.encoder_attention_heads)) for part in both)
            yield keys, values
        inputs = self._remember(states, none[len(self._layers) :])
        for index in range(self._shape.decoder_layers):
            yield inputs[f"keys{index}"], inputs[f"values{index}"]

    def _first_states(self, samples: Floats, count: int) -> Floats:
        computed, positions = min(_audible(samples) + REACH, POSITIONS), np.arange(count, dtype=np.int64)
        # The last row computed has the window's end beside it; the one before is like all other padding.
        rows = np.where(positions == POSITIONS - 1, computed - 1, np.minimum(positions, computed - 2))
        mel = log_mel(samples, self._shape.num_mel_bins, 2 * computed)
        states: Floats = self._stem.run(None, {"mel": mel, "rows": rows, "positions": positions})[0]
        return states

    def _run_layer(self, index: int, states: Floats, padding: StandIns) -> list[Floats]:
        """The next states, and the layer's keys and values."""
        inputs = {"padding_keys": padding.keys, "padding_values": padding.values, "bias": _bias(len(states), padding)}
        results: list[Floats] = self._layers[index].run(None, {"states": states, **inputs})
        return results

    def _remember(self, states: Floats, stand_ins: list[StandIns]) -> dict[str, Floats]:
        inputs, biases, names = {"states": states}, {}, []
        for index, padding in enumerate(stand_ins):
            inputs |= {f"padding_keys{index}": padding.keys, f"padding_values{index}": padding.values}
            biases[f"bias{index}"] = _bias(len(states), padding)[:, None]
            names += [f"keys{index}", f"values{index}"]
        return dict(zip(names, self._memory.run(names, inputs), strict=True)) | biases

    def _no_padding(self) -> list[StandIns]:
        shape, nothing = self._shape, np.zeros((0, self._shape.d_model), np.float32)
        heads = [shape.encoder_attention_heads] * shape.encoder_layers
        heads += [shape.decoder_attention_heads] * shape.decoder_layers
        return [StandIns(nothing, nothing, np.zeros((count, 0), np.float32)) for count in heads]


def _audible(samples: Floats) -> int:
    return max(1, -(-len(samples) // POSITION_SAMPLES))


def _bias(count: int, padding: StandIns) -> Floats:
    return np.hstack([np.zeros((len(padding.bias), count), np.float32), padding.bias])
