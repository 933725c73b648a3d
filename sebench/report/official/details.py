"""A sample as a `details` row of the official evaluator. Measures already carry the official names."""

from typing import Any

from sebench.benchmarks.samples import Task
from sebench.questions.question import Measure
from sebench.run.records import ComponentResult, DatasetRow, SampleFiles, SampleResult
from sebench.text.official import normalise

Row = dict[str, Any]

_DIAGNOSTICS = ("utmos", "source_output_speaker_similarity")
_ROW_FIELDS: dict[Task, tuple[str, ...]] = {
    "content_editing": ("edit_type",),
    "speaker_editing": ("source_speaker", "target_speaker", "reference_speaker_id"),
    "emotion_editing": ("source_emotion", "target_emotion", "subset", "emotion_taxonomy"),
    "style_editing": ("source_style", "target_style", "subset"),
    "prosody_editing": ("prosody_type", "direction", "stress_words"),
    "paralinguistic_editing": ("operation",),
    "acoustic_editing": ("subtask", "degradation_type", "env_type", "env_subtype", "rt60_reference"),
    "compositional_editing": ("difficulty", "combo_type", "base_component", "base_sample_id"),
}
_MEASURED = {  # by kind of edit; null where a run has no such figure, so that a script still finds the key
    "content_editing": ("exact_match", "edit_success_reason"),
    "speaker_editing": ("speaker_similarity",),
    "emotion_editing": ("predicted_emotion",),
    "style_editing": (
        *("dominant_style", "target_style_score", "target_style_success", "style_scores"),
        *("judge_confidence", "judge_rationale"),
    ),
    "paralinguistic_editing": ("predicted_score",),
    "stress": (
        *("rpg", "word_details"),
        *(f"{side}_timestamp_{part}" for side in ("input", "output") for part in ("backend", "text", "token_count")),
    ),
    "enhancement": (
        "evaluation_protocol",
        *(form.format(name) for name in ("pesq", "stoi") for form in ("{}", "source_{}", "{}_gain")),
    ),
    "reverb": ("rt60_measured",),
}


def detail_row(sample: SampleResult, entry: DatasetRow, files: SampleFiles | None) -> Row:
    fields, official = (entry.row.get("anchor") or {}) | entry.row, sample.official
    row = {"sample_id": sample.sample_id, "source_dataset": fields.get("source_dataset"), "language": sample.language}
    row |= {name: fields.get(name) for name in _ROW_FIELDS[sample.task]} | dict.fromkeys(_DIAGNOSTICS)
    for kind in (sample.task, *(fields.get(name) for name in ("prosody_type", "subtask", "env_type"))):
        row |= dict.fromkeys(_MEASURED.get(str(kind), ()))
    files = files or SampleFiles(fields["audio_path"])
    if sample.task == "compositional_editing":
        row |= _compositional(sample, fields) | {"output_wav": files.output}
    else:
        row |= _words(sample, fields) | _values(sample.measures) | _task_keys(sample, fields, files)
        row["target_success"] = official.target
    no_verdict = official.joint is None or sample.official_unscored
    error = (sample.reason if sample.status == "unreadable" else sample.official_reason) if no_verdict else None
    if sample.official_unscored and official.joint is not None:
        error = "A judge was unavailable."
    return row | {"joint_success": official.joint, "error": error}


def _values(measures: dict[str, Measure]) -> Row:
    return {name: measure.value for name, measure in measures.items() if measure.rules != "corrected"}


def _words(sample: SampleResult, fields: Row) -> Row:
    expected = fields["transcript_target" if sample.task == "content_editing" else "transcript"]
    values, gate = _values(sample.measures), sample.measures.get("content_preservation_error")
    heard = values.get("transcript_predicted")
    return {
        "content_preservation_metric": gate and ("wer" if sample.language == "en" else "cer"),
        "content_preservation_error": gate and gate.value,
        "content_preservation_threshold": gate and gate.high,
        "content_preservation_pass": sample.official.preservation,
        "transcript_target": expected,
        "transcript_predicted": heard,
        "norm_target": normalise(expected, sample.language),
        "norm_predicted": None if heard is None else normalise(heard, sample.language),
        "wer": values.get("wer"),
        "cer": values.get("cer"),
    }


def _task_keys(sample: SampleResult, fields: Row, files: SampleFiles) -> Row:
    """The keys that repeat a verdict, a path or a threshold under another name."""
    target, values = sample.official.target, _values(sample.measures)
    paths = {"passed": sample.official.joint, "source_wav": files.source, "output_wav": files.output}
    match sample.task:
        case "content_editing":
            return {"edit_success": target}
        case "speaker_editing":
            return {"output_wav": files.output, "reference_wav": files.reference}
        case "emotion_editing":
            return {"correct": target}
        case "style_editing":
            return {"correct": target, "predicted_style": values.get("dominant_style")}
        case "paralinguistic_editing":
            return {"correct": target, "target_event": fields.get("event")}
        case "prosody_editing":
            return paths | _prosody_keys(sample.measures)
    row = paths | {"target_reference_wav": fields.get("target_reference_path")}
    if rt60 := sample.measures.get("rt60_measured"):
        low, high = fields["rt60_target_range"]
        row |= {"rt60_target_min": low, "rt60_target_max": high}
        row |= {"rt60_tolerated_min": rt60.low, "rt60_tolerated_max": rt60.high}
    return row


def _prosody_keys(measures: dict[str, Measure]) -> Row:
    for name, unchanged in (("duration_ratio", 1), ("shift_semitone", 0)):
        if gate := measures.get(name):
            change = round(gate.value - unchanged, 4)
            row = {"metric_type": name, "threshold": gate.high if gate.low is None else gate.low}
            row["direction_correct"] = change < 0 if gate.low is None else change > 0
            return row | ({"change_ratio": change} if unchanged else {})
    return {"metric_type": "rpg" if "rpg" in measures else None}


def _compositional(sample: SampleResult, fields: Row) -> Row:
    words, kept = _words(sample, fields), sample.official.preservation
    texts = ("transcript_target", "transcript_predicted", "norm_target", "norm_predicted", "wer", "cer")
    preservation = {
        "preservation_type": "content",
        "primary_error": words["content_preservation_error"],
        "threshold": words["content_preservation_threshold"],
        "success": kept,
    } | {name: words[name] for name in texts}
    decided = [part.official for part in sample.components if part.official is not None]
    return {name: one.value for name, one in sample.measures.items() if one.rules == "diagnostic"} | {
        "component_results": [_component(part) for part in sample.components],
        "preservation_results": [] if kept is None else [preservation],
        "component_success_rate": round(sum(decided) / len(decided), 4) if decided else None,
        "preservation_success": kept,
        "component_error_count": len(sample.components) - len(decided),
        "preservation_error_count": int("preservation" in sample.official_unscored),
    }


def _component(part: ComponentResult) -> Row:
    row: Row = {"component_type": part.component_type, "success": part.official, "target_success": part.official}
    if part.official is None:
        return row | {"error": part.official_reason}
    values = _values(part.measures) | ({"edit_success": part.official} if part.component_type == "content" else {})
    gates = [name for name, one in part.measures.items() if name in values and (one.low, one.high) != (None, None)]
    fallback = "edit_success" if part.component_type == "content" else next(iter(values), None)
    return row | {"success_metric": gates[0] if gates else fallback} | values
