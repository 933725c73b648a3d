"""Runs set against each other, sample by sample, and beside published results."""
