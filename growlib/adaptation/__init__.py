"""Choose, from the target sample alone, how to change a trained network (chapter 15)."""

from growlib.adaptation.account import Adaptation, Step
from growlib.adaptation.search import adapt

__all__ = ["Adaptation", "Step", "adapt"]
