"""Pages that open from disk with no network."""

from sebench.report.html.pages import comparison_page, run_page

__all__ = ["comparison_page", "run_page"]
