"""Scheduling, results, statistics and the signature."""
