"""Which background a clip has, by an AudioSet tagger with CED's interface, through sherpa-onnx."""

import csv
import tempfile
from pathlib import Path

import numpy as np

from sebench.audio import RATE, Clip, Samples
from sebench.dsp.alignment import HOP, align_clips, speech_frames
from sebench.dsp.levels import levelled, peak_guarded
from sebench.dsp.spectra import moving_mean, widened
from sebench.errors import JudgeUnavailableError
from sebench.judges.judge import Context, Examples, Finding, Judge, Model
from sebench.judges.runtime import open_session
from sebench.questions.acoustics import BACKGROUND_LABELS, Scene, Tag, TagSpeech

MODEL_FILE, LABELS_FILE = "model.onnx", "class_labels_indices.csv"
MEL_BANDS = 64
LONGEST_WINDOW = 10 * RATE  # what the model was trained on
SHORTEST_WINDOW = RATE
TOP_LABELS = 5

WORD_MARGIN, PAUSE_MARGIN = 2, 12  # frames of the alignment
STRAY_REACH, STRAY_SHARE = 5, 0.4  # a frame with fewer words around it has matched added sound by chance
FLOOR_SHARE = 0.25  # of a band's frames during speech; no background under the speech is louder than these
MOST_EXCESS_DB = 2


class TaggerJudge(Judge):
    kind = "tagger"
    roles = ("tagger",)
    revision = 3
    files = (MODEL_FILE, LABELS_FILE)

    def __init__(self, model: Model) -> None:
        import sherpa_onnx

        # sherpa-onnx ends the process on a file that it does not like, so both are checked here.
        self._labels = _read_labels(model.folder / LABELS_FILE)
        _check_model(model.folder / MODEL_FILE, len(self._labels))
        with tempfile.TemporaryDirectory() as folder:
            # It also refuses CRLF, blank lines and unquoted names. We read classes by index, so any names will do.
            plain = Path(folder) / LABELS_FILE
            plain.write_bytes(b"header\n" + b"".join(b'%d,,"-"\n' % index for index in range(len(self._labels))))
            network = sherpa_onnx.AudioTaggingModelConfig(ced=str(model.folder / MODEL_FILE), num_threads=1)
            config = sherpa_onnx.AudioTaggingConfig(network, labels=str(plain), top_k=len(self._labels))
            self._tagger = sherpa_onnx.AudioTagging(config)

    def measure(self, question: Tag | TagSpeech, context: Context, /) -> Scene:
        if isinstance(question, TagSpeech):
            return self._scene(levelled(_during_speech(context.clip(question.source), context.clip(question.output))))
        samples = context.clip(question.audio).at_16k
        return self._scene(levelled(samples) if question.levelled else peak_guarded(samples))

    def _scene(self, samples: Samples) -> Scene:
        samples = np.pad(samples, (0, max(SHORTEST_WINDOW - len(samples), 0)))
        windows = np.array_split(samples, -(-len(samples) // LONGEST_WINDOW))
        means = np.mean([self._probabilities(window) for window in windows], axis=0).round(4)
        scores = dict(zip(self._labels, means.tolist(), strict=True))
        return Scene(
            {group: max(scores[label] for label in labels) for group, labels in BACKGROUND_LABELS.items()},
            tuple(sorted(scores.items(), key=lambda item: -item[1])[:TOP_LABELS]),
        )

    def _probabilities(self, samples: Samples) -> list[float]:
        stream = self._tagger.create_stream()
        stream.accept_waveform(RATE, samples)
        by_index = {event.index: event.prob for event in self._tagger.compute(stream)}
        return [by_index[index] for index in range(len(self._labels))]

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return examples.tells_edit_from_source("en_music")


def _during_speech(source: Clip, output: Clip) -> Samples:
    """The source's words in the output, and as much of the pauses beside them as is no louder than what they cover.

    A tagger hears a background best in the pauses, so they stay unless they hold what cannot be under the speech.
    """
    path = align_clips(source, output)
    order = np.lexsort((-path.similarity, path.source_frames))
    best = order[np.diff(path.source_frames[order], prepend=-1) > 0]  # one step for each source frame
    found = path.matched() if path.matched().any() else speech_frames(path.source_bands)  # as under a loud background
    words = np.zeros(len(path.output_bands), bool)
    words[path.output_frames[best[found]]] = True
    words &= moving_mean(words.astype(np.float32), STRAY_REACH) > STRAY_SHARE
    if not words.any():
        return output.at_16k[:0]
    floor = np.quantile(path.output_bands[words], FLOOR_SHARE, axis=0) + 1e-9
    excess_db = 10 * np.log10(np.maximum(path.output_bands / floor, 1)).mean(axis=1)
    kept = widened(words, WORD_MARGIN) | (widened(words, PAUSE_MARGIN) & (excess_db <= MOST_EXCESS_DB))
    return np.compress(kept.repeat(HOP)[: len(output.at_16k)], output.at_16k)


def _read_labels(path: Path) -> list[str]:
    try:
        rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
        names = {int(row["index"]): row["display_name"] for row in rows}
        labels = [names[index] for index in range(len(names))]
    except OSError, ValueError, KeyError, TypeError, csv.Error:
        raise JudgeUnavailableError(
            f"{path} is not a list of AudioSet classes: a UTF-8 CSV file with the columns `index`, counting from 0, "
            "and `display_name`."
        ) from None
    if absent := [label for group in BACKGROUND_LABELS.values() for label in group if label not in labels]:
        raise JudgeUnavailableError(f"{path} lacks the AudioSet class `{absent[0]}`, which scoring reads.")
    return labels


def _check_model(path: Path, classes: int) -> None:
    try:
        session = open_session(path)
        feed, declared = session.get_inputs()[0].name, session.get_outputs()[0].shape
        for frames in (97, 120):  # two lengths, so that a graph of one fixed length fails
            session.run(None, {feed: np.zeros((1, MEL_BANDS, frames), np.float32)})
    except Exception:  # onnxruntime's errors share no base class
        raise JudgeUnavailableError(
            f"{path} is not an ONNX audio tagger with CED's interface: [1, {MEL_BANDS}, frames] to [1, classes]."
        ) from None
    if declared[1:] != [classes]:
        raise JudgeUnavailableError(f"{path} gives {declared}, but {LABELS_FILE} beside it lists {classes} classes.")
