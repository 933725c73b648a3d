"""Verdicts from answers. Rules do no I/O and load no model."""
