"""A blind listening test of a run's verdicts, and how far the listeners agree with them."""
