"""Normalise and align transcripts."""
