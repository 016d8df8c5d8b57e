"""Freeze any model, and grow a correction to it from a small sample (chapter 15)."""

from growlib.adaptation.account import Adaptation, Step
from growlib.adaptation.adapt import adapt
from growlib.adaptation.reference import Reference

__all__ = ["Adaptation", "Reference", "Step", "adapt"]
