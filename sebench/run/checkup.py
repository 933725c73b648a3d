"""Run each judge on the demo's clips, whose answers are known from how they were made."""

from typing import Any, NamedTuple

import numpy as np

from sebench import audio, demo
from sebench.dataset.benchmark import load_benchmark
from sebench.dataset.selection import Selection
from sebench.errors import JudgeUnavailableError
from sebench.judges.panel import Panel
from sebench.measures.activity import FindActivity
from sebench.measures.hearing import Listen
from sebench.measures.quality import Pesq, Stoi, Utmos
from sebench.measures.question import A, AudioId, Question
from sebench.tasks import acoustic, prosody, speaker
from sebench.tasks.case import Case
from sebench.text.align import diff

MAX_HEARING_ERROR = 0.3  # loose enough for whisper-tiny; a broken graph is far beyond it
MIN_SPEECH_SECONDS = 1.0

# The rule must pass the good system's edit of this sample, and fail the unedited source.
_EDITS: dict[str, tuple[Any, str]] = {
    "timing": (prosody, "prosody_editing/en_slower"),
    "pitch": (prosody, "prosody_editing/en_higher"),
    "speaker": (speaker, "speaker_editing/en_af_heart_to_am_puck"),
    "dnsmos": (acoustic, "acoustic_editing/en_noisy"),
    "reverb": (acoustic, "acoustic_editing/en_large_hall"),
    "tagger": (acoustic, "acoustic_editing/en_music"),
}
_SPEECH = {"asr-en": "content_editing/en_replace", "asr-zh": "content_editing/zh_replace"}
_NOISY = "acoustic_editing/en_noisy"


class Finding(NamedTuple):
    passed: bool
    text: str


class Checkup:
    """It is the judges' lab too, and reads nothing from the store, so every answer is measured now."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._benchmark = load_benchmark(demo.DATA, Selection())
        self._clips: dict[AudioId, audio.Clip] = {}

    def examine(self, role: str) -> Finding:
        self._panel.prepare([role])
        if problem := self._panel.problem(role):
            return Finding(False, problem)
        try:
            if role in _EDITS:
                return self._tells_edit_from_source(*_EDITS[role])
            if role in _SPEECH:
                return self._hears(self._case(_SPEECH[role]))
            return self._finds_speech() if role == "activity" else self._prefers_clean(role)
        except JudgeUnavailableError as error:
            return Finding(False, str(error))

    def clip(self, audio_id: AudioId) -> audio.Clip:
        return self._clips[audio_id]

    def ask(self, question: Question[A]) -> A:
        return self._panel.measure(question, self)

    def _tells_edit_from_source(self, rule: Any, key: str) -> Finding:
        edited, unedited = self._case(key), self._case(key, edited=False)
        right, wrong = (rule.corrected(case, case.sample.anchors[0]) for case in (edited, unedited))
        if not right.passed:
            return Finding(False, f"It fails a right edit. {right.reason}")
        if wrong.passed:
            return Finding(False, f"It passes an unedited clip. {wrong.reason}")
        return Finding(True, "It passes a right edit and fails the unedited clip.")

    def _hears(self, case: Case) -> Finding:
        language = case.sample.language
        heard = self.ask(Listen(case.source, language)).text.strip()
        wrong = [piece for piece in diff(case.sample.transcript, heard, language) if piece.kind != "equal"]
        error = sum(max(len(piece.expected), len(piece.heard)) for piece in wrong) / len(case.sample.transcript)
        return Finding(
            error <= MAX_HEARING_ERROR, f'Unprompted, it hears "{heard[:100]}" ({error:.0%} of the text differs).'
        )

    def _finds_speech(self) -> Finding:
        silence = self._add(audio.from_samples(np.zeros(audio.RATE), audio.RATE))
        spoken, silent = (self.ask(FindActivity(one)).seconds for one in (self._case(_NOISY).output, silence))
        passed = spoken >= MIN_SPEECH_SECONDS and not silent
        return Finding(passed, f"It finds {spoken:.1f} s of speech in a sentence and {silent:.1f} s in silence.")

    def _prefers_clean(self, role: str) -> Finding:
        case = self._case(_NOISY)
        assert case.clean is not None
        clean, noisy = (
            self.ask({"stoi": Stoi(one, case.clean), "pesq": Pesq(one, case.clean)}.get(role, Utmos(one))).value
            for one in (case.clean, case.source)
        )
        passed = clean is not None and noisy is not None and clean > noisy
        return Finding(passed, f"It gives clean speech {clean} and the same in noise {noisy}.")

    def _case(self, key: str, edited: bool = True) -> Case:
        sample = next(sample for sample in self._benchmark.samples if sample.key == key)
        source = self._add(audio.decode(self._benchmark.locate(sample, sample.audio_path)))
        reference, clean = (
            path and self._add(audio.decode(self._benchmark.locate(sample, path)))
            for path in (sample.reference_path, sample.clean_path)
        )
        output = self._add(audio.decode(next(demo.SYSTEMS["good"].glob(f"{key}.*")))) if edited else source
        return Case(sample, output, source, reference, clean, self.ask)

    def _add(self, clip: audio.Clip) -> AudioId:
        self._clips[clip.id] = clip
        return clip.id
