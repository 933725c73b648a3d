"""A miniature benchmark of synthetic speech, two example systems, and example judgments. See README.md here."""

from pathlib import Path

DATA = Path(__file__).parent  # holds data/<task>/samples.jsonl, as the release's root does
SYSTEMS = {name: DATA / "systems" / name for name in ("good", "poor")}
JUDGMENTS = DATA / "judgments.jsonl"
