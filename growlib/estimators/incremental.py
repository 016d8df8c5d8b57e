"""Add classes without forgetting: a wide fixed layer, and outputs from running sums (chapter 20).

The order of the rows cannot matter, so no unit may depend on the first batch, even for its scale.
All scaling is therefore done afterwards, on the sums. That is exact for a column and for a product
of two, which serve a table in any units. The random units serve columns that share a scale.
"""

from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, eye_array, issparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils import gen_batches
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from growlib import checks
from growlib.adaptation import Reference
from growlib.checks import Array, Indices
from growlib.estimators.conversion import from_sklearn, unwrapped
from growlib.estimators.foreign import Prepared, class_logits
from growlib.estimators.labels import Labels, own_labels
from growlib.network import Network
from growlib.network.provenance import declare

MAX_WIDTH = 4000
MAX_LINKS = 2048  # with more columns than this, only the random units read them
CHUNK = 2000  # rows whose units are held in memory at once
PENALTIES = np.geomspace(10, 1e-5, 25)  # for each row
VARIANCES = np.array([0, 0.05, 0.25, 0.1, 1, 0.05])  # of each block of `Sums`

Parts = list[Any]  # inputs, which may be sparse; the reference's hidden layer; its outputs


class IncrementalClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that takes new rows and new classes at any time, and forgets nothing.

    Any calls of `partial_fit`, in any order, give the model of one `fit` to all of their rows, up
    to rounding. It is ridge regression on fixed units, with the `penalty_` that generalised
    cross-validation picks. Each class's scores are divided by the root of its count, so that a
    rare class is not drowned. The scores are not probabilities.

    It keeps sums and no rows, but sums are not anonymous. They give away each class's mean, and so
    the row of a class that has only one. Guard a pickle as you would guard the data.

    Parameters
    ----------
    reference
        A fitted model, pipeline or transformer, a growlib network, a `gl.Reference`, or None. It
        is never changed. The new units read X after its steps or `features`, which must leave only
        numbers. The new outputs also read its outputs, and its last hidden layer if it has one.
    width
        The number of random ReLU units, up to 4000. There are up to half as many products. With
        p units in all, the sums take 8p² bytes, and the first answer after a change takes p³ steps.
    keep_classes
        Refuse to answer until each of the reference's classes has had some rows, since a class is
        known only by its sums. With False, the reference only supplies features.
    random_state
        A seed or a generator, for the units. Two models agree only if they share it.

    Examples
    --------
    >>> model = gl.estimators.IncrementalClassifier()
    >>> model = model.partial_fit([[0, 1], [0, 2], [5, 1], [5, 2]], ["ash", "ash", "elm", "elm"])
    >>> model.partial_fit([[2, 8], [3, 9]], ["oak", "oak"]).predict([[0, 1.5], [3, 8]]).tolist()
    ['ash', 'oak']
    """

    def __init__(
        self,
        reference: Any = None,
        *,
        width: int = 1000,
        keep_classes: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.reference = reference
        self.width = width
        self.keep_classes = keep_classes
        self.random_state = random_state

    def __sklearn_clone__(self) -> Self:
        # The usual clone would replace a fitted reference by an unfitted one.
        return type(self)(**deepcopy(self.get_params(deep=False)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """The model of these rows alone. Use `partial_fit` to keep what it has learned."""
        fitted = copy(self)._add(X, y, first=True)
        fitted._check_no_class_is_lost()
        self.__dict__ = fitted.__dict__
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """The model with these rows added. `classes` is ignored: a class begins with its rows.

        The first call fixes the reference and the units. Only `fit` takes up new values for them.
        """
        # Work on a copy, so that a call that fails changes nothing.
        self.__dict__ = copy(self)._add(X, y, first=not hasattr(self, "sums_")).__dict__
        return self

    def hidden(self, X: Any) -> Array:
        """The units' values, centred and scaled as the ridge regression sees them."""
        check_is_fitted(self)
        return np.asarray((self.sums_.units(self._read(X)) - self.sums_.mean) * self.sums_.scales)

    def decision_function(self, X: Any) -> Array:
        """A score for each of `classes_`; or, if there are two, the lead of the second."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> Labels:
        """The label with the highest score, for each row."""
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    @property
    def penalty_(self) -> float:
        """The coefficient of the squared weights, beside the sum of the squared errors."""
        check_is_fitted(self)
        return self.sums_.ridge[1]

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        self._check_no_class_is_lost()
        counts = self.sums_.B[0]
        outputs = self.hidden(X) @ self.sums_.ridge[0] + counts / counts.sum()
        return np.asarray(outputs / np.sqrt(counts))

    def _add(self, X: Any, y: Any, first: bool) -> Self:
        if first:
            self.reference_ = deepcopy(self.reference)
        parts = self._read(X, first)
        y = check_X_y(parts[0], y, accept_sparse=True, estimator=self)[1]
        if first:
            if checks.count("width", self.width) > MAX_WIDTH:
                raise ValueError(f"width must be at most {MAX_WIDTH}, found {self.width}")
            self.sums_: Sums = Sums.empty(parts, self.width, checks.generator(self.random_state))
            self.reference_classes_ = _classes_of(self.reference_, parts[2].shape[1])
        known: Labels = y[:0] if first else self.classes_
        self.classes_: Labels = unique_labels(y) if first else unique_labels(known, y)
        self.sums_ = replace(self.sums_, B=self.sums_.B @ (known[:, None] == self.classes_))
        for rows in gen_batches(len(y), CHUNK):
            one_hot = y[rows, None] == self.classes_
            with np.errstate(over="ignore", invalid="ignore"):
                self.sums_ = self.sums_.plus([part[rows] for part in parts], one_hot)
        if not np.isfinite(self.sums_.G).all():
            raise ValueError("X is too large: the sums of its fourth powers overflow; rescale it")
        declare(self, X, afresh=first)  # so that a certificate does not test on these rows
        return self

    def _read(self, X: Any, first: bool = False) -> Parts:
        """The inputs of the new units, the reference's last hidden layer, and its outputs."""
        reference = self.reference_
        steps, model = unwrapped(reference)
        if hasattr(model, "transform") and not hasattr(model, "predict"):
            steps, model = [*steps, model], None
        if not (model is None or isinstance(model, Network | Reference) or hasattr(model, "fit")):
            raise TypeError(
                "reference must be a fitted estimator, a Network or None; found "
                f"{type(model).__name__}. Wrap any other model in gl.Reference"
            )
        prepare = model.features if isinstance(model, Reference) else steps and Prepared(steps)
        options = {"dtype": np.float64, "accept_sparse": "csr"}
        prepared = prepare(X) if prepare else X
        try:
            inputs = check_array(prepared, **options)
        except ValueError as error:
            error.add_note("If X has gaps or words, give the reference an imputer and an encoder.")
            raise
        if not prepare:  # otherwise the steps check the columns
            validate_data(self, X, reset=first, skip_check_array=True)
        hidden = outputs = np.empty((inputs.shape[0], 0))
        if isinstance(model, MLPClassifier | MLPRegressor):
            model = from_sklearn(model)
            prepared = inputs.toarray() if issparse(inputs) else prepared
        if isinstance(model, Network):
            hidden, outputs = [hidden, *model.hidden(prepared)][-1], model(prepared)
        elif isinstance(model, Reference):
            outputs = model.preactivation(X)
            if model.gives != "values":
                outputs = softmax(outputs, axis=1) if outputs.shape[1] > 1 else expit(outputs)
        elif hasattr(model, "classes_"):
            outputs = softmax(class_logits(reference, X), axis=1)
        elif model is not None:
            outputs = reference.predict(X)
        return [inputs, hidden, np.column_stack([outputs])]

    def _check_no_class_is_lost(self) -> None:
        found = self.classes_.tolist()
        lost = [label for label in self.reference_classes_ if label not in found]
        if lost and self.keep_classes:
            raise ValueError(
                f"the reference's classes {lost} have had no rows, so they would be forgotten. "
                "Give partial_fit some rows of each, in any call; unlabelled rows can take the "
                "reference's predictions as labels. To drop those classes, or if y calls them by "
                "other names, set keep_classes=False"
            )


def _classes_of(reference: Any, n_outputs: int) -> list[Any]:
    """The labels that the reference can answer with."""
    model = unwrapped(reference)[1]
    if isinstance(model, Reference) and model.gives != "values":
        return list(range(max(2, n_outputs)))
    if isinstance(model, Network):
        with suppress(ValueError):  # it is no classifier
            return list(model.labels or own_labels(model).tolist())
    return list(np.asarray(getattr(model, "classes_", [])).tolist())


@dataclass(frozen=True, eq=False)
class Sums:
    """G = ΦᵀΦ and B = ΦᵀY, where Φ holds the units' values and Y is one-hot.

    The units are a constant, a link from each input, hidden unit and output of the reference, the
    random units with weights `U`, and the products of `pairs` of inputs. `blocks` numbers those
    six kinds. Values are measured from `centre`, the mean of each part over all rows so far.
    """

    U: Array
    pairs: Indices
    blocks: Indices
    centre: Parts
    G: Array
    B: Array

    @classmethod
    def empty(cls, parts: Parts, width: int, rng: np.random.Generator) -> "Sums":
        d = parts[0].shape[1]
        links = [part.shape[1] * (part.shape[1] <= MAX_LINKS) for part in parts]
        U = rng.normal(size=(d, width))
        pairs = rng.permutation(np.transpose(np.triu_indices(links[0])))[: width // 2].T
        blocks = np.repeat(np.arange(6), [1, *links, width, pairs.shape[1]])
        centre, p = [np.zeros((1, part.shape[1])) for part in parts], len(blocks)
        return cls(U, pairs.copy(), blocks, centre, np.zeros((p, p)), np.zeros((p, 0)))

    def units(self, parts: Parts) -> Array:
        """Φ for these rows."""
        if (found := parts[0].shape[1]) != len(self.U):
            raise ValueError(f"X gives {found} features, but the earlier rows gave {len(self.U)}")
        links = [
            np.asarray(part - centre)
            for part, centre in zip(parts, self.centre, strict=True)
            if part.shape[1] <= MAX_LINKS
        ]
        random = np.maximum(parts[0] @ self.U, 0) - np.maximum(self.centre[0] @ self.U, 0)
        products = links[0][:, self.pairs[0]] * links[0][:, self.pairs[1]]
        return np.hstack([np.ones((len(random), 1)), *links, random, products])

    def plus(self, parts: Parts, Y: Array) -> "Sums":
        """The sums with these rows too."""
        share = len(Y) / (self.G[0, 0] + len(Y))
        means = [np.asarray(part.mean(axis=0)) for part in parts]
        centre = [c + share * (mean - c) for c, mean in zip(self.centre, means, strict=True)]
        moved = replace(self, centre=centre)
        # Moving the centre by −δ is a linear map T of the units. Each gains its new value at the
        # old centre, and a product also gains δᵢxⱼ + δⱼxᵢ.
        shift = moved.units(self.centre)[0]
        (i, j), products = 1 + self.pairs, np.flatnonzero(self.blocks == 5)
        p, rest = len(shift), np.arange(1, len(shift))
        places = np.r_[0 * rest, i, j], np.r_[rest, products, products]
        T = eye_array(p) + csr_array((shift[np.r_[rest, j, i]], places), shape=(p, p))
        Phi = moved.units(parts)
        return replace(moved, G=T.T @ self.G @ T + Phi.T @ Phi, B=T.T @ self.B + Phi.T @ Y)

    @property
    def mean(self) -> Array:
        return np.asarray(self.G[0] / self.G[0, 0])

    @cached_property
    def scales(self) -> Array:
        """Factors that standardise the inputs and products, and give each block its variance."""
        spread = np.sqrt((self.G.diagonal() / self.G[0, 0] - self.mean**2).clip(0))
        inputs, products = self.blocks == 1, self.blocks == 5
        sizes = np.hstack([c[0] for c in self.centre if c.size <= MAX_LINKS])
        links = spread[1 : 1 + len(sizes)]
        links[links <= 1e-12 * np.abs(sizes)] = 0  # a constant, but for rounding
        unit, both = np.ones(len(spread)), spread[1 + self.pairs].prod(axis=0)
        unit[inputs] = spread[inputs]
        unit[products] = np.maximum(spread[products], both) * (both > 0)
        scales = 1 / np.where(unit * spread > 0, unit, np.inf)
        totals = np.bincount(self.blocks, (scales * spread) ** 2, minlength=6)
        return np.asarray(scales * np.sqrt(VARIANCES / np.where(totals, totals, 1))[self.blocks])

    @cached_property
    def ridge(self) -> tuple[Array, float]:
        """The outgoing weights, and the penalty with the best generalised cross-validation."""
        m, counts, scales = self.G[0, 0], self.B[0], self.scales[:, None]
        values, vectors = np.linalg.eigh(
            scales * (self.G - np.outer(self.G[0], self.mean)) * scales.T
        )
        b = vectors.T @ (scales * (self.B - np.outer(self.mean, counts)))
        inverses = 1 / (values.clip(0) + m * PENALTIES[:, None])
        shares = values.clip(0) * inverses  # of each direction that is fitted, at each penalty
        errors = m - counts @ counts / m - (inverses * (2 - shares)) @ np.sum(b**2, axis=1)
        scores = errors.clip(0) / (m - 1 - shares.sum(axis=1)).clip(1e-9) ** 2
        best = np.argmax(scores <= 1.001 * scores.min())  # so that rounding does not break a tie
        return vectors @ (inverses[best, :, None] * b), float(m * PENALTIES[best])
