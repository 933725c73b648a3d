"""Pages that open from disk with no network."""

from sebench.report.page.html import comparison_page, run_page

__all__ = ["comparison_page", "run_page"]
