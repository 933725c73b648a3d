"""One figure behind a verdict."""

from typing import Any, Literal

from msgspec import Struct


class Measure(Struct, frozen=True, omit_defaults=True):
    """It passes from `low` to `high`; with neither it is only reported. Official detail keys keep their names."""

    value: Any
    low: float | None = None
    high: float | None = None
    unit: str = ""
    rules: Literal["both", "corrected", "official", "diagnostic"] = "both"
