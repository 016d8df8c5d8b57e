"""Compare methods over many seeds (chapters 4 and 5)."""

from growlib.study.results import Comparison, Study, Summary, Trial
from growlib.study.study import Method, run_study

__all__ = ["Comparison", "Method", "Study", "Summary", "Trial", "run_study"]
