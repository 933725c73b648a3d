"""Verdicts from measurements. Tasks do no I/O and load no model."""
