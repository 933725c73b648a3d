"""The functions behind the commands that read runs."""

from sebench.files import PathLike
from sebench.options import Rules
from sebench.report.comparison import Comparison, compare_runs
from sebench.run.folder import as_run
from sebench.run.records import Run


def compare(*runs: Run | PathLike, common: bool = False, rules: Rules | None = None) -> Comparison:
    """Each later run against the first, sample by sample."""
    return compare_runs([as_run(run) for run in runs], common=common, rules=rules)
