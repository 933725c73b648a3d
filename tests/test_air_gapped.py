"""The recipe of docs/air-gapped.md, run as written, and installs outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from sebench import demo, load_run
from sebench.models.profiles import load_profile
from sebench.run.folder import load_evidence, write_run
from sebench.run.records import Run
from sebench.run.results import score_item
from sebench.run.summary import summarise
from sebench.verify.recompute import EvidenceIndex, recorded_items
from tests.command import read_lines, result_bytes, write_lines
from tests.hub_server import Hub, serve_release, write_profile
from tests.small_models import stand_in_models
from tools.fixtures.context import local_judges, model_files
from tools.fixtures.corpus import ROOT

PACK, INSTALL, SCORE = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/air-gapped.md").read_text("utf-8"), re.DOTALL)
NO_NETWORK = ["unshare", "--net", "--map-root-user"]
REALLY_JUDGED = ("content_editing", "prosody_editing", "acoustic_editing")
# A sixth of the bytes to carry.
TINY_WHISPER = "\n".join(f'{role}.card = "whisper-tiny"' for role in load_profile().judges if role.startswith("asr-"))
FORGED = "content_editing/en_replace"


def has_namespaces():
    return shutil.which("unshare") and subprocess.run([*NO_NETWORK, "true"], capture_output=True).returncode == 0


pytestmark = pytest.mark.accept


def shell(script, cwd, env, prefix=(), expect=0):
    ended = subprocess.run([*prefix, "bash", "-ec", script], cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert ended.returncode == expect, ended.stdout + ended.stderr
    return ended.stdout


def with_options(script, profile):
    """The release is the demo here, which takes a profile to say."""
    return re.sub(r"^sebench .*", rf"\g<0> --profile {profile}", script, flags=re.MULTILINE)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The working tree as a repository of its own, so that building leaves nothing in the real one."""
    copy = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "sebench", copy / "sebench", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "constraints.txt", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    shell("git init -q; git add .; git -c user.name=Test -c user.email=test@example.org commit -qm Copy", copy, None)
    return copy


class Island:
    """A folder with the kit installed in it, an empty home, and no network."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "home").mkdir()
        path = [folder / "env/bin", Path(sys.executable).parent, "/usr/bin", "/bin"]
        self.env = {"HOME": str(folder / "home"), "PATH": os.pathsep.join(map(str, path))}

    def run(self, script, expect=0, **env):
        return shell(with_options(script, "profile.toml"), self.folder, self.env | env, NO_NETWORK, expect)


@pytest.fixture(scope="module")
def island(checkout, tmp_path_factory):
    if not has_namespaces():
        pytest.skip("needs `unshare --net`")
    folder, scratch = tmp_path_factory.mktemp("island"), tmp_path_factory.mktemp("connected")
    files = model_files(load_profile(write_profile(folder, demo.DATA, TINY_WHISPER)))
    whisper = files.of("asr-en").card
    with Hub() as hub:
        hub.serve(whisper.repo, files.model("asr-en").folder, revision=whisper.revision)
        profile = serve_release(hub, demo.DATA, folder, TINY_WHISPER)
        # The hub's speaker and tagger are not to be had everywhere, so two small ones stand in.
        stand_ins = stand_in_models(tmp_path_factory.mktemp("stand-ins"))
        pack = with_options(PACK, profile).replace("models pull", f"models pull --models {stand_ins}")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        shell(pack, checkout, os.environ | hub.env(scratch) | {"SEBENCH_HOME": str(scratch), "PATH": path})
    shutil.move(checkout / "kit", folder)
    shutil.copy(demo.JUDGMENTS, folder / "judgments.jsonl")
    shutil.copytree(demo.SYSTEMS["poor"], folder / "outputs")
    convert(folder / "outputs", ".flac", ".wav")
    made = Island(folder)
    *install, check_models, check_data = INSTALL.splitlines()
    made.run("\n".join([*install, check_data]), PIP_COMPILE="no")
    made.checked = made.run(check_models, expect=1)
    made.printed = made.run(SCORE)
    return made


@pytest.fixture
def copy(island):
    """The run and its outputs, to alter."""
    shutil.copytree(island.folder / "results/outputs", island.folder / "copy/run")
    shutil.copytree(island.folder / "outputs", island.folder / "copy/audio")
    yield island.folder / "copy"
    shutil.rmtree(island.folder / "copy")


def convert(outputs, old, new):
    for path in list(outputs.rglob(f"*{old}")):
        soundfile.write(path.with_suffix(new), *soundfile.read(path, dtype="int16"), subtype="PCM_16")
        path.unlink()


def summary_of(run):
    return json.loads((run / "summary.json").read_bytes())


def test_the_recipe_scores_and_verifies_all_eight_tasks(island):
    summary = summary_of(island.folder / "results/outputs")
    assert len(summary["tasks"]) == 8 and summary["statuses"]["unscored"] == 0
    from_the_hub = local_judges(load_profile(island.folder / "profile.toml"))
    assert summary["setup"]["judges"]["asr-zh"] == from_the_hub.identity("asr-zh")
    assert island.printed.count("Verified") == 2
    assert len(list((island.folder / "kit").rglob("model.safetensors"))) == 1
    assert island.run("python -c 'import sebench; print(sebench.__file__)'").startswith(str(island.folder / "env"))


def test_the_check_of_the_carried_models_fails_the_stand_ins_alone(island):
    """The emotion head fails too, since whisper-tiny stands in for the whisper-base that it was trained on."""
    assert re.findall(r"^FAILED +(\S+)", island.checked, re.MULTILINE) == ["speaker", "tagger", "emotion"]
    assert re.search(r"^ok +asr-zh +whisper-tiny", island.checked, re.MULTILINE)


def alter_output(copy):
    samples, rate = soundfile.read(path := copy / f"audio/{FORGED}.wav", dtype="int16")
    samples[1000] ^= 1
    soundfile.write(path, samples, rate)
    return FORGED


def alter_verdict(copy):
    samples = read_lines(copy / "run/samples.jsonl")
    failed = next(sample for sample in samples if sample["task"] == "style_editing" and not sample["joint"])
    failed["joint"] = True
    write_lines(copy / "run/samples.jsonl", samples)
    return f"style_editing/{failed['sample_id']}"


def alter_rate(copy):
    summary = summary_of(copy / "run")
    summary["tasks"]["speaker_editing"]["joint"]["rate"] = 0.99
    (copy / "run/summary.json").write_text(json.dumps(summary))
    return "tasks.speaker_editing.joint.rate"


@pytest.mark.parametrize("alter", [alter_output, alter_verdict, alter_rate])
def test_verify_names_what_was_altered(island, copy, tmp_path, alter):
    island.run("sebench verify copy/run copy/audio", HOME=str(tmp_path))
    name = alter(copy)
    assert name in island.run("sebench verify copy/run copy/audio", expect=1, HOME=str(tmp_path))


def test_remeasuring_catches_a_transcript_forged_in_every_file(island, copy):
    run, lines = load_run(copy / "run"), load_evidence(copy / "run")
    [failed] = [sample for sample in run.samples if sample.key == FORGED]
    for line in lines:
        if line.kind == "reading" and line.question["audio"] == failed.output_hash:
            line.answer.clear()
            line.answer.update(text=line.question["expected"], words=[])
    scored = [score_item(entry, EvidenceIndex(lines).find) for entry in recorded_items(run)]
    samples, used = [one.result for one in scored], {line for one in scored for line in one.evidence}
    assert not failed.joint and samples[run.samples.index(failed)].joint
    summary = summarise(samples, run.dataset, run.summary.setup, run.summary.not_attempted)
    write_run(Run(copy / "forged", summary, samples, run.dataset, run.info), used)
    plain, remeasure = SCORE.replace("results/outputs outputs", "copy/forged outputs").splitlines()[1:]
    island.run(plain)
    stdout = island.run(remeasure, expect=1)
    assert set(re.findall(r"^(\w+_editing/\w+):", stdout, re.MULTILINE)) == {FORGED}


def test_results_are_the_same_bytes_from_a_renamed_folder_of_flac(island, copy, tmp_path):
    convert(copy / "audio", ".wav", ".flac")
    score = SCORE.splitlines()[0].replace("score outputs", "score copy/audio")
    island.run(score.replace("judgments.jsonl", "copy/run/evidence.jsonl"), SEBENCH_CACHE_DIR=str(tmp_path))
    assert result_bytes(island.folder / "results/audio") == result_bytes(island.folder / "results/outputs")


def assert_demo_runs(island, name):
    shell(f"sebench demo --models kit/models --out {name}", island.folder, island.env, NO_NETWORK)
    good, poor = (summary_of(island.folder / name / system)["tasks"] for system in ("demo-good", "demo-poor"))
    assert all(good[task]["joint"]["rate"] > poor[task]["joint"]["rate"] for task in REALLY_JUDGED)
    assert not any(rates["joint"]["unscored"] for rates in [*good.values(), *poor.values()])


def test_the_demo_runs_from_the_wheel(island):
    assert_demo_runs(island, "from-wheel")


def test_the_demo_runs_from_a_git_url(island, checkout):
    pip = island.folder / "env/bin/pip"
    shell(f"{pip} uninstall -y sebench; {pip} install git+{checkout.as_uri()}", island.folder, None)
    assert "vcs_info" in next(island.folder.glob("env/lib/*/site-packages/sebench-*/direct_url.json")).read_text()
    assert_demo_runs(island, "from-git")
