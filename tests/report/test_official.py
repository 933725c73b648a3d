import dataclasses
import json
from pathlib import Path

import pytest

from sebench.benchmarks.speecheditbench.rows import parse_row
from sebench.errors import EMPTY_FILE, SebenchError
from sebench.report.official.export import export_official
from sebench.run.folder import load_run
from sebench.run.records import OFFICIAL_LABEL
from sebench.run.results import Item, score_item
from tools.fixtures.made_up_runs import made_up_run

# The keys and breakdowns of the official evaluator, version v2.
CORE = "total target_success_rate content_preservation_pass_rate joint_success_rate"
CORE += " avg_content_preservation_error avg_utmos"
SIM = "avg_source_output_speaker_similarity"
QUALITIES = " ".join(f"avg_{n} avg_{n}_gain" for n in ("dnsmos_sig", "dnsmos_bak", "dnsmos_ovrl", "pesq", "stoi"))
BLOCKS = {
    "content": f"{CORE} {SIM} exact_match_rate edit_success_rate exact_match_count edit_success_count avg_wer avg_cer",
    "speaker": f"{CORE} avg_speaker_similarity avg_en_wer avg_zh_cer",
    "emotion": f"{CORE} {SIM} accuracy correct",
    "style": f"{CORE} {SIM} accuracy correct",
    "paralinguistic": f"{CORE} {SIM} accuracy correct",
    "prosody": f"{CORE} {SIM} evaluated pass_rate error_count direction_accuracy avg_duration_ratio "
    "avg_f0_semitone_shift avg_rpg",
    "acoustic": f"{CORE} {SIM} evaluated pass_rate error_count {QUALITIES} avg_rt60 avg_target_scene_score",
    "compositional": f"total evaluated joint_success_rate component_success_rate preservation_success_rate {SIM} "
    "avg_sample_component_success_rate avg_utmos error_count",
}
TEXTS = "transcript_target transcript_predicted norm_target norm_predicted wer cer"
VERDICTS = "sample_id source_dataset language utmos target_success joint_success content_preservation_metric "
VERDICTS += "content_preservation_error content_preservation_threshold content_preservation_pass"
SHARED_DETAILS = f"{VERDICTS} {TEXTS}"
LIKENESS = "source_output_speaker_similarity"
PROSODY = f"{LIKENESS} prosody_type direction stress_words source_wav output_wav passed error"
ROOM = "subtask degradation_type env_type env_subtype passed source_wav"
ACOUSTIC = f"{LIKENESS} {ROOM} output_wav target_reference_wav error"
SPEED = "metric_type direction_correct input_duration output_duration duration_ratio change_ratio threshold"
CONTENT = "edit_type exact_match edit_success edit_success_reason"
EMOTION = "source_emotion target_emotion predicted_emotion correct subset emotion_taxonomy"
SCENE = "scene_group_scores source_scene_group_scores predicted_env_subtype target_scene_score target_scene_gain "
SCENE += "source_target_scene_score scene_pass_threshold scene_gain_threshold top_scene_labels"
DETAILS = {  # by sample: its further keys, and some of its values
    "en_replace": (f"{LIKENESS} {CONTENT}", {"edit_success": True, "content_preservation_metric": None}),
    "en_af_heart_to_am_puck": (
        "source_speaker target_speaker reference_speaker_id output_wav reference_wav speaker_similarity error",
        {"target_speaker": "am_puck", "content_preservation_threshold": 0.1, "error": None},
    ),
    "en_happy": (f"{LIKENESS} {EMOTION}", {"correct": False, "emotion_taxonomy": "iemocap_en"}),
    "en_restrained-flat": (
        f"{LIKENESS} source_style target_style predicted_style correct target_style_score target_style_success "
        "dominant_style style_scores judge_confidence judge_rationale subset",
        {"subset": "unknown", "target_style_success": True, "joint_success": False},
    ),
    "en_add_laugh": (f"{LIKENESS} operation target_event predicted_score correct", {"target_event": "laugh"}),
    "en_slower": (
        f"{PROSODY} {SPEED}",
        {"metric_type": "speed_duration_ratio", "threshold": 0.05, "stress_words": [], "direction_correct": True},
    ),
    "en_higher": (
        f"{PROSODY} metric_type direction_correct input_f0_median output_f0_median shift_semitone threshold "
        "input_voiced_ratio output_voiced_ratio",
        {"metric_type": "pitch_f0_shift", "threshold": 0.3, "passed": False},
    ),
    "en_stress": (
        f"{PROSODY} metric_type rpg stress_words_total stress_words_passed target_found_all word_details "
        + " ".join(
            f"{side}put_timestamp_{part}" for side in ("in", "out") for part in ("backend", "text", "token_count")
        ),
        {"metric_type": "stress_timestamp_prominence_gain", "direction": None, "rpg": 1.0},
    ),
    "en_noisy": (
        f"{ACOUSTIC} evaluation_protocol dnsmos_ovrl_gain_threshold dnsmos_bak_gain_threshold "
        "content_preservation_error_threshold "
        + " ".join(f"{n} source_{n} {n}_gain" for n in ("dnsmos_sig", "dnsmos_bak", "dnsmos_ovrl", "pesq", "stoi")),
        {"evaluation_protocol": "no_reference_perceptual", "dnsmos_bak_gain_threshold": 0.0},
    ),
    "en_large_hall": (
        f"{ACOUSTIC} rt60_measured rt60_target_min rt60_target_max rt60_tolerated_min rt60_tolerated_max"
        " rt60_reference",
        {"rt60_target_min": 0.8, "rt60_tolerated_min": 0.64, "rt60_tolerated_max": 1.8},
    ),
    "en_music": (f"{ACOUSTIC} {SCENE}", {"scene_pass_threshold": 0.1, "scene_gain_threshold": 0.03}),
}
COMPONENTS = {  # by type: its `success_metric`, and its further keys
    "content": ("edit_success", f"sample_id source_dataset language {TEXTS} {CONTENT}"),
    "speaker": ("speaker_similarity", "target_speaker reference_wav speaker_similarity threshold"),
    "emotion": ("emotion_accuracy", f"sample_id source_dataset {EMOTION}"),
    "prosody": ("prosody_passed", f"prosody_type direction source_wav passed {SPEED}"),
    "acoustic": ("acoustic_passed", f"sample_id source_dataset language {ROOM} {SCENE}"),
}


def latest(folder, task):
    return json.loads((folder / f"{task}_editing" / "full" / "latest.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    run = made_up_run(size=400, name="My System v2.1", missing=0.15, dataset="speecheditbench-v1.1")
    return run, export_official(run, tmp_path_factory.mktemp("eval_results"))


def real_run():
    return load_run(Path(__file__).parents[1] / "stored" / "format-1" / "run")


def details(run, root):
    folder = export_official(run, root)
    results = [json.loads(path.read_bytes()) for path in folder.glob("*_editing/*/latest.json")]
    return {row["sample_id"]: row for result in results for row in result["details"]}


@pytest.fixture(scope="module")
def real_rows(tmp_path_factory):
    return details(real_run(), tmp_path_factory.mktemp("eval_results"))


@pytest.mark.parametrize("name", DETAILS)
def test_a_row_has_the_evaluators_keys_and_values(real_rows, name):
    keys, values = DETAILS[name]
    assert set(real_rows[name]) == set(f"{SHARED_DETAILS} {keys}".split())
    assert {key: real_rows[name][key] for key in values} == values


def test_components_have_the_evaluators_keys_and_values(real_rows):
    parts = [part for row in real_rows.values() for part in row.get("component_results", ())]
    for part in parts:
        metric, keys = COMPONENTS[part["component_type"]]
        assert set(part) == set(f"component_type success target_success success_metric {keys}".split())
        assert part["success_metric"] == metric
    assert {part["component_type"] for part in parts} == set(COMPONENTS)
    _, speaker, emotion = real_rows["en_content_speaker_emotion"]["component_results"]
    assert (speaker["threshold"], emotion["subset"]) == (0.5, "compositional")
    assert emotion["sample_id"] == "en_content_speaker_emotion::emotion"
    [words] = real_rows["en_speaker_acoustic"]["preservation_results"]
    keys = f"preservation_type language content_preservation_metric primary_error threshold success {TEXTS}"
    assert set(words) == set(keys.split())


def test_passed_is_the_target_and_not_the_joint(exported):
    rows = [row for task in ("prosody", "acoustic") for row in latest(exported[1], task)["details"]]
    assert all(row["passed"] == row["target_success"] for row in rows)
    assert any(row["passed"] != row["joint_success"] for row in rows)


def test_empty_files_give_the_evaluators_error_rows(tmp_path):
    run = real_run()
    samples = [score_item(Item(parse_row(one.row), one, None, EMPTY_FILE), None).result for one in run.dataset]
    rows = details(dataclasses.replace(run, samples=samples), tmp_path)
    assert all(row["error"] and row.get("norm_target") is None for row in rows.values())
    false = {
        "en_replace": "exact_match edit_success target_success joint_success",
        "en_happy": "correct target_success joint_success",
        "en_intimate": "correct target_style_success target_success joint_success",
        "en_remove_cough": "correct target_success joint_success",
    }
    false |= dict.fromkeys(["en_af_heart_to_am_puck", "en_slower", "en_noisy", "en_content_prosody"], "")
    for name, keys in false.items():
        assert {key for key, value in rows[name].items() if value is False} == set(keys.split())
    assert set(rows["en_slower"]) == set(f"{VERDICTS} {PROSODY}".split())
    assert (rows["en_intimate"]["style_scores"], rows["en_large_hall"]["rt60_tolerated_max"]) == ({}, 1.8)
    composed = rows["en_speaker_acoustic"]
    assert (composed["component_error_count"], composed["preservation_error_count"]) == (2, 1)
    [content] = [json.loads(path.read_bytes()) for path in tmp_path.glob("*/content_editing/*/latest.json")]
    overall = content["summary"]["overall"]
    assert [overall[key] for key in ("joint_success_rate", "exact_match_rate", "avg_wer", "error_count")] == [
        0,
        0,
        0,
        3,
    ]


def test_the_folders_are_the_evaluators(exported):
    run, folder = exported
    assert folder.name == "my_system_v2_1"
    aggregate = json.loads((folder / "aggregate" / "mixed" / "aggregate_summary.json").read_text("utf-8"))
    own = folder / "style_editing" / "full"
    assert (own / "runs" / f"{aggregate['run_id']}.json").read_bytes() == (own / "latest.json").read_bytes()
    assert aggregate["tasks"]["style_editing"]["summary"] == latest(folder, "style")["summary"]
    assert aggregate["dataset_versions"] == dict.fromkeys(run.summary.tasks, "v1.1")
    assert (aggregate["status"], aggregate["failed_status_tasks"]) == ("ok", {})
    assert OFFICIAL_LABEL in aggregate["evaluator_version"] and aggregate["signature"] == run.summary.signature


@pytest.mark.parametrize("task", BLOCKS)
def test_a_summary_has_the_evaluators_keys_and_follows_from_its_details(exported, task):
    run, folder = exported
    result = latest(folder, task)
    assert set(result["summary"]["by_language"]["en"]) == set(BLOCKS[task].split())
    own = [sample for sample in run.samples if sample.task == f"{task}_editing"]
    joints, overall = [row["joint_success"] for row in result["details"]], result["summary"]["overall"]
    assert joints == [sample.official.joint for sample in own if sample.status != "missing"]
    assert overall["joint_success_rate"] == round(sum(joints) / len(joints), 4)
    assert (overall["total"], overall["missing_outputs"]) == (len(own), len(own) - len(joints))
    assert ("missing_outputs" in result) == (task in ("speaker", "prosody", "acoustic", "compositional"))


def test_joined_breakdowns_are_spelled_as_the_evaluator_spells_them(exported):
    assert "add/laugh" in latest(exported[1], "paralinguistic")["summary"]["by_operation_event"]
    assert "content+speaker::en" in latest(exported[1], "compositional")["summary"]["by_combo_language"]
    assert latest(exported[1], "acoustic")["summary"]["by_degradation_type"] == {}


def test_unscored_rows_give_no_rate_rather_than_zero(tmp_path):
    overall = latest(export_official(made_up_run(language_model=False), tmp_path), "emotion")["summary"]["overall"]
    assert (overall["joint_success_rate"], overall["accuracy"]) == (None, None)
    assert overall["error_count"] == overall["outputs_evaluated"] > 0


def test_a_task_that_the_evaluator_lacks_is_left_out(tmp_path):
    run = made_up_run(tasks=["style_editing"])
    run.summary.tasks["no_editing"] = run.summary.tasks["style_editing"]
    assert [path.name for path in export_official(run, tmp_path).iterdir()] == ["style_editing"]
    del run.summary.tasks["style_editing"]
    with pytest.raises(SebenchError, match="none of this run's tasks"):
        export_official(run, tmp_path)


def test_our_export_is_replaced_but_the_evaluators_own_results_never_are(tmp_path):
    export_official(made_up_run(), tmp_path)
    folder = export_official(made_up_run(seed=1), tmp_path)
    (theirs := folder / "style_editing" / "full" / "latest.json").write_text('{"summary": {}}')
    before = latest(folder, "content")
    with pytest.raises(SebenchError, match="was not written by sebench"):
        export_official(made_up_run(seed=2), tmp_path)
    assert (theirs.read_text(), latest(folder, "content")) == ('{"summary": {}}', before)


def test_real_measures_arrive_under_the_evaluators_keys(scored, tmp_path):
    folder = export_official(load_run(scored.run), tmp_path)
    rows = {task: latest(folder, task)["details"] for task in ("content", "prosody", "emotion")}
    assert all(set(SHARED_DETAILS.split()) <= set(row) for own in rows.values() for row in own)
    assert all(row["edit_success_reason"].startswith(row["edit_type"]) for row in rows["content"])
    assert all(row["correct"] == (row["predicted_emotion"] == row["target_emotion"]) for row in rows["emotion"])
    speed = next(row for row in rows["prosody"] if row["prosody_type"] == "speed")
    assert speed["duration_ratio"] == pytest.approx(speed["output_duration"] / speed["input_duration"], abs=1e-3)
    assert speed["direction_correct"] == ((speed["duration_ratio"] < 1) == (speed["direction"] == "faster"))
    assert "speech_duration_ratio" not in speed
