"""What `adapt` tried, and what it made of each try."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

import numpy as np

from growlib.network import Network
from growlib.tables import Table


@dataclass(frozen=True)
class Step:
    """One kind of change, at the width and decay that its evidence prefers.

    `kind` is "nothing", "recalibrate", "breadth", "depth", "tangent", "fine-tune", "stumps" or
    "scratch". A growth with 0 `units` is a direct, linear link to the output. A `local` growth
    leaves the reference's gain and bias alone. With `stumps`, each unit reads one column; the kind
    "stumps" is such units without the reference. `decay` applies to standardised values.

    The scores are in nats for the whole sample, and lower is better: `evidence` is minus the log
    of the evidence, and `held_out` is the cross-validated loss. `weight` is the step's share of
    the result.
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

    @property
    def cost(self) -> float:
        """What the choice minimises. The two scores err differently, so their mean errs less."""
        return (self.evidence + self.held_out) / 2

    @property
    def name(self) -> str:
        kind = f"local {self.kind}" if self.local else self.kind
        if self.units:
            noun = "stump" if self.stumps else "unit"
            kind = "scratch" if kind == "stumps" else kind
            return f"{kind} ({self.units} {noun}{'s' * (self.units > 1)})"
        return f"{kind} (linear)" if kind in ("breadth", "depth") else kind


@dataclass(frozen=True, repr=False)
class Adaptation:
    """The adapted `network`, and how it was made. Print it for an account.

    The network's pre-activation is the mean of those of the `steps`, by their weights. `chosen` is
    the best single step. `reason` says both in words, and `n_fits` counts the fits made on the way.
    """

    steps: tuple[Step, ...]
    chosen: Step
    reason: str
    n_fits: int
    blended: Network | None = None

    @property
    def network(self) -> Network:
        return self.blended or self.chosen.network

    def table(self) -> Table:
        """A row for each step. Each score is given as nats behind the best in its column."""
        scores = [(step.evidence, step.held_out, step.cost) for step in self.steps]
        best = [min(column) for column in zip(*scores, strict=True)]
        rows = [
            [
                step.name + (" *" if step is self.chosen else ""),
                step.n_trainable,
                f"{step.decay:.0e}" if step.decay else "",
                *(f"{score - least:.1f}" for score, least in zip(row, best, strict=True)),
                f"{step.weight:.2f}" if step.weight else "",
            ]
            for step, row in zip(self.steps, scores, strict=True)
        ]
        return Table(
            ["change", "trainable", "decay", "evidence", "held out", "cost", "weight"], rows
        )

    def __repr__(self) -> str:
        return f"{self.table()!r}\n\n{self.reason}"

    def _repr_html_(self) -> str:
        return f"{self.table()._repr_html_()}<p>{escape(self.reason)}</p>"


PLAIN_WORDS = {
    "nothing": "keeps the reference as it is",
    "recalibrate": "shifts and rescales the reference's output",
    "breadth": "adds {} of the inputs",
    "depth": "adds {} of the reference's hidden features",
    "tangent": "nudges all of the reference's weights, to first order",
    "fine-tune": "retrains the reference",
    "stumps": "ignores the reference, for {} of the inputs",
    "scratch": "ignores the reference, for a new network",
}


def in_words(steps: Sequence[Step]) -> str:
    """What a blend of these steps does, with its largest part first."""
    shares: dict[str, float] = {}
    for step in steps:
        addition = "a nonlinear function" if step.units else "a linear function"
        words = PLAIN_WORDS[step.kind].format(addition)
        if step.stumps:
            words = words.replace(f"{addition} of the inputs", f"steps in {_main_column(step)}")
        shares[words] = shares.get(words, 0.0) + step.weight
    parts = sorted(((share, words) for words, share in shares.items() if share), reverse=True)
    return "Of the result, " + "; ".join(f"{share:.0%} {words}" for share, words in parts) + "."


def _main_column(step: Step) -> str:
    """The column whose stumps move the output most."""
    *_, incoming, outgoing = step.network.weights
    sizes = np.abs(outgoing[:, -step.units :]).sum(axis=0) @ (incoming != 0)
    j, names = int(sizes.argmax()), step.network.columns
    name = repr(names[j]) if names else f"column {j}"
    return name if np.count_nonzero(sizes) == 1 else f"{name} and other columns"
