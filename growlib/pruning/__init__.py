"""Shrink a trained network by removing the parameters that matter least (chapter 13)."""

from growlib.pruning.pruner import MAX_OBS_PARAMETERS, Pruning, prune

__all__ = ["MAX_OBS_PARAMETERS", "Pruning", "prune"]
