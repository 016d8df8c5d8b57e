"""Compare methods over many seeds (chapters 4 and 5)."""

from growlib._moved import keep_old_names
from growlib.study.results import Comparison, Study, Summary, Trial
from growlib.study.study import Method, run_study

__all__ = ["Comparison", "Method", "Study", "Summary", "Trial", "run_study"]

keep_old_names(__name__)
