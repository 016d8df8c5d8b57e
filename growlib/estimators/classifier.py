"""`adapt` as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from growlib.checks import Array
from growlib.estimators import labels
from growlib.estimators.base import GrowingEstimator, blank
from growlib.estimators.conversion import has_several_labels, unwrapped
from growlib.estimators.labels import Labels
from growlib.network import Network
from growlib.network.network import class_scores


class GrowingClassifier(ClassifierMixin, GrowingEstimator):  # type: ignore[misc]
    """Adapt a trained classifier to a new sample, in the way that `growlib.adapt` chooses.

    `reference` is a growlib network, a fitted `MLPClassifier`, `LogisticRegression` or
    `GrowingClassifier`, or None to grow from nothing. It may be the end of a fitted `Pipeline` or
    search, and then X is raw, as the pipeline takes it. It is never changed or refitted, and
    `clone` keeps it fitted. `growth_only` rules out fine-tuning and starting from scratch.

    `reference_classes` says what y calls the reference's classes: a label for each softmax output,
    or the low and the high class of a single output. By default those are the reference's own
    labels. If it has none, y must use 0, 1, ..., or −1 and 1 for a tanh output. Give it under
    `cross_val_predict`, `VotingClassifier` and `StackingClassifier`, which recode y as 0, 1, ...

    After `fit`, `classes_` holds the labels of the reference and of y together, sorted. With
    `keep_classes=False` it holds only those of y, which is what scorers such as "neg_log_loss" and
    "roc_auc" expect. `network_` is the growlib network, with its outputs in that order. It reads X
    after the pipeline's steps in `preparation_`, if there are any. `adaptation_` is the account.
    """

    keep_classes = True  # for pickles from before it was an option

    def __init__(
        self,
        reference: Any = None,
        growth_only: bool = False,
        random_state: Any = None,
        reference_classes: ArrayLike | None = None,
        keep_classes: bool = True,
    ) -> None:
        super().__init__(reference, growth_only, random_state)
        self.reference_classes = reference_classes
        self.keep_classes = keep_classes

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """`y` may lack some of the reference's classes, and may bring new ones."""
        network, inputs, found = self._begin(X, y)
        check_classification_targets(found)
        if (network is None or not self.keep_classes) and len(np.unique(found)) == 1:
            raise ValueError("y has only one class; without the reference's it needs at least two")
        reference, known = self._labelled_reference(network, inputs, found)
        classes = np.union1d(known, found) if self.keep_classes else np.unique(found)
        reference = labels.with_classes(reference, known, classes)
        self._adapt(
            reference, inputs, labels.encoded(reference, classes, found), "log", sample_weight
        )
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

    def _labelled_reference(
        self, network: Network | None, X: Array, y: Labels
    ) -> tuple[Network, Labels]:
        given, (_, model) = self.reference_classes, unwrapped(self.reference)
        renames_y = network is not None and set(y.tolist()) <= set(
            np.asarray(given).ravel().tolist()
        )
        if given is not None and not isinstance(model, Network) and not renames_y:
            raise ValueError(
                f"the reference is {type(model).__name__}, so reference_classes can only give the "
                f"labels of y for its classes, but y has {np.unique(y).tolist()}; leave it out"
            )
        if network is None:
            classes = np.unique(y)
            k, output = (1, "logistic") if len(classes) == 2 else (len(classes), "softmax")
            return blank(X.shape[1], k, output), classes
        if has_several_labels(network) and not isinstance(model, Network):
            raise ValueError(
                "the reference was fitted on one-hot rows, so it answers a separate question for "
                "each column; fit it on one column of labels, such as y.argmax(axis=1)"
            )
        names = getattr(model, "classes_", network.labels) if given is None else given
        if given is None and isinstance(model, Network) and _numbers_for_words(network, y):
            names = None  # a bare network's outputs may always be called by their numbers
        known = labels.known_labels(network, names, y)
        if given is None:
            labels.refuse_shifted_codes(network, known, X, y)
        return network, known


def _numbers_for_words(network: Network, y: Labels) -> bool:
    return bool(network.labels and isinstance(network.labels[0], str) and not isinstance(y[0], str))
