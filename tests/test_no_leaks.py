"""What the libraries beneath sebench would send or leave behind, seen from outside the process."""

import os
import re
import subprocess
import sys

import pytest

from sebench.models.profiles import load_profile
from tools.fixtures.context import model_files

# Uses every library with native code, then stays alive, since telemetry is sent some seconds after the start.
HOST_PROGRAM = """
import subprocess, sys, time
import sebench
from sebench import demo

end = time.monotonic() + 22
options = {"data": demo.DATA, "lang": "en", "task": "acoustic", "limit": 1, "offline": True, "jobs": 1}
run = sebench.score(demo.SYSTEMS["good"], profile="profile.toml", models="models", **options)
print(sebench.samples_frame(run)["preservation"].null_count())

# sherpa-onnx has a runtime of its own, which starts when it is given a model, even one that it then refuses.
LOAD = "import sherpa_onnx as s, sys; s.OfflineRecognizer.from_paraformer(sys.argv[1], 'tokens.txt')"
subprocess.run([sys.executable, "-c", LOAD, sys.argv[1]], capture_output=True)
time.sleep(max(end - time.monotonic(), 12))
"""


def test_the_telemetry_switch_overrides_the_users_and_reaches_subprocesses():
    code = "import sebench, subprocess; subprocess.run(['printenv', 'ORT_DISABLE_TELEMETRY'])"
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"1\n"


@pytest.mark.accept
def test_an_offline_run_opens_no_socket_and_leaves_only_its_own_files(tmp_path):
    (tmp_path / "profile.toml").write_text('asr-en.card = "whisper-tiny"\nasr-zh.card = "whisper-tiny"\n')
    (tmp_path / "tokens.txt").write_text("a 0\n")
    files = model_files(load_profile(tmp_path / "profile.toml"))
    files.carry("asr-en", tmp_path / "models")
    (home := tmp_path / "home").mkdir()
    # Few variables, since the libraries keep quiet where they see signs of a CI machine.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": str(home), "TMPDIR": str(home), "ORT_DISABLE_TELEMETRY": "0"}
    traced = ["unshare", "-rn", "strace", "-f", "--seccomp-bpf", "-e", "trace=%network", "-o", "trace"]
    command = [*traced, sys.executable, "-c", HOST_PROGRAM, files.model("dnsmos").folder / "sig_bak_ovr.onnx"]
    assert subprocess.check_output(command, env=environment, cwd=tmp_path) == b"0\n"
    left = [path.relative_to(home) for path in home.rglob("*") if path.is_file()]
    strangers = [str(path) for path in left if "sebench" not in path.parts]
    assert (re.findall(r".*AF_INET.*", (tmp_path / "trace").read_text()), strangers) == ([], [])
    assert left


def test_no_runtime_is_started_until_a_judge_loads():
    code = "import sys, sebench.api; print([name for name in sys.modules if 'onnx' in name])"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"[]\n"
