"""The benchmark's emotion labels."""

import re

LABELS = {
    "iemocap_en": ("angry", "excited", "fearful", "frustrated", "happy", "neutral", "sad", "surprise"),
    "csemotions_zh": ("angry", "fearful", "happy", "neutral", "playfulness", "sad", "surprise"),
}
_ALIASES = {"fear": "fearful", "surprised": "surprise", "playful": "playfulness", "frustration": "frustrated"}


def canonical(label: str) -> str:
    tidy = re.sub(r"[\s_]+", "-", label.strip().lower())
    return _ALIASES.get(tidy, tidy)
