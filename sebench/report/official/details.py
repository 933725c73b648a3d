"""A sample as a `details` row of the official evaluator, with the keys that it gives such a row.

An emotion row also has its `language`, without which `by_language` would put every row under "unknown".
"""

from pathlib import Path

from sebench.benchmarks.samples import COMPOSITIONAL, short_name
from sebench.questions.question import Measure
from sebench.report.official.metrics import METRICS, UNKNOWN, Row, ScoredEdit
from sebench.run.records import ComponentResult, DatasetRow, SampleFiles, SampleResult

_ERROR_KEY_ALWAYS = ("speaker", "prosody", "acoustic")  # the other tasks have it only on an error
_SUCCESS_METRICS = {"content": "edit_success", "speaker": "speaker_similarity", "emotion": "emotion_accuracy"}


def detail_row(sample: SampleResult, entry: DatasetRow, files: SampleFiles | None) -> Row:
    kind, files = short_name(sample.task), files or SampleFiles(entry.row["audio_path"])
    fields = (entry.row.get("anchor") or {}) | entry.row
    edit = ScoredEdit(fields, sample.language, sample.official.target, _official(sample.measures))
    row = {"sample_id": sample.sample_id, "language": sample.language} | edit.given("source_dataset", default=UNKNOWN)
    row |= edit.values("utmos", "source_output_speaker_similarity") | {"joint_success": sample.official.joint}
    if sample.task == COMPOSITIONAL:
        return row | _compositional(sample, edit, files)

    error = _error(sample)
    row |= {"target_success": edit.passed} | _preservation(sample, edit)
    if kind != "prosody" or (edit.passed is not None and sample.output_hash):  # there, an error skips the recogniser
        row |= edit.texts(fields["transcript"])
    row |= METRICS[kind](edit)
    if kind == "speaker":
        del row["source_output_speaker_similarity"]
        row |= edit.given("source_speaker", "target_speaker", "reference_speaker_id", default="")
        row |= {"output_wav": files.output, "reference_wav": files.reference}
    elif kind == "prosody":
        row |= {"stress_words": fields.get("stress_words", []), "source_wav": files.source, "output_wav": files.output}
    elif kind == "acoustic":
        row |= {"source_wav": files.source, "output_wav": files.output}
        row["target_reference_wav"] = _beside_source(fields.get("target_reference_path"), fields, files)
    return row | ({"error": error} if error or kind in _ERROR_KEY_ALWAYS else {})


def _official(measures: dict[str, Measure]) -> dict[str, Measure]:
    return {name: measure for name, measure in measures.items() if measure.rules != "corrected"}


def _error(sample: SampleResult) -> str | None:
    if sample.status == "unreadable":
        return sample.reason
    if sample.official.joint is None:
        return sample.official_reason
    return "A judge was unavailable." if sample.official_unscored else None


def _preservation(sample: SampleResult, edit: ScoredEdit) -> Row:
    kept = sample.official.preservation
    gate = None if kept is None else edit.measures.get("content_preservation_error")
    return {
        "content_preservation_metric": gate and ("cer" if sample.language == "zh" else "wer"),
        "content_preservation_error": gate and gate.value,
        "content_preservation_threshold": gate and gate.high,
        "content_preservation_pass": kept,
    }


def _beside_source(path: str | None, fields: Row, files: SampleFiles) -> str | None:
    """A row's path, from the folder in which its source was found."""
    root, found, _ = Path(files.source).as_posix().rpartition(fields["audio_path"])
    return str(Path(root, path)) if path and found else path


def _compositional(sample: SampleResult, whole: ScoredEdit, files: SampleFiles) -> Row:
    pairs = zip(sample.components, whole.fields["components"], strict=True)
    components = [_component(sample, part, asked, whole.fields, files) for part, asked in pairs]
    edits_words = any(part.component_type == "content" for part in sample.components)
    checks = [] if edits_words or not whole.fields["transcript"] else [_words_check(sample, whole)]
    decided = [part.official for part in sample.components if part.official is not None]
    return (
        whole.given("difficulty", "combo_type", default=UNKNOWN)
        | whole.given("base_component", "base_sample_id")
        | {
            "output_wav": files.output,
            "component_results": components,
            "preservation_results": checks,
            "component_success_rate": round(sum(decided) / len(decided), 4) if decided else None,
            "preservation_success": sample.official.preservation,
            "component_error_count": sum("error" in part for part in components),
            "preservation_error_count": sum("error" in check for check in checks),
            "error": "; ".join(part["error"] for part in (*components, *checks) if "error" in part) or None,
        }
    )


def _words_check(sample: SampleResult, whole: ScoredEdit) -> Row:
    row, kept = {"preservation_type": "content", "success": sample.official.preservation}, _preservation(sample, whole)
    if kept["content_preservation_error"] is None:
        return row | {"error": _error(sample)}
    return (
        row
        | whole.texts(whole.fields["transcript"])
        | {
            "language": sample.language,
            "content_preservation_metric": kept["content_preservation_metric"],
            "primary_error": kept["content_preservation_error"],
            "threshold": kept["content_preservation_threshold"],
        }
    )


def _component(sample: SampleResult, part: ComponentResult, asked: Row, whole: Row, files: SampleFiles) -> Row:
    kind = part.component_type
    row: Row = {"component_type": kind, "success": part.official, "target_success": part.official}
    if sample.status == "unreadable" or part.official is None:
        return row | {"error": sample.reason if sample.status == "unreadable" else part.official_reason}
    fields = {"subset": "compositional"} | whole | asked | asked["anchor"]
    edit = ScoredEdit(fields, sample.language, part.official, _official(part.measures))
    row |= METRICS[kind](edit) | {"success_metric": _SUCCESS_METRICS.get(kind, f"{kind}_passed")}
    if kind == "speaker":
        gate = edit.measures.get("speaker_similarity")
        row["target_speaker"] = fields.get("target_speaker") or fields.get("reference_speaker_id")
        return row | {"reference_wav": files.reference, "threshold": gate and gate.low}
    if kind in ("prosody", "acoustic"):
        row["source_wav"] = files.source
    if kind in ("content", "acoustic"):
        row["language"] = sample.language
    if kind != "prosody":
        row |= {"sample_id": f"{sample.sample_id}::{kind}"} | edit.given("source_dataset", default=UNKNOWN)
    return row
