"""Fit the trainable parameters of one network, or of many at once (chapter 1)."""

from growlib.training.fitting import Fit
from growlib.training.training import loss_and_gradient, train, train_many

__all__ = ["Fit", "loss_and_gradient", "train", "train_many"]
