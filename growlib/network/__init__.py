"""The one network type: what it computes, and how to make, save and load it (chapter 1)."""

from growlib.network.architecture import Architecture, Layer
from growlib.network.builders import from_weights, mlp, random_network
from growlib.network.network import Network
from growlib.network.storage import load, save

__all__ = [
    "Architecture",
    "Layer",
    "Network",
    "from_weights",
    "load",
    "mlp",
    "random_network",
    "save",
]
