"""A miniature benchmark of synthetic speech, with two example systems."""
