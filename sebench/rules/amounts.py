"""How near an asked amount of speed, pitch or volume an output must come."""

TOLERANCE = 0.25  # of the asked change, so that half or double of it fails


def tolerated(change: float, least: float) -> tuple[float, float]:
    """`least` is about what the measure itself errs by. No amount is met by no change."""
    slack = min(max(TOLERANCE * abs(change), least), abs(change) / 2)
    return change - slack, change + slack
