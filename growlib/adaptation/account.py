"""What `adapt` tried, and what it made of each try. Stored pickles name these two classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from growlib.adaptation.change import Change
from growlib.adaptation.columns import Columns
from growlib.adaptation.reference import Reference
from growlib.adaptation.sample import Sample
from growlib.checks import Array
from growlib.network import Network
from growlib.network.provenance import Seen
from growlib.tables import Table


@dataclass(frozen=True)
class Step:
    """One kind of change, averaged over its priors.

    `kind` is "nothing", "recalibrate", "breadth", or "scratch" if it ignores the reference. With 0
    `units` it is linear. With `stumps`, its units are the wide layer's: fixed, and many of them
    steps in one column. Otherwise they are trained, and if `local`, the reference's gain and bias
    stay as they were. `decay` is that of its best prior, on standardised values.

    The scores are in nats for the whole sample, and lower is better: `evidence` is minus the log
    of the marginal likelihood, and `held_out` the same for each row left out in turn. `weight` is
    the step's share of the result, which is in proportion to `prior` · exp(−cost/3).
    """

    kind: str
    units: int
    local: bool
    decay: float
    n_trainable: int
    evidence: float
    held_out: float
    network: Network = field(repr=False)
    weight: float = 0.0
    stumps: bool = False
    prior: float = 1.0

    @property
    def cost(self) -> float:
        """The mean of the two scores. They err differently, so their mean errs less."""
        return (self.evidence + self.held_out) / 2

    @property
    def name(self) -> str:
        kind = f"local {self.kind}" if self.local else self.kind
        if self.units:
            return f"{kind} ({self.units} {'fixed ' * self.stumps}unit{'s' * (self.units > 1)})"
        return f"{kind} (linear)" if kind in ("breadth", "depth", "scratch") else kind


@dataclass(frozen=True, repr=False)
class Adaptation:
    """The adapted model, and how it was made. Call it on X to predict, or print it for an account.

    Its pre-activation is the mean of those of the `steps`, by their weights. `chosen` is the step
    of most weight. `reason` says in words what changed, and `n_fits` counts the priors tried.
    """

    steps: tuple[Step, ...]
    chosen: Step
    reason: str
    n_fits: int
    blended: Network | None = None
    reference: Reference | None = None  # these three are for a reference that is no Network
    columns: Columns | None = None
    seen: tuple[Seen, ...] = ()

    @property
    def network(self) -> Network:
        """The frozen reference with its new units, if the reference is a `Network`."""
        if self.reference is not None:
            raise AttributeError(
                "the reference is no Network, so neither is the result; call the result itself, or "
                "take its .correction"
            )
        return self.blended or self.chosen.network

    @property
    def correction(self) -> Network:
        """The network that reads `inputs(X)`, to save or export, for any other reference."""
        if self.reference is None:
            raise AttributeError("the reference is a Network, so .network holds its correction too")
        return self.blended or self.chosen.network

    def inputs(self, X: Any) -> Array:
        """What the `correction` reads: the reference's values or logits, and then the features."""
        if self.reference is None or self.columns is None:
            return self.network.read(X)
        features = self.columns(self.reference._features(X))
        return np.hstack([self.reference.preactivation(X), features])

    def __call__(self, X: Any) -> Array:
        """Predictions or probabilities, in the shape that the reference gives."""
        return self.network(X) if self.reference is None else self.correction(self.inputs(X))

    def predict(self, X: Any) -> Any:
        """Each row's class from 0, for a logistic or softmax output; or else its values."""
        said, output = self(X), self.chosen.network.layers[-1].activation
        if output == "softmax":
            return said.argmax(axis=1)
        return (said >= 0.5).astype(int) if output == "logistic" else said

    def table(self) -> Table:
        """A row for each step. The scores are given as nats above the lowest cost."""
        least = min(step.cost for step in self.steps)
        rows = [
            [
                step.name + (" *" if step is self.chosen else ""),
                *(f"{score - least:.1f}" for score in (step.evidence, step.held_out, step.cost)),
                f"{step.prior:.2g}",
                f"{step.weight:.2f}",
            ]
            for step in self.steps
        ]
        return Table(["change", "evidence", "held out", "cost", "prior", "weight"], rows)

    def __repr__(self) -> str:
        return f"{self.table()!r}\n\n{self.reason}"

    def _repr_html_(self) -> str:
        text = f'<p class="tex2jax_ignore mathjax_ignore">{escape(self.reason)}</p>'
        return self.table()._repr_html_() + text


def in_words(steps: Sequence[Step], change: Change, sample: Sample, names: list[str]) -> str:
    """What the result does, how far it moved the reference, and which columns moved it."""
    shares: dict[str, float] = {}
    for step in steps:
        words = {
            "nothing": "keeps the reference as it is",
            "recalibrate": "shifts and rescales its output",
            "breadth": f"adds a {'nonlinear' if step.units else 'linear'} function of the inputs",
            "scratch": "ignores the reference",
        }[step.kind]
        shares[words] = shares.get(words, 0.0) + step.weight
    parts = sorted(((share, words) for words, share in shares.items() if share > 0.005))[::-1]
    text = "Of the result, " + "; ".join(f"{share:.0%} {words}" for share, words in parts) + "."

    z, H = sample.z[:100], sample.H[:100]
    moved = change(z, H)
    if sample.loss == "mse":
        text += f" The median prediction moves by {np.median(np.abs(moved @ sample.outward)):.3g}."
    else:
        old, new = (f.argmax(1) if sample.output == "softmax" else f > 0 for f in (z, z + moved))
        text += f" About {np.mean(old != new):.0%} of the decisions change."
    return text + _by_column(change, H, names)


def _by_column(change: Change, H: Array, names: list[str]) -> str:
    """A sentence on the three columns that matter most: holding one at its centre alters most."""
    sums = change.incoming[0] + H @ change.incoming[1:]
    slopes = change.on_H + change.incoming[1:] @ change.outgoing
    effects = {}
    for j in np.argsort(-np.abs(slopes).sum(axis=1))[:40]:
        own = np.flatnonzero(change.incoming[1 + j])
        without = sums[:, own] - np.outer(H[:, j], change.incoming[1 + j, own])
        units = np.tanh(sums[:, own]) - np.tanh(without)
        effects[j] = np.outer(H[:, j], change.on_H[j]) + units @ change.outgoing[own]
    sizes = {j: float(effect.std(axis=0).max()) for j, effect in effects.items()}
    least = max([0.02, *(size / 4 for size in sizes.values())])
    main = sorted((j for j in sizes if sizes[j] > least), key=lambda j: -sizes[j])[:3]
    if not main:
        return " No single column moves the correction by much."
    if change.bias.size > 1:
        return f" The change depends most on {', '.join(names[j] for j in main)}."
    trends = [np.corrcoef(H[:, j], effects[j][:, 0])[0, 1] for j in main]
    verbs = ["rises" if r > 0.7 else "falls" if r < -0.7 else "bends" for r in trends]
    by_verb: dict[str, list[str]] = {}
    for verb, j in zip(verbs, main, strict=True):
        by_verb.setdefault(verb, []).append(names[j])
    clauses = [f"{verb} with {' and '.join(columns)}" for verb, columns in by_verb.items()]
    return f" The correction {', and '.join(clauses)}."
