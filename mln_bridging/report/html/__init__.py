"""report.html: a run's results as one page that works offline."""

from mln_bridging.report.html.page import render_report

__all__ = ["render_report"]
