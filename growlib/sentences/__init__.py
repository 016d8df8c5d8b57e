"""Pretrained sentence encoders (chapter 18). They need the `chapters` extra."""

from growlib.sentences.encoder import Encoder

__all__ = ["Encoder"]
