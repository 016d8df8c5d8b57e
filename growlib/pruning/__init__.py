"""Shrink a trained network by removing the parameters that matter least (chapter 13)."""

from growlib._moved import keep_old_names
from growlib.pruning.pruner import MAX_OBS_PARAMETERS, Pruning, prune

__all__ = ["MAX_OBS_PARAMETERS", "Pruning", "prune"]

keep_old_names(__name__)
