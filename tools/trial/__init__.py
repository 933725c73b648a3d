"""The trial: benchmarks made from real recordings, whose right answers are known. tools/validate.py runs them all."""
