"""The `summary` of the official evaluator's result file.

It departs from the official code in one way: a rate is null while any of its rows is unscored, since leaving those
rows out would keep only the ones whose words had already failed them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sebench.benchmarks.samples import Task
from sebench.report.official.metrics import UNKNOWN, Row
from sebench.run.records import Rate, ScoredRow
from sebench.run.summary import rates

BREAKDOWNS: dict[Task, tuple[str, ...]] = {
    "content_editing": ("edit_type", "dataset", "language"),
    "speaker_editing": ("language", "dataset", "target_speaker"),
    "emotion_editing": ("dataset", "subset", "target_emotion", "source_emotion", "language", "emotion_taxonomy"),
    "style_editing": ("dataset", "subset", "target_style", "source_style", "language"),
    "paralinguistic_editing": ("operation", "event", "operation_event", "dataset", "language"),
    "prosody_editing": ("prosody_type", "language", "dataset"),
    "acoustic_editing": ("subtask", "degradation_type", "env_type", "env_subtype", "language", "dataset"),
    "compositional_editing": ("difficulty", "combo_type", "language", "combo_language"),
}
_SKIPPED_WHEN_ABSENT = ("degradation_type", "env_type", "env_subtype")
_QUALITIES = ("dnsmos_sig", "dnsmos_bak", "dnsmos_ovrl", "pesq", "stoi")
_MEANS: dict[Task, dict[str, str]] = {  # key: the detail that it averages
    "content_editing": {"avg_wer": "wer", "avg_cer": "cer"},
    "speaker_editing": {"avg_speaker_similarity": "speaker_similarity"},
    "prosody_editing": {
        "avg_duration_ratio": "duration_ratio",
        "avg_f0_semitone_shift": "shift_semitone",
        "avg_rpg": "rpg",
    },
    "acoustic_editing": {f"avg_{name}{gain}": name + gain for name in _QUALITIES for gain in ("", "_gain")}
    | {"avg_rt60": "rt60_measured", "avg_target_scene_score": "target_scene_score"},
    "compositional_editing": {"avg_sample_component_success_rate": "component_success_rate"},
}


@dataclass(frozen=True)
class Output:
    scored: ScoredRow
    detail: Row


def task_summary(task: Task, outputs: Sequence[Output], total: int) -> dict[str, Any]:
    overall = _block(task, outputs) | {
        "total": total,
        "outputs_evaluated": len(outputs),
        "missing_outputs": total - len(outputs),
        "coverage": round(len(outputs) / total, 4),
        "error_count": _errors(outputs),
    }
    summary: dict[str, Any] = {"overall": overall | ({"evaluated": len(outputs)} if task == "speaker_editing" else {})}
    for name in BREAKDOWNS[task]:
        groups = defaultdict[str, list[Output]](list)
        for output in outputs:
            if (value := _group_value(output.detail, name)) or name not in _SKIPPED_WHEN_ABSENT:
                groups[str(value)].append(output)
        summary[f"by_{name}"] = {value: _block(task, groups[value]) for value in sorted(groups)}
    return summary


def _group_value(detail: Row, name: str) -> object:
    if name == "operation_event":
        return f"{detail['operation']}/{detail['target_event']}"
    if name == "combo_language":
        return f"{detail['combo_type']}::{detail['language']}"
    return detail.get({"dataset": "source_dataset", "event": "target_event"}.get(name, name), UNKNOWN)


def _block(task: Task, outputs: Sequence[Output]) -> dict[str, Any]:
    own, details = rates([output.scored for output in outputs], "official"), [output.detail for output in outputs]
    target, joint = _rounded(own.target), _rounded(own.joint)
    block: dict[str, Any] = {"total": len(outputs), "joint_success_rate": joint, "avg_utmos": _mean(details, "utmos")}
    if task != "speaker_editing":
        block["avg_source_output_speaker_similarity"] = _mean(details, "source_output_speaker_similarity")
    block |= {key: _mean(details, name) for key, name in _MEANS.get(task, {}).items()}
    if task == "compositional_editing":
        block |= {"evaluated": len(outputs), "error_count": _errors(outputs)}
        components = own.component and _rounded(own.component)
        if components is None:
            block["avg_sample_component_success_rate"] = None
        return block | {"component_success_rate": components, "preservation_success_rate": _rounded(own.preservation)}
    block |= {"target_success_rate": target, "content_preservation_pass_rate": _rounded(own.preservation)}
    block["avg_content_preservation_error"] = _mean(details, "content_preservation_error")
    if task == "content_editing":
        if not own.target.unscored:  # for want of a transcript, the evaluator writes 0
            block |= {name: block[name] or 0.0 for name in ("avg_wer", "avg_cer")}
        block |= {"exact_match_rate": _mean(details, "exact_match"), "edit_success_rate": target}
        exact = sum(bool(detail.get("exact_match")) for detail in details)
        return block | {"exact_match_count": exact, "edit_success_count": own.target.passed}
    if task == "speaker_editing":
        english, mandarin = ([one for one in details if one["language"] == language] for language in ("en", "zh"))
        return block | {"avg_en_wer": _mean(english, "wer"), "avg_zh_cer": _mean(mandarin, "cer")}
    if task not in ("prosody_editing", "acoustic_editing"):
        return block | {"accuracy": target, "correct": own.target.passed}
    if task == "prosody_editing":
        directed = [output.scored for output in outputs if output.detail["prosody_type"] in ("speed", "pitch")]
        block["direction_accuracy"] = _rounded(rates(directed, "official").target)
    evaluated = own.target.total - own.target.unscored
    return block | {"evaluated": evaluated, "pass_rate": joint, "error_count": _errors(outputs)}


def _rounded(rate: Rate) -> float | None:
    return None if rate.rate is None else round(rate.passed / rate.total, 4)


def _mean(details: Iterable[Row], name: str) -> float | None:
    values = [value for detail in details if (value := detail.get(name)) is not None]
    return round(sum(values) / len(values), 4) if values else None


def _errors(outputs: Sequence[Output]) -> int:
    return sum(bool(output.detail.get("error")) for output in outputs)
