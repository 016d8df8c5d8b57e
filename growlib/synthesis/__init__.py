"""Classifiers that build their own structure, one unit at a time (chapter 14).

Each method takes inputs X of shape (m, d) and classes y of ±1; any one negative and one positive
value will do, such as ±0.9. Equal rows of X must have equal classes. The columns are standardised
inside, and the scaling is folded into the weights, so the network reads X as it was given.
Every label is fitted, wrong ones too, so on noisy data limit the units.
"""

from growlib.synthesis.boosting import boost
from growlib.synthesis.cascade import cascade_correlation
from growlib.synthesis.entropic import conditional_entropy, entropic_synthesis
from growlib.synthesis.examples import Synthesis
from growlib.tasks.puzzles import parity, two_spirals

__all__ = [
    "Synthesis",
    "boost",
    "cascade_correlation",
    "conditional_entropy",
    "entropic_synthesis",
    "parity",
    "two_spirals",
]
