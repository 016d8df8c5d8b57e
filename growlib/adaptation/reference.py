"""What `adapt` needs of any model: its outputs, and perhaps its features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from growlib import checks
from growlib.checks import Array

LEAST_PROBABILITY = 1e-3  # a forest may answer 0, which no correction could then overrule


@dataclass(frozen=True)
class Reference:
    """Any model, as a function of X, for `adapt` to freeze and correct.

    Parameters
    ----------
    f
        A function of X, with a row of answers for each example. X is passed on as it is, so it may
        hold images or texts. Two classes may have one column, for the second, or two.
    gives
        What `f` returns: "probabilities", "logits", or a regression's "values".
    features
        A function of X that returns what the new units should read, such as embeddings. By default
        they read X itself: its numbers, gaps and categories, but not its free text.

    Examples
    --------
    >>> old = gl.Reference(lambda X: X[:, 0], gives="values")
    >>> X = np.random.default_rng(0).normal(size=(30, 2))
    >>> gl.adapt(old, X, X[:, 0] + X[:, 1], rng=0)(np.array([[0.5, 0.5]])).round(1)
    array([1.])
    """

    f: Callable[[Any], Any]
    gives: str = "probabilities"
    features: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        checks.choice("gives", self.gives, dict.fromkeys(["probabilities", "logits", "values"]))
        if not (callable(self.f) and (self.features is None or callable(self.features))):
            raise TypeError("f and features must be functions of X, such as model.predict_proba")

    def _features(self, X: Any) -> Any:
        """What the new units read, before it is turned into numbers."""
        return self.features(X) if self.features else X

    def preactivation(self, X: Any) -> Array:
        """The answers as an (n, k) array of values or logits."""
        said = checks.rows("what the reference returns", self.f(X))
        if len(said) != (n := X.shape[0] if hasattr(X, "shape") else len(X)):
            raise ValueError(f"the reference gave {len(said)} answers for {n} rows")
        if self.gives != "probabilities":
            return said
        total = said.sum(axis=1) if said.shape[1] > 1 else 1
        if said.min() < 0 or said.max() > 1 + 1e-6 or not np.allclose(total, 1, atol=0.02):
            raise ValueError(
                "the reference's answers are not probabilities, which lie in [0, 1] and sum to 1; "
                "say what it returns, with gives='logits' or gives='values'"
            )
        if said.shape[1] == 1:
            return np.asarray(special.logit(said.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)))
        return np.log(said.clip(LEAST_PROBABILITY / (said.shape[1] - 1)))

    def predict(self, X: Any) -> Any:
        """Each row's class from 0, or its values. So a certificate can take the reference too."""
        z = self.preactivation(X)
        if self.gives == "values":
            return z[:, 0] if z.shape[1] == 1 else z
        return z.argmax(axis=1) if z.shape[1] > 1 else (z[:, 0] >= 0).astype(int)

    def output(self, k: int) -> str:
        """The activation that turns k such columns into answers."""
        return "linear" if self.gives == "values" else "logistic" if k == 1 else "softmax"
