"""The benchmark's rows, selections of them, and a system's outputs."""
