"""Run the `sebench` command as a user does, and read what it wrote."""

import json
import os
import signal
import subprocess
import sys

from sebench.run.folder import RESULT_FILES

SEBENCH = [sys.executable, "-m", "sebench"]

# A background job starts with Ctrl-C ignored, and the commands that it starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def start(*arguments, env=None, **options):
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*SEBENCH, *map(str, arguments)], env=environment, encoding="utf-8", **pipes, **options)


def sebench(*arguments, expect=0, **options):
    """Its stdout and stderr, once it has ended with the expected exit code."""
    process = start(*arguments, **options)
    stdout, stderr = process.communicate()
    assert process.returncode == expect, stdout + stderr
    assert "Traceback" not in stderr, stderr
    return stdout, stderr


def result_bytes(run):
    return {name: (run / name).read_bytes() for name in RESULT_FILES}


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
