"""Compares an output's recording with its source's, from their spectra. It needs no model."""

from sebench.dsp.alignment import align_clips
from sebench.judges.judge import Context, Examples, Finding, Judge
from sebench.judges.sound import changes, locality
from sebench.questions.prosody import ComparePitch, CompareTiming
from sebench.questions.sound import CompareOutsideEdits, CompareSound, Locality, SoundChange

AUDIBLE_DB = -25  # for the self-check, whose noisy source is well above it


class SoundJudge(Judge):
    kind = "sound"
    roles = ("sound",)
    revision = 3
    uses = ("timing", "pitch")

    def measure(self, question: CompareSound | CompareOutsideEdits, context: Context, /) -> SoundChange | Locality:
        pair = question.source, question.output
        source, output = map(context.clip, pair)
        path = align_clips(source, output)
        if isinstance(question, CompareOutsideEdits):
            return locality.compare(source.at_16k, output.at_16k, path, question.extents)
        pace = context.ask(CompareTiming(*pair)).speech_ratio or 1
        return changes.compare(source, output, path, pace, lambda: context.ask(ComparePitch(*pair)).semitones)

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        cleaned, slowed = examples.get("en_noisy"), examples.get("en_slower")
        found, none = (examples.ask(CompareSound(one.source, one.output)).noise_removed for one in (cleaned, slowed))
        text = f"It finds {found:.0f} dB of noise gone from a cleaned clip, and {none:.0f} dB from a slowed one."
        return Finding(none < AUDIBLE_DB < found, text)
