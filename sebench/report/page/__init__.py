"""Pages that open from disk with no network."""
