"""The judges that the benchmark's paper used, and which of ours are the same."""

from typing import Any

from sebench.models.locations import RoleFiles

# Timing, activity and the corrected RT60 serve only the corrected rules, so the paper has nothing to match them.
_PAPER = {
    "asr-en": "Whisper large-v3 in plain fp32",
    "asr-zh": "FunASR's Paraformer-large",
    "pitch": "pYIN",
    "speaker": "WavLM-large ECAPA",
    "dnsmos": "DNSMOS P.835",
    "tagger": "PANNs CNN14",
    "utmos": "the UTMOS22 checkpoint",
}
_SAME: dict[str, tuple[str, dict[str, Any]]] = {
    "asr-en": ("whisper-large-v3", {"weights": "fp32", "window": "full", "reading": "free"}),
    "pitch": ("pyin", {"tracker": "pyin"}),
    "dnsmos": ("dnsmos-p835", {}),
}


def judge_replaced(role: str, entry: RoleFiles) -> str | None:
    """The paper's judge for the role, unless `entry` is that very judge."""
    return None if _SAME.get(role) == (entry.name, entry.settings) else _PAPER.get(role)
