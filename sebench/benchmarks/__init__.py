"""Test sets: their samples and edits, selections of them, and a system's outputs."""
