"""Any fitted estimator as a `Reference`, in pieces that can be pickled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from growlib.adaptation import Reference
from growlib.checks import Array


def class_logits(model: Any, X: Any) -> Array:
    """A column for each of the model's classes, from the best that it offers."""
    if hasattr(model, "predict_proba"):
        return Reference(model.predict_proba).preactivation(X)
    if hasattr(model, "decision_function"):
        z = np.asarray(model.decision_function(X), dtype=float)
        if z.ndim == 1 or z.shape[1] == len(model.classes_):  # and not one for each pair
            return np.column_stack([-z, z]) if z.ndim == 1 else z
    return Reference(lambda X: model.predict(X)[:, None] == model.classes_).preactivation(X)


@dataclass(frozen=True)
class Outputs:
    """A regressor's predictions; or a classifier's logits, times a matrix that reorders them."""

    model: Any
    to_classes: Array | None = None

    def __call__(self, X: Any) -> Any:
        if self.to_classes is None:
            return self.model.predict(X)
        return class_logits(self.model, X) @ self.to_classes


@dataclass(frozen=True)
class Prepared:
    """X after these fitted steps of a pipeline."""

    steps: list[Any]

    def __call__(self, X: Any) -> Any:
        for step in self.steps:
            X = step.transform(X)
        return X


def as_reference(model: Any, steps: list[Any], to_classes: Array | None = None) -> Reference:
    """The whole model, with new units that read what its last step reads."""
    gives = "values" if to_classes is None else "logits"
    return Reference(Outputs(model, to_classes), gives, Prepared(steps) if steps else None)
