"""`adapt` as a scikit-learn classifier."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from growlib.adaptation import Reference
from growlib.checks import Array
from growlib.estimators import labels
from growlib.estimators.base import GrowingEstimator, blank
from growlib.estimators.conversion import has_several_labels, unwrapped
from growlib.estimators.foreign import as_reference, class_logits
from growlib.estimators.labels import Labels, class_scores
from growlib.network import Network
from growlib.training.problems import shares


class GrowingClassifier(ClassifierMixin, GrowingEstimator):  # type: ignore[misc]
    """A trained classifier, frozen, plus the correction that `growlib.adapt` finds for a sample.

    After `fit`, `classes_` holds the sorted labels, and `adaptation_` is the account. If the
    reference is a network, an MLP or a logistic regression, `network_` is one growlib network with
    its outputs in that order. It reads X after the pipeline's steps in `preparation_`.

    The correction is fitted to this sample alone, so classes that it lacks may be forgotten. To add
    classes one batch after another, use `IncrementalClassifier`.

    Parameters
    ----------
    reference
        Any fitted classifier or pipeline, a growlib network, or None to grow from nothing. X is
        what it takes. It is never changed or refitted, and `clone` keeps it fitted. In a parameter
        grid, wrap it in `FrozenEstimator`.
    growth_only
        Leave out the priors that ignore the reference.
    random_state
        A seed or a generator, for the new units and the priors.
    reference_classes
        What y calls the reference's classes, in its order. By default they are its own labels; for
        a network with none, 0, 1, ..., or −1 and 1 for a tanh output. Give it under
        `cross_val_predict`, `VotingClassifier` and `StackingClassifier`, which recode y.
    keep_classes
        Keep the reference's classes that y lacks. Scorers of probabilities, such as "roc_auc",
        then see more columns than they expect, and need False.
    class_weight
        "balanced", or a dict from labels to weights. It multiplies `sample_weight`.
    progress
        Show a progress bar once `fit` has taken a few seconds.

    Examples
    --------
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X = np.random.default_rng(0).normal(size=(360, 2))
    >>> old = RandomForestClassifier(20, random_state=0).fit(X[:300], X[:300, 0] > 0)
    >>> model = gl.estimators.GrowingClassifier(old, random_state=0).fit(X[300:], X[300:, 0] > 1)
    >>> model.predict([[0.3, 0.0], [2.0, 0.0]])
    array([False,  True])
    """

    keep_classes, class_weight = True, None  # for pickles from before they were options

    def __init__(
        self,
        reference: Any = None,
        growth_only: bool = False,
        random_state: Any = None,
        reference_classes: ArrayLike | None = None,
        keep_classes: bool = True,
        *,
        class_weight: Any = None,
        progress: bool = True,
    ) -> None:
        super().__init__(reference, growth_only, random_state, progress=progress)
        self.reference_classes = reference_classes
        self.keep_classes = keep_classes
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """`y` may lack some of the reference's classes, and may bring new ones."""
        model, inputs, found = self._begin(X, y)
        check_classification_targets(found)
        if (model is None or not self.keep_classes) and len(np.unique(found)) == 1:
            raise ValueError("y has only one class; without the reference's it needs at least two")
        if model is None:
            k = len(np.unique(found))
            model = blank(inputs.shape[1], *((1, "logistic") if k == 2 else (k, "softmax")))
        known = self._known_classes(model, inputs, found)
        classes = np.union1d(known, found) if self.keep_classes else np.unique(found)
        reference: Network | Reference
        if isinstance(model, Network):
            reference = labels.with_classes(model, known, classes)
            targets = labels.encoded(reference, classes, found)
        else:
            reference = as_reference(model, self.preparation_, labels.reordering(known, classes))
            targets = np.searchsorted(classes, found).astype(float)
        if self.class_weight is not None:
            sample_weight = labels.weights(
                self.class_weight, found, shares(sample_weight, len(found))
            )
        self._adapt(reference, inputs, targets, "log", sample_weight)
        self.classes_: Labels = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """A row for each sample, and a column for each of `classes_`."""
        probabilities: Array = special.softmax(class_scores(*self._last_network(X)), axis=1)
        return probabilities

    def predict(self, X: ArrayLike) -> Labels:
        """The most probable label for each sample."""
        best = self.predict_proba(X).argmax(axis=1)
        predicted: Labels = self.classes_[best]
        return predicted

    def _known_classes(self, reference: Any, X: Any, y: Labels) -> Labels:
        """What y calls each of the reference's classes."""
        given, (_, model) = self.reference_classes, unwrapped(self.reference)
        renames_y = model is not None and set(y.tolist()) <= set(np.asarray(given).ravel().tolist())
        if given is not None and not isinstance(model, Network) and not renames_y:
            raise ValueError(
                f"the reference is {type(model).__name__}, so reference_classes can only give the "
                f"labels of y for its classes, but y has {np.unique(y).tolist()}; leave it out"
            )
        if model is None:
            return np.unique(y)
        is_network = isinstance(reference, Network)
        several = has_several_labels(reference) if is_network else isinstance(model.classes_, list)
        if several and not isinstance(model, Network):
            raise ValueError(
                "the reference was fitted on one-hot rows, so it answers a separate question for "
                "each column; fit it on one column of labels, such as y.argmax(axis=1)"
            )
        own = labels.own_labels(reference) if is_network else np.arange(len(model.classes_))
        if given is not None:
            return labels.known_labels(own, given, y)
        names = model.labels if isinstance(model, Network) else model.classes_
        words = names is not None and isinstance(names[0], str)
        if isinstance(model, Network) and words and not isinstance(y[0], str):
            names = None  # a bare network's outputs may always be called by their numbers
        known = labels.known_labels(own, names, y)
        scores = partial(class_scores if is_network else class_logits, reference, X)
        labels.refuse_shifted_codes(known, y, scores)
        return known
