"""`adapt` as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from growlib.checks import Array
from growlib.estimators import labels
from growlib.estimators.base import GrowingEstimator, blank
from growlib.estimators.labels import Labels
from growlib.network import Network
from growlib.network.network import class_scores


class GrowingClassifier(ClassifierMixin, GrowingEstimator):  # type: ignore[misc]
    """Adapt a trained classifier to a new sample, in the way that `growlib.adapt` chooses.

    `reference` is a growlib network, a fitted `MLPClassifier` or `GrowingClassifier`, or None to
    grow from nothing. It is never changed, and `clone` keeps it fitted. X must be in its units.
    `growth_only` rules out fine-tuning and starting from scratch.

    A growlib network has no labels, so `reference_classes` gives them: one for each softmax
    output, or the low and the high class of a single output. Without it, y must use 0, 1, ...,
    or −1 and 1 for a tanh output.

    After `fit`, `classes_` holds the labels of the reference and of y together, sorted.
    `network_` is the growlib network that reads X, with its outputs in that order, and
    `adaptation_` is the account of how it was chosen.
    """

    def __init__(
        self,
        reference: Any = None,
        growth_only: bool = False,
        random_state: Any = None,
        reference_classes: ArrayLike | None = None,
    ) -> None:
        super().__init__(reference, growth_only, random_state)
        self.reference_classes = reference_classes

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """`y` may lack some of the reference's classes, and may bring new ones."""
        self._start_afresh()
        inputs, found = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(found)
        reference, known = self._labelled_reference(found)
        classes = np.union1d(known, found)
        reference = labels.with_classes(reference, known, classes)
        self._adapt(reference, inputs, labels.encoded(reference, classes, found), "log")
        self.classes_: Labels = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """A row for each sample, and a column for each of `classes_`."""
        inputs = self._inputs(X)
        probabilities: Array = special.softmax(class_scores(self.network_, inputs), axis=1)
        return probabilities

    def predict(self, X: ArrayLike) -> Labels:
        """The most probable label for each sample."""
        best = self.predict_proba(X).argmax(axis=1)
        predicted: Labels = self.classes_[best]
        return predicted

    def _labelled_reference(self, y: Labels) -> tuple[Network, Labels]:
        network = self._reference_network()
        names = getattr(self.reference, "classes_", None)
        if self.reference_classes is not None:
            if network is None or names is not None:
                raise ValueError(
                    "reference_classes names the outputs of a growlib network, but reference is "
                    f"{type(self.reference).__name__}; leave it out"
                )
            names = self.reference_classes
        if network is not None:
            return network, labels.known_labels(network, names, y)
        classes = np.unique(y)
        if len(classes) == 1:
            raise ValueError("y has only one class; without a reference it needs at least two")
        if len(classes) == 2:
            return blank(self.n_features_in_, 1, "logistic"), classes
        return blank(self.n_features_in_, len(classes), "softmax"), classes
