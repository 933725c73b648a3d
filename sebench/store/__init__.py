"""Measurements and judgments on disk."""
