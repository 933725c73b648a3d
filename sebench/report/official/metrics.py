"""The keys that the evaluator's metric gives for each kind of edit, in a task's row or in a component's.

A figure that the run does not hold is null, so that a script still finds its key.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sebench.questions.question import Language, Measure
from sebench.questions.ratings import STYLES, canonical_emotion
from sebench.text.official import normalise

Row = dict[str, Any]

UNKNOWN = "unknown"


@dataclass(frozen=True)
class ScoredEdit:
    fields: Row  # the dataset row's, and its anchor's
    language: Language
    passed: bool | None
    measures: dict[str, Measure]  # under the evaluator's names

    def given(self, *names: str, default: str | None = None) -> Row:
        return {name: self.fields.get(name, default) for name in names}

    def value(self, name: str) -> Any:
        return self.measures[name].value if name in self.measures else None

    def values(self, *names: str) -> Row:
        return {name: self.value(name) for name in names}

    def texts(self, expected: str) -> Row:
        heard = self.value("transcript_predicted")
        return self.values("transcript_predicted", "wer", "cer") | {
            "transcript_target": expected,
            "norm_target": None if heard is None else normalise(expected, self.language),
            "norm_predicted": None if heard is None else normalise(heard, self.language),
        }


def _content(edit: ScoredEdit) -> Row:
    exact = edit.passed if edit.value("exact_match") is None else edit.value("exact_match")
    return (
        edit.given("edit_type", default=UNKNOWN)
        | edit.texts(edit.fields["transcript_target"])
        | {"exact_match": exact, "edit_success": edit.passed}
        | edit.values("edit_success_reason")
    )


def _speaker(edit: ScoredEdit) -> Row:
    return edit.values("speaker_similarity")


def _emotion(edit: ScoredEdit) -> Row:
    labels = edit.given("source_emotion", "target_emotion", default=UNKNOWN)
    return (
        {name: canonical_emotion(str(label)) for name, label in labels.items()}
        | edit.values("predicted_emotion")
        | {"correct": edit.passed}
        | edit.given("subset", "emotion_taxonomy", default=UNKNOWN)
    )


def _style(edit: ScoredEdit) -> Row:
    row = edit.given("source_style", "target_style", "subset", default=UNKNOWN)
    row |= edit.values("target_style_score", "dominant_style", "judge_confidence", "judge_rationale")
    row |= {"style_scores": {}, "correct": edit.passed, "target_style_success": edit.passed}
    if row["target_style_score"] is not None:  # the evaluator fills in what a reply leaves out
        row["style_scores"] = dict.fromkeys(STYLES, 0) | (edit.value("style_scores") or {})
        row["dominant_style"] = row["dominant_style"] or STYLES[0]
        row["judge_rationale"] = row["judge_rationale"] or ""
    return row | {"predicted_style": row["dominant_style"]}


def _paralinguistic(edit: ScoredEdit) -> Row:
    asked = {"operation": edit.fields["operation"], "target_event": edit.fields["event"]}
    return asked | edit.values("predicted_score") | {"correct": edit.passed}


def _prosody(edit: ScoredEdit) -> Row:
    row = edit.given("prosody_type", "direction") | {"passed": edit.passed}
    sign = -1 if row["direction"] in ("faster", "lower") else 1
    if (ratio := edit.value("duration_ratio")) is not None:
        row |= {"metric_type": "speed_duration_ratio", "threshold": 0.05, "direction_correct": sign * (ratio - 1) > 0}
        row |= edit.values("input_duration", "output_duration", "duration_ratio")
        row["change_ratio"] = round(ratio - 1, 4)
    elif (shift := edit.value("shift_semitone")) is not None:
        row |= {"metric_type": "pitch_f0_shift", "threshold": 0.3, "direction_correct": sign * shift > 0}
        row |= edit.values("shift_semitone", *_both_sides("f0_median", "voiced_ratio"))
    elif edit.value("rpg") is not None:
        row |= {"metric_type": "stress_timestamp_prominence_gain", "word_details": _word_details(edit)}
        row |= edit.values("rpg", "stress_words_total", "stress_words_passed", "target_found_all")
        row |= dict.fromkeys(_both_sides("timestamp_backend", "timestamp_text", "timestamp_token_count"))
    return row


def _both_sides(*names: str) -> list[str]:
    return [f"{side}_{name}" for name in names for side in ("input", "output")]


def _word_details(edit: ScoredEdit) -> list[Row] | None:
    """A run keeps the gain of one word, and not which file lacked it. The release's rows stress one word each."""
    word, *others = edit.fields["stress_words"]
    if others:
        return None
    detail = {"word": word, "passed": edit.passed} | dict.fromkeys(_both_sides("found"))
    if not edit.value("target_found_all"):
        return [detail | {"error": "target_not_found_in_timestamp_asr"}]
    detail |= dict.fromkeys(_both_sides("window", "prominence", "energy_score", "f0_score", "duration_score"))
    return [
        detail | {"input_found": True, "output_found": True, "prominence_delta": edit.value("file_prominence_gain")}
    ]


def _acoustic(edit: ScoredEdit) -> Row:
    row = edit.given("subtask", "degradation_type", "env_type", "env_subtype") | {"passed": edit.passed}
    if row["subtask"] == "enhancement":
        for name in ("dnsmos_sig", "dnsmos_bak", "dnsmos_ovrl", "pesq", "stoi"):
            row |= edit.values(name, f"source_{name}", f"{name}_gain")
        row |= {"evaluation_protocol": "no_reference_perceptual", "content_preservation_error_threshold": 0.1}
        return row | {"dnsmos_ovrl_gain_threshold": 0.0, "dnsmos_bak_gain_threshold": 0.0}
    if row["env_type"] == "reverb":
        low, high = map(float, edit.fields["rt60_target_range"])
        row |= {"rt60_target_min": low, "rt60_target_max": high}
        row |= {"rt60_tolerated_min": round(0.8 * low, 4), "rt60_tolerated_max": round(1.2 * high, 4)}
        return row | edit.values("rt60_measured") | edit.given("rt60_reference")
    row |= edit.values("scene_group_scores", "source_scene_group_scores", "predicted_env_subtype", "top_scene_labels")
    row |= edit.values("target_scene_score", "source_target_scene_score", "target_scene_gain")
    return row | {"scene_pass_threshold": 0.1, "scene_gain_threshold": 0.03}


METRICS: dict[str, Callable[[ScoredEdit], Row]] = {
    "content": _content,
    "speaker": _speaker,
    "emotion": _emotion,
    "style": _style,
    "paralinguistic": _paralinguistic,
    "prosody": _prosody,
    "acoustic": _acoustic,
}
