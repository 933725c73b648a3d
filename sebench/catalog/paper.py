"""The judges that the benchmark's paper used, and which of ours are the same."""

from typing import Any

from sebench.catalog.shelf import Entry

# Timing, activity and the corrected RT60 serve only the corrected rules, so the paper has nothing to match them.
_PAPER = {
    "asr-en": "Whisper large-v3 (fp32, full window, free decoding)",
    "asr-zh": "Paraformer-large in FunASR (fp32)",
    "pitch": "pYIN",
    "speaker": "WavLM-large with ECAPA-TDNN",
    "dnsmos": "DNSMOS P.835",
    "tagger": "PANNs CNN14",
    "utmos": "the UTMOS22 checkpoint",
}
_SAME: dict[str, tuple[str, dict[str, Any]]] = {
    "asr-en": ("whisper-large-v3", {"weights": "fp32", "window": "full", "reading": "free"}),
    "pitch": ("pyin", {"tracker": "pyin"}),
    "dnsmos": ("dnsmos-p835", {}),
}


def difference(role: str, entry: Entry) -> str | None:
    if role not in _PAPER or _SAME.get(role) == (entry.name, entry.settings):
        return None
    run_as = " ({weights}, {window} window, {reading} reading)" if entry.card.judge == "whisper" else ""
    return f"{entry.name}{run_as.format(**entry.settings)} in place of {_PAPER[role]}"
