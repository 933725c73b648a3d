"""A Hugging Face hub on loopback: it serves folders as repositories, with faults on demand.

with Hub() as hub:
    profile = serve_release(hub, folder_that_holds_data, tmp_path)
    hub.faults["samples.jsonl"] = Status(403)
    subprocess.run(["sebench", "data", "pull", "--profile", profile], env=os.environ | hub.env(tmp_path))
"""

import hashlib
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlsplit

import pytest

from sebench.progress import Progress

COMMIT = "c0ffee00" * 5
DATASET = "tests/release"
TOKEN = "made-up-for-tests"
LARGE_BYTES = 5_000  # from here a file is listed by its SHA-256, as the hub lists those in LFS


@dataclass
class Fault:
    """Hits every request whose path holds its key in `Hub.faults`, or only the first `times` of them."""

    value: object = None
    times: float = float("inf")


@dataclass
class Status(Fault):
    """Answer with this status."""

    headers: dict = field(default_factory=dict)


class Swap(Fault):
    """Send these bytes in place of the real ones."""


class Cut(Fault):
    """Hang up on reaching this byte of the file."""


class Stall(Fault):
    """Fall silent on reaching this byte of the file, until the hub closes."""


class NoRanges(Fault):
    """Send the whole file, whatever range is asked for."""


class Download(NamedTuple):
    path: str  # inside its repository
    start: int


class Hub:
    def __init__(self):
        self.repos, self.faults = {}, {}
        self.requests, self.downloads, self.headers = [], [], []
        self.stalled, self.closing, self._lock = threading.Event(), threading.Event(), threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.page, self.links_to, self.files_at = 50, self.url, ""  # a mirror names other hosts in these

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def serve(self, repo, folder, kind="model", revision=COMMIT):
        self.repos[kind, repo, revision] = Path(folder)

    def env(self, scratch):
        """For a subprocess: this hub, with none of the user's hub cache or token."""
        hub_home = Path(scratch) / "hub-home"
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(hub_home),
            "HF_HUB_CACHE": str(hub_home / "hub"),
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "0",
            "HF_HUB_OFFLINE": "0",
            "NO_PROXY": "127.0.0.1",
        }

    def patch(self, monkeypatch, scratch):
        """The same for this process, in which huggingface_hub has already read the environment."""
        from huggingface_hub import constants

        for name, value in self.env(scratch).items():
            monkeypatch.setenv(name, value)
        for name, value in {
            "ENDPOINT": self.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": self.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": self.env(scratch)["HF_HUB_CACHE"],
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": False,
            "HF_HUB_OFFLINE": False,
        }.items():
            monkeypatch.setattr(constants, name, value)

    def take_fault(self, path):
        with self._lock:
            for key, fault in self.faults.items():
                if key in path and fault.times > 0:
                    fault.times -= 1
                    return fault
        return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, url = self.server.hub, urlsplit(self.path)
        hub.requests.append(path := unquote(url.path))
        hub.headers.append(self.headers)
        if "/resolve/" in path and not path.startswith("/cdn/"):
            return self._send(302, b"", Location=f"{hub.files_at}/cdn{url.path}")
        fault = hub.take_fault(path)
        if isinstance(fault, Status):
            return self._send(fault.value, b"{}", **fault.headers)
        for (kind, repo, revision), folder in hub.repos.items():
            if path == f"/api/{kind}s/{repo}/tree/{revision}":
                return self._list(folder, url, fault)
            prefix = f"/cdn/{'datasets/' if kind == 'dataset' else ''}{repo}/resolve/{revision}/"
            if path.startswith(prefix) and (folder / path.removeprefix(prefix)).is_file():
                return self._file(folder, path.removeprefix(prefix), fault)
        return self._send(404, b"{}")

    def _list(self, folder, url, fault):
        if isinstance(fault, Swap):
            return self._send(200, fault.value)
        if isinstance(fault, Stall):
            return self.server.hub.closing.wait()
        page = self.server.hub.page
        paths, start = sorted(folder.rglob("*")), int(parse_qs(url.query).get("cursor", [0])[0])
        more = f'<{self.server.hub.links_to}{quote(url.path)}?cursor={start + page}>; rel="next"'
        listed = [_listed(folder, path) for path in paths[start : start + page]]
        return self._send(200, json.dumps(listed).encode(), **({"Link": more} if paths[start + page :] else {}))

    def _file(self, folder, path, fault):
        content = fault.value if isinstance(fault, Swap) else (folder / path).read_bytes()
        asked = None if isinstance(fault, NoRanges) else self.headers.get("Range")
        start = int(asked.removeprefix("bytes=").split("-")[0]) if asked else 0
        self.server.hub.downloads.append(Download(path, start))
        if asked and start >= len(content):
            return self._send(416, b"")
        headers = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if asked else {}
        sent = max(fault.value - start, 0) if isinstance(fault, Cut | Stall) else None
        self._send(206 if asked else 200, content[start:], sent, **headers)
        if isinstance(fault, Stall):
            self.server.hub.stalled.set()
            self.server.hub.closing.wait()
        return None

    def _send(self, status, body, sent=None, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[:sent])


def _listed(folder, path):
    name = path.relative_to(folder).as_posix()
    if path.is_dir():
        return {"type": "directory", "path": name, "oid": "0" * 40, "size": 0}
    content = path.read_bytes()
    large = len(content) >= LARGE_BYTES
    blob = b"a pointer" if large else content
    listed = {"type": "file", "path": name, "size": len(content)}
    listed["oid"] = hashlib.sha1(b"blob %d\0" % len(blob) + blob).hexdigest()
    return listed | ({"lfs": {"oid": sha256(path), "size": len(content), "pointerSize": 130}} if large else {})


def sha256(path):
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_profile(folder, release, extra=""):
    """Write a profile whose dataset card pins `release`, the folder that holds `data/`. `extra` is more TOML."""
    card = f'repo = "{DATASET}"\nrevision = "{COMMIT}"\n'
    for rows in sorted(Path(release).glob("data/*/samples.jsonl")):
        sizes = [path.stat().st_size for path in rows.parent.glob("audio/**/*") if path.is_file()]
        card += f'[tasks.{rows.parent.name}]\nsha256 = "{sha256(rows)}"\n'
        card += f"audio_files = {len(sizes)}\naudio_bytes = {sum(sizes)}\n"
    (folder / "test-release.toml").write_text(card)
    (folder / "profile.toml").write_text(f'dataset = "test-release.toml"\n{extra}')
    return folder / "profile.toml"


def serve_release(hub, release, folder, extra=""):
    """Serve `release` as the dataset, and return the path of a profile, written in `folder`, that names it."""
    hub.serve(DATASET, release, "dataset")
    return write_profile(folder, release, extra)


def serve_model(hub, files, card, judge, pinned=True, settings=""):
    """Serve the folder `files` as a model, and write its card at `card`."""
    hub.serve(repo := f"tests/{card.stem}", files)
    pins = [(path.name, f'sha256 = "{sha256(path)}"' if pinned else "") for path in sorted(files.iterdir())]
    table = "".join(f'"{name}" = {{ {pin} }}\n' for name, pin in pins)
    card.write_text(
        f'judge = "{judge}"\nrepo = "{repo}"\nrevision = "{COMMIT}"\n[files]\n{table}[settings]\n{settings}'
    )
    return card


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub for this process, with an empty SEBENCH_HOME and no waiting between tries. Import it to use it."""
    monkeypatch.setenv("SEBENCH_HOME", str(tmp_path / "home"))
    with Hub() as started:
        started.waits = []
        monkeypatch.setattr("sebench.models.hub.sleep", started.waits.append)
        started.patch(monkeypatch, tmp_path)
        yield started


class Notes(Progress):
    """Keeps what the user would be told."""

    def __init__(self):
        self.notes, self.advanced = [], []

    @contextmanager
    def step(self, description, total=None, unit="items"):
        yield self.advanced.append if unit == "bytes" else lambda _amount: None

    def note(self, message):
        self.notes.append(message)
