"""Views of a run. Reports read nothing else."""
