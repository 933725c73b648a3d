"""Every `sebench` line in a `sh` block, and every `python` block, runs as written, with the demo as the release."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from sebench import audio, demo, folders
from sebench.models.cards import BUNDLED
from tests.demo_speech import speech
from tests.hub_server import Hub, serve_model, serve_release
from tests.llm_support import write_official_cache
from tests.small_models import stand_in_models
from tools.fixtures.corpus import ROOT
from tools.fixtures.llm_server import LanguageModelServer
from tools.fixtures.prosody_edits import overlap_add

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLE_SERVER = "http://localhost:8080/v1"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    return [line for line in lines if re.match(r"(\w+=\S+ )*sebench ", line)]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """The environment of a user whose hub serves the demo in place of the release."""
    from huggingface_hub.constants import HF_HUB_CACHE

    root = tmp_path_factory.mktemp("machine")
    # Fetched now, while the real hub is in reach.
    subprocess.run([sys.executable, "-m", "sebench", "models", "pull", "asr-first", "asr-en"], check=True)
    (root / "home").mkdir()
    for kept in (folders.models(), folders.built()):
        kept.mkdir(parents=True, exist_ok=True)
        (root / "home" / kept.name).symlink_to(kept)
    with Hub() as hub:
        serve_release(hub, demo.DATA, root)
        cards = shutil.copytree(BUNDLED, root / "cards")
        shutil.copy(root / "test-release.toml", next(cards.glob("datasets/*.toml")))
        speaker = stand_in_models(root / "stand-ins") / "speaker"
        settings = (BUNDLED / "cards/campplus.toml").read_text("utf-8").partition("[settings]\n")[2]
        serve_model(hub, speaker, cards / "cards/campplus.toml", "speaker", settings=settings)
        # Python imports this file at start-up, so every process finds the altered cards.
        redirect = f"from sebench.models import cards\ncards.BUNDLED = cards.Path({str(cards)!r})\n"
        (root / "sitecustomize.py").write_text(redirect)
        yield hub.env(root) | {
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "SEBENCH_HOME": str(root / "home"),
            "PYTHONPATH": str(root),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }


def write_own_edits(folder, page):
    """The pair and the table that the examples name. A page may show a table of its own."""
    source = speech("en", 2)
    slower = overlap_add(source, 0.8)
    (folder / "my-outputs").mkdir()
    outputs = {"my-outputs/short": source, "my-outputs/slow": slower, "my-outputs/codec": source}
    for name, samples in (outputs | {"source": source, "output": slower}).items():
        soundfile.write(folder / f"{name}.wav", samples, audio.RATE)
    (folder / "edits.csv").write_text([*blocks(page, "csv"), *blocks(ROOT / "docs/tables.md", "csv")][0], "utf-8")


@pytest.mark.accept
@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) or blocks(page, "python")], ids=lambda page: page.name
)
def test_the_commands_run(page, machine, tmp_path, tmp_path_factory, store_folder):
    (measurements := tmp_path_factory.getbasetemp() / "measurements for the docs").mkdir(exist_ok=True)
    (store_folder / "measurements").symlink_to(measurements)
    for name, system in (("outputs", "good"), ("other-outputs", "poor")):
        shutil.copytree(demo.SYSTEMS[system], tmp_path / name)
    write_own_edits(tmp_path, page)
    write_official_cache(tmp_path / ".cache" / "eval_llm_judge", tmp_path / "outputs")
    with LanguageModelServer() as server:
        environment = os.environ | machine | server.gemini_environment
        shell = [["sh", "-c", line.replace(EXAMPLE_SERVER, server.openai_url)] for line in commands(page)]
        for command in shell + [[sys.executable, "-c", block] for block in blocks(page, "python")]:
            ended = subprocess.run(
                command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
            assert ended.returncode == 0, f"{command[-1]}\n{ended.stdout}{ended.stderr}"
