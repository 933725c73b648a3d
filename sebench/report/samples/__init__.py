"""Single samples: finding them, and saying why they got their verdicts."""
