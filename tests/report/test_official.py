import json

import pytest

from sebench.errors import SebenchError
from sebench.report.official.export import export_official
from sebench.run.folder import load_run
from sebench.run.records import OFFICIAL_LABEL
from tests.made_up_runs import made_up_run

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
SHARED_DETAILS = (
    "sample_id source_dataset language target_success joint_success content_preservation_metric "
    "content_preservation_error content_preservation_threshold content_preservation_pass transcript_target "
    "transcript_predicted norm_target norm_predicted wer cer"
)


def latest(folder, task):
    return json.loads((folder / f"{task}_editing" / "full" / "latest.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    run = made_up_run(size=400, name="My System v2.1", missing=0.15, dataset="speecheditbench-v1.1")
    return run, export_official(run, tmp_path_factory.mktemp("eval_results"))


def test_the_folders_are_the_evaluators(exported):
    run, folder = exported
    assert folder.name == "my_system_v2_1"
    aggregate = json.loads((folder / "aggregate" / "mixed" / "aggregate_summary.json").read_text("utf-8"))
    own = folder / "style_editing" / "full"
    assert (own / "runs" / f"{aggregate['run_id']}.json").read_bytes() == (own / "latest.json").read_bytes()
    assert aggregate["tasks"]["style_editing"]["summary"] == latest(folder, "style")["summary"]
    assert aggregate["dataset_versions"] == dict.fromkeys(run.summary.tasks, "v1.1")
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
