"""Machines unlike the developer's: a quota, a read-only home, other libraries, names that are not UTF-8."""

import errno
import os
import shutil
import subprocess
import sys
from importlib import metadata

import pytest

from sebench import demo
from sebench.errors import write_failure
from sebench.run import environment
from tests.command import SEBENCH, result_bytes, sebench

GBK = os.fsdecode("模型数据".encode("gbk"))
ONE_ROW = ("score", demo.SYSTEMS["good"], "--lang", "en", "--task", "content", "--limit", 1)


def with_mounts(script, *command, **options):
    """Run the command after `script`, whose mounts no other process sees."""
    private = ["unshare", "-rm", "sh", "-c", f'{script} && exec "$@"', "sh"]
    return subprocess.run([*private, *map(str, command)], capture_output=True, text=True, **options)


@pytest.mark.accept
def test_jobs_keep_to_a_containers_quota():
    quota = "mount -t tmpfs none /sys/fs/cgroup && echo 100000 100000 > /sys/fs/cgroup/cpu.max"
    code = "from sebench.run.environment import usable_cores; print(usable_cores())"
    assert with_mounts(quota, sys.executable, "-c", code).stdout == "1\n"


@pytest.mark.accept
@pytest.mark.parametrize("command", [(*ONE_ROW, "--data", demo.DATA), ("models", "pull", "asr-en"), ("data", "pull")])
def test_a_read_only_home_is_named(hub, tmp_path, monkeypatch, command):
    monkeypatch.delenv("SEBENCH_CACHE_DIR")
    ended = with_mounts("mkdir home && mount -t tmpfs -o ro none home", *SEBENCH, *command, cwd=tmp_path)
    assert ended.returncode == 1 and "Read-only file system. To go on, set SEBENCH_" in ended.stderr
    assert "Free some space" not in ended.stderr


@pytest.mark.parametrize(("code", "full"), [(errno.ENOSPC, True), (errno.EROFS, False), (errno.EACCES, False)])
def test_only_a_full_disk_is_told_to_free_space(code, full):
    said = write_failure(OSError(code, "a library's own words"), "SEBENCH_HOME")
    assert said.startswith(os.strerror(code)) and ("Free some space" in said) == full


@pytest.mark.parametrize("library", ["pypinyin", "librosa", "pystoi", "pesq"])
def test_a_new_version_of_a_library_changes_the_key(monkeypatch, library):
    monkeypatch.setattr(environment, "_libraries", environment._libraries.__wrapped__)
    seen = []
    for version in ("1", "2"):
        monkeypatch.setattr(metadata, "version", lambda name, version=version: version if name == library else "1")
        seen.append((environment.fingerprint.__wrapped__(), environment.versions()))
    (old_key, old), (new_key, new) = seen
    assert old_key != new_key and not environment.measures_alike(environment.processor(), old)
    del new[library]
    assert environment.measures_alike(environment.processor(), new) and not environment.measures_alike("other", new)


@pytest.mark.parametrize("named_by", ["--models", "SEBENCH_HOME", "SEBENCH_CACHE_DIR"])
def test_a_folder_that_libraries_cannot_open_is_refused_by_name(tmp_path, named_by):
    (tmp_path / GBK / "speaker").mkdir(parents=True)
    flags, variables = ([named_by, GBK], {}) if named_by == "--models" else ([], {named_by: GBK})
    _, stderr = sebench(*ONE_ROW, "--data", demo.DATA, *flags, env=variables, cwd=tmp_path, expect=2)
    assert "is not UTF-8" in stderr


def test_a_dataset_in_a_folder_whose_name_is_not_utf8_is_scored(tmp_path):
    shutil.copytree(demo.DATA, tmp_path / GBK)
    for name, data in (("plain", demo.DATA), ("gbk", tmp_path / GBK)):
        sebench(*ONE_ROW, "--data", data, "--out", name, cwd=tmp_path)
    assert result_bytes(tmp_path / "gbk") == result_bytes(tmp_path / "plain")
