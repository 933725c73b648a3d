"""Mandarin text and character times by Paraformer, through sherpa-onnx."""

import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

from sebench.audio import RATE, Clip, Samples
from sebench.dsp.activity import FRAME_SECONDS, HOP
from sebench.errors import JudgeUnavailableError, SebenchError
from sebench.files import numbered_lines
from sebench.judges.asr.activity import envelope_of
from sebench.judges.asr.self_check import transcribes_a_sentence
from sebench.judges.asr.windows import windows
from sebench.judges.judge import Context, Examples, Finding, Judge, Model
from sebench.judges.runtime import open_session
from sebench.questions.speech import Reading, Transcribe, Word

MODEL_FILE, TOKENS_FILE = "model.onnx", "tokens.txt"
MEL_BANDS = 80
SHORTEST_PIECE = RATE // 2
LONGEST_TOKEN_SECONDS = 0.6  # the model gives only starts; a longer wait for the next one is a pause
END_OF_TEXT = "</s>"
CONTINUED = "@@"  # ends a part of an English word


class ParaformerJudge(Judge):
    kind = "paraformer"
    roles = ("asr-zh",)
    revision = 2
    files = (MODEL_FILE, TOKENS_FILE)

    def __init__(self, model: Model) -> None:
        import sherpa_onnx

        # sherpa-onnx ends the process on a file that it does not like, so both are checked here.
        tokens = _read_tokens(model.folder / TOKENS_FILE)
        _check_model(model.folder / MODEL_FILE, len(tokens))
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder) / TOKENS_FILE
            plain.write_bytes("".join(f"{token} {index}\n" for index, token in enumerate(tokens)).encode())
            self._recogniser = sherpa_onnx.OfflineRecognizer.from_paraformer(
                str(model.folder / MODEL_FILE), str(plain), num_threads=1, feature_dim=MEL_BANDS
            )

    def measure(self, question: Transcribe, context: Context, /) -> Reading:
        return self.read(context.clip(question.audio), question)

    def read(self, clip: Clip, _question: Transcribe) -> Reading:
        samples, sound, texts, words = clip.at_16k, envelope_of(clip), [], []
        # Cut in pauses, but leave nothing out: the paper's recogniser has no voice detector.
        for frames in windows(sound._replace(active=np.ones_like(sound.active)), trim=False):
            text, heard = self._hear(samples[frames.start * HOP : frames.stop * HOP], frames.start * FRAME_SECONDS)
            texts.append(text)
            words += heard
        return Reading("".join(texts), tuple(words))

    def _hear(self, samples: Samples, offset: float) -> tuple[str, list[Word]]:
        stream = self._recogniser.create_stream()
        stream.accept_waveform(RATE, np.pad(samples, (0, max(SHORTEST_PIECE - len(samples), 0))))
        self._recogniser.decode_stream(stream)
        tokens, starts = stream.result.tokens, stream.result.timestamps
        spans: list[tuple[float | None, float | None]] = [(None, None)] * len(tokens)
        if len(starts) == len(tokens):  # they come back empty when the model's peaks and tokens disagree
            edges = np.minimum([*starts, np.inf], len(samples) / RATE) + offset
            spans = [(round(a, 2), round(min(b, a + LONGEST_TOKEN_SECONDS), 2)) for a, b in pairwise(edges.tolist())]
        words: list[Word] = []
        for token, (start, end) in zip(tokens, spans, strict=True):
            if words and words[-1].text.endswith(CONTINUED):
                words[-1] = Word(words[-1].text.removesuffix(CONTINUED) + token, words[-1].start, end)
            else:
                words.append(Word(token, start, end))
        return stream.result.text.strip(), [Word(one.text.removesuffix(CONTINUED), one.start, one.end) for one in words]

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return transcribes_a_sentence(role, examples, self.read)


def _read_tokens(path: Path) -> list[str]:
    try:
        by_index = {int(index): token for token, index in (line.split() for _, line in numbered_lines(path))}
        tokens = [by_index[index] for index in range(len(by_index))]
    except SebenchError as error:
        raise JudgeUnavailableError(str(error)) from None
    except ValueError, KeyError:
        tokens = []
    if END_OF_TEXT not in tokens or len(set(tokens)) < len(tokens):
        raise JudgeUnavailableError(
            f"{path} is not Paraformer's list of tokens: lines of a token and its number, counting from 0, with "
            f"{END_OF_TEXT} among them and none twice."
        )
    return tokens


def _check_model(path: Path, token_count: int) -> None:
    """By what the graph declares. It cannot be tried on made-up features, since it throws when it hears no token."""
    try:
        session = open_session(path)
        facts = session.get_modelmeta().custom_metadata_map
        stacked, shift, declared = (int(facts[key]) for key in ("lfr_window_size", "lfr_window_shift", "vocab_size"))
        widths = {len([float(value) for value in facts[key].split(",")]) for key in ("neg_mean", "inv_stddev")}
        (speech, lengths), (logits, _token_num, *timing) = session.get_inputs(), session.get_outputs()
        sound = widths == {stacked * MEL_BANDS} and shift > 0 and len(timing) in (0, 2)
        sound = sound and lengths.type == "tensor(int32)" and speech.type == logits.type == "tensor(float)"
        sound = sound and not isinstance(speech.shape[1], int)  # a graph of one fixed length
        sound = sound and _may_end_in(speech.shape, stacked * MEL_BANDS) and _may_end_in(logits.shape, declared)
    except Exception:  # onnxruntime's errors share no base class
        sound = False
    if not sound:
        raise JudgeUnavailableError(f"{path} is not sherpa-onnx's export of Paraformer, with its inputs and metadata.")
    if declared != token_count:
        raise JudgeUnavailableError(f"{path} has {declared} tokens, but {TOKENS_FILE} beside it lists {token_count}.")


def _may_end_in(shape: list[int | str | None], width: int) -> bool:
    """A size that is not a number is free."""
    return all(size == width or not isinstance(size, int) for size in shape[-1:])
