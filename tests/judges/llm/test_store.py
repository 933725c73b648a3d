import json
import random
import shutil
import subprocess
import sys
import time

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sebench import folders
from sebench.errors import SebenchError
from sebench.judges.llm.judgments import JudgeName, name_part, read_judgments, write_judgments
from sebench.judges.llm.store import JudgmentStore
from sebench.questions.question import Evidence
from tests.llm_support import Notes, judgment
from tools.fixtures.corpus import ROOT
from tools.fixtures.llm_server import LanguageModelServer

THREE = [judgment(seed) for seed in range(3)]


def python(code):
    prelude = "from sebench.judges.llm.store import JudgmentStore\nfrom tests.llm_support import judgment\n"
    return subprocess.Popen([sys.executable, "-c", prelude + code], cwd=ROOT, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def folder():
    JudgmentStore().add(THREE)
    return folders.judgments()


def reopened():
    progress = Notes()
    store = JudgmentStore(progress)
    assert store.judges() == {THREE[0].judge}
    assert [store.find(one.judge, one.question) for one in THREE] == THREE
    assert set(store.all()) == set(THREE)
    return store, "\n".join(progress.said)


def test_a_judgment_is_never_overwritten(folder):
    assert JudgmentStore().add([judgment(0, "happy")]) == [THREE[0]]
    assert reopened()[1] == ""


def test_a_damaged_line_is_named_and_costs_no_other(folder):
    journal = folder / "journal.jsonl"
    journal.write_bytes(b"\xff\x00\n" + journal.read_bytes() + b'{"key":"torn')
    store, said = reopened()
    assert "journal.jsonl has 2 damaged lines" in said
    store.add([judgment(7)])
    assert JudgmentStore().all() == [*THREE, judgment(7)]


def test_what_another_run_adds_or_clears_is_seen(folder):
    store, _ = reopened()
    JudgmentStore().add([judgment(7)])
    assert store.all() == [*THREE, judgment(7)]
    JudgmentStore().clear()
    assert store.all() == []


@pytest.mark.parametrize("damaged", [None, "journal.jsonl", "database/cache.db"])
def test_a_store_with_a_database_opens_whole_from_either_copy(damaged):
    folder = shutil.copytree(ROOT / "tests/stored/judgments-with-database", folders.judgments())
    expected = set(read_judgments(folder / "journal.jsonl"))
    if damaged:
        (folder / damaged).write_bytes(b"\xa5" * 5000)
    store = JudgmentStore()
    assert set(store.all()) == expected == {store.find(one.judge, one.question) for one in expected} != set()
    assert store.judges() == {one.judge for one in expected}
    store.clear()
    assert store.all() == JudgmentStore().all() == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_write_that_runs_out_of_space_leaves_the_store_whole(folder):
    before = (folder / "journal.jsonl").read_bytes()
    child = python(f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) + 50},) * 2)
try:
    JudgmentStore().add([judgment(7)])
except Exception as error:
    print(error)""")
    assert "Cannot store judgments" in child.communicate()[0]
    assert (folder / "journal.jsonl").read_bytes() == before
    reopened()


@pytest.mark.accept
def test_kill_9_at_random_moments_loses_nothing_that_was_stored():
    moments, stored = random.Random(0), []
    for round_ in range(8):
        numbers = f"range({round_ * 10_000}, 10**6)"
        child = python(f"s = JudgmentStore()\nfor n in {numbers}: s.add([judgment(n)]); print(n, flush=True)")
        stored.append(child.stdout.readline())
        time.sleep(moments.uniform(0, 0.1))
        child.kill()
        stored += child.stdout.readlines()
        child.communicate()
    assert {judgment(int(line)) for line in stored if line.endswith("\n")} <= set(JudgmentStore().all())
    assert len(stored) > 8


def test_two_processes_agree_on_every_judgment():
    code = "s = JudgmentStore(); print([s.add([judgment(n, '{}')])[0].answer.predicted_emotion for n in range(40)])"
    first, second = [child.communicate()[0] for child in [python(code.format(label)) for label in ("sad", "happy")]]
    assert first == second
    assert len(read_judgments(folders.judgments() / "journal.jsonl")) == 40


def test_a_file_as_users_save_it_reads_as_a_clean_one(tmp_path):
    def shouted(value, name=""):
        if isinstance(value, dict):
            return {key.upper(): shouted(item, key) for key, item in value.items()}
        return value.upper() if isinstance(value, str) and name not in ("transcript", "judge") else value

    lines = [Evidence("reading", "whisper@1", {}, {}), *(one.evidence() for one in THREE)]
    text = "\n\n".join(json.dumps(shouted(msgspec.to_builtins(line)), ensure_ascii=False) for line in lines)
    (tmp_path / "j.jsonl").write_text(text, "utf-8-sig", newline="\r\n")
    assert read_judgments(tmp_path / "j.jsonl") == THREE


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "`format` is not 1"),
        ({"answer": {}}, "`answer` lacks `predicted_emotion`"),
        ({"judge": "../\x1b[2J"}, "`judge` is not of the form"),
        ({"question": {"audio": "a"}}, "language"),
        ({"caller_tag": "x"}, "official evaluator's cache"),
    ],
)
def test_a_bad_line_is_named(tmp_path, change, cause):
    (tmp_path / "j.jsonl").write_text("\n" + json.dumps(msgspec.to_builtins(THREE[0].evidence()) | change))
    with pytest.raises(SebenchError, match=f"j.jsonl, line 2, .*{cause}"):
        read_judgments(tmp_path / "j.jsonl")


def test_a_url_is_read_unless_offline_and_its_token_is_not_shown(tmp_path):
    write_judgments(tmp_path / "j.jsonl", [one.evidence() for one in THREE])
    with LanguageModelServer() as server:
        server.files = {"/j.jsonl": (tmp_path / "j.jsonl").read_bytes(), "/page": b"<html>"}
        assert set(read_judgments(f"{server.url}/j.jsonl?token=secret")) == set(THREE)
        for path, offline, cause in [("j.jsonl", True, "--offline"), ("gone", False, "404"), ("page", False, "line 1")]:
            with pytest.raises(SebenchError, match=cause) as refusal:
                read_judgments(f"{server.url}/{path}?token=secret", offline)
            assert f"{server.url}/{path}" in str(refusal.value)
            assert "secret" not in str(refusal.value)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.text(min_size=1).map(name_part).filter(bool)] * 2, st.sampled_from(["", "ab12cd"]))
def test_any_judges_name_reads_back(model, version, server):
    name = JudgeName(model, version, server, "a.b.c")
    assert JudgeName.parse(str(name)) == name
