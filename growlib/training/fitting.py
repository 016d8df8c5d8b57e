"""Run a batch of problems to the end, keeping their histories and stopping them early."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from growlib import checks
from growlib.checks import Array, Mask
from growlib.network import Network
from growlib.training.descent import OPTIMIZERS, Descent, Minimiser, Status
from growlib.training.levenberg_marquardt import LevenbergMarquardt, Linearised
from growlib.training.objective import Batch, Objective, Problem


@dataclass(frozen=True, eq=False)
class Fit:
    """A trained network, and how its training went.

    `loss` is the network's training loss, and `objective` is that plus the decay term.
    `history` holds the training loss at the start and after each iteration, and
    `validation_history` the same on the validation data, if there were any. `status` is:

    - "converged": the gradient's length fell to `tol`, or nearly so when rounding hid any
      further descent.
    - "max_iter": the iterations ran out.
    - "stopped_early": the validation loss stopped improving.
    - "stalled": no step downhill can be found, though the gradient is not small. This happens
      at a ReLU's kink. A poor fit that may be due to the scale of X or y is a stall too.
    - "diverged": the objective or its gradient overflowed. Do not use the network.
    """

    network: Network
    loss: float
    objective: float
    status: str
    history: Array = field(repr=False)
    validation_history: Array | None = field(repr=False)

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def diverged(self) -> bool:
        return self.status == "diverged"

    @property
    def n_iter(self) -> int:
        return len(self.history) - 1


@dataclass(frozen=True)
class Settings:
    """The options that all networks of a batch share."""

    loss: str
    optimizer: str
    max_iter: int
    tol: float = 1e-6
    patience: int = 20

    def __post_init__(self) -> None:
        checks.choice("optimizer", self.optimizer, dict.fromkeys([*OPTIMIZERS, "lm"]))
        checks.count("max_iter", self.max_iter, least=0)
        checks.non_negative("tol", self.tol)
        checks.count("patience", self.patience)


class Record(Batch):
    """The point to return for each network: its latest, or its best on the validation data."""

    def __init__(self, descent: Minimiser, validation: Objective | None) -> None:
        networks = len(descent.theta)
        self.validation = validation
        self.number = np.arange(networks)
        self.theta, self.value = descent.theta.copy(), descent.value.copy()
        self.iteration = np.zeros(networks, dtype=int)
        self.best = np.full(networks, np.inf)
        self.log: list[Array] = []

    def note(self, descent: Minimiser, moved: Mask, patience: int) -> None:
        better, columns = moved, [self.number, descent.loss]
        if self.validation is not None:
            held_out, *_ = self.validation.forward(descent.theta)
            better = moved & (held_out < self.best)
            np.copyto(self.best, held_out, where=better)
            descent.stop(moved & ~np.isfinite(held_out), Status.DIVERGED)
            waited = descent.iterations - self.iteration
            descent.stop(~better & (waited >= patience), Status.STOPPED_EARLY)
            columns.append(held_out)
        np.copyto(self.theta, descent.theta, where=better[:, None])
        np.copyto(self.value, descent.value, where=better)
        np.copyto(self.iteration, descent.iterations, where=better)
        self.log.append(np.array(columns)[:, moved])

    def histories(self) -> list[Array]:
        """For each network, a row of training losses and perhaps one of validation losses."""
        log = np.hstack(self.log)
        number = log[0].astype(int)
        by_network = log[1:, np.argsort(number, kind="stable")]
        return np.hsplit(by_network, np.cumsum(np.bincount(number))[:-1])


# A trial step may overflow. The line search backs off, and real divergence becomes a status.
@np.errstate(all="ignore")
def fit_batch(
    problems: Sequence[Problem], held_out: Sequence[Problem], settings: Settings
) -> list[Fit]:
    start = np.array([p.network.parameters[p.network.trainable] for p in problems])
    spread = np.array([np.ptp(p.y) for p in problems])  # small targets make every gradient small
    limits = settings.max_iter, settings.tol * np.where(spread > 0, np.minimum(spread, 1), 1)
    descent: Minimiser
    if settings.optimizer == "lm":
        descent = LevenbergMarquardt(Linearised(problems, settings.loss), start, *limits)
    else:
        descent = Descent(Objective(problems, settings.loss), start, settings.optimizer, *limits)
    record = Record(descent, Objective(held_out, settings.loss) if held_out else None)
    record.note(descent, np.ones(len(start), dtype=bool), settings.patience)

    endings: dict[int, tuple[Array, float, int, Status]] = {}
    while len(endings) < len(problems):
        running = descent.running
        if np.count_nonzero(running) > 0.85 * len(running):  # too few have finished to repack
            if (moved := descent.advance()).any():
                record.note(descent, moved, settings.patience)
            continue
        for row in np.flatnonzero(~running):
            ending = record.theta[row], record.value[row], record.iteration[row]
            endings[record.number[row]] = (*ending, Status(descent.status[row]))
        descent.keep(running)
        record.keep(running)

    fits = []
    for number, (history, *validation) in enumerate(record.histories()):
        theta, value, iteration, status = endings[number]
        if status == Status.CONVERGED and iteration < len(history) - 1:
            status = Status.STOPPED_EARLY  # the point that converged is not the one returned
        network = problems[number].network
        parameters = network.parameters.copy()
        parameters[network.trainable] = theta
        fits.append(
            Fit(
                network=network.with_parameters(parameters),
                loss=float(history[iteration]),
                objective=float(value),
                status=status.name.lower(),
                history=history,
                validation_history=validation[0] if validation else None,
            )
        )
    return fits
