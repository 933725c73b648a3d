"""Answer each sample's questions, and keep the results as a run."""
