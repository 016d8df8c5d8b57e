"""Choose a network's width, or keep a wide one from overfitting (chapter 13).

Early stopping is the `validation` option of `train`.
"""

from growlib.sizing.noise import jitter, train_with_noise
from growlib.sizing.width import WidthChoice, choose_width

__all__ = ["WidthChoice", "choose_width", "jitter", "train_with_noise"]
