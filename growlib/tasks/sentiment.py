"""Sentences of four kinds, rated by people and stored as embeddings (chapter 18).

The ratings are those of Hutto and Gilbert (2014); see sentiment-licence.txt, beside this file.
Repeated sentences, and those rated within 0.5 of neutral, are left out.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from growlib import checks
from growlib.checks import Array, Indices
from growlib.features import SIGNATURE_SIZE, Origin, with_origin

FILE = Path(__file__).with_suffix(".npz")
KINDS = ("films", "products", "editorials", "tweets")
SCALE, TUNED_SCALE = 128, 16  # an embedding is stored in bytes, as multiples of one over these


class Rated(NamedTuple):
    """For each sentence: its embedding, its mean rating from −4 to 4, and its document's number."""

    X: Array
    rating: Array
    document: Indices

    @property
    def y(self) -> Array:
        """1 for a positive sentence, and 0 for a negative one."""
        return (self.rating > 0).astype(float)


def load(kind: str) -> Rated:
    """Embeddings by `growlib.sentences.Encoder`, of "films", "products", "editorials" or "tweets".

    The rows keep their original order, which is not random. Each film sentence and each tweet
    counts as a document of its own.
    """
    checks.choice("kind", kind, dict.fromkeys(KINDS))
    with np.load(FILE) as arrays:  # the first witness is the text of an encoder's signature
        signature = arrays["witnesses_X"][0, :SIGNATURE_SIZE] / SCALE
    origin = Origin("embeddings by Xenova/all-MiniLM-L6-v2", tuple(signature.tolist()))
    rated = _read(kind, SCALE)
    return rated._replace(X=with_origin(rated.X, origin))


def tuned_tweets() -> tuple[Rated, Array]:
    """1000 tweets as embedded by a DistilBERT tuned on SST-2, and the logits of its own head."""
    with np.load(FILE) as arrays:
        return _read("tuned", TUNED_SCALE), arrays["tuned_logit"].astype(float)


def _read(name: str, scale: int) -> Rated:
    with np.load(FILE) as arrays:
        X, rating, document = (arrays[f"{name}_{field}"] for field in Rated._fields)
    return Rated(X / scale, rating.astype(float), document.astype(np.intp))
