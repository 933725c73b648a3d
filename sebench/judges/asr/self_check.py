"""The self-check that every recogniser shares."""

from collections.abc import Callable

from sebench.audio import Clip
from sebench.judges.judge import Examples, Finding
from sebench.questions.question import Language
from sebench.questions.speech import Reading, Transcribe
from sebench.text.align import diff

MAX_ERROR = 0.3  # loose enough for whisper-tiny; a broken graph is far beyond it


def transcribes_a_sentence(role: str, examples: Examples, read: Callable[[Clip, Transcribe], Reading]) -> Finding:
    """`read` is the one recogniser alone, so that no other of its chain answers for it."""
    language: Language = "zh" if role == "asr-zh" else "en"
    example = examples.get(f"{language}_replace")
    heard = read(examples.clip(example.source), Transcribe(example.source, language)).text.strip()
    wrong = [piece for piece in diff(example.transcript, heard, language) if piece.kind != "equal"]
    error = sum(max(len(piece.expected), len(piece.heard)) for piece in wrong) / len(example.transcript)
    return Finding(error <= MAX_ERROR, f'Unprompted, it hears "{heard[:100]}" ({error:.0%} of the text differs).')
