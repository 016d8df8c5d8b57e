"""Build a network one unit at a time (chapters 11 and 12; Meir and Maiorov 1998)."""

from growlib.greedy.approximation import Approximation, approximate
from growlib.greedy.targets import Waves, hull_target, sobolev_target

__all__ = ["Approximation", "Waves", "approximate", "hull_target", "sobolev_target"]
