"""How many test labels a held-out certificate needs (chapter 17)."""

import numpy as np
from scipy import stats

from growlib import checks

# The search stops at these sizes, so that it always answers within about a second.
MAX_LABELS = 1e9
MAX_MISTAKES = 1e5


def labels_needed(error: float, risk: float, delta: float = 0.05, *, power: float = 0.8) -> int:
    """The number of test labels with which `held_out` will probably certify `risk`.

    Let the model's true error rate be at most `error`. With this many independent test examples,
    or any more, its certificate is at most `risk` with probability at least `power`. No smaller
    number makes that promise. Labels for training are extra.

    Parameters
    ----------
    error
        The model's true error rate, or a cautious guess at it.
    risk
        The bound that you want to certify. It must be above `error`.
    delta
        The `delta` that the certificate will be given.
    power
        The probability, over test samples, of reaching `risk`.

    Returns
    -------
    int
        The number of test examples. Copies count once, and so does a group.

    Examples
    --------
    >>> gl.certificates.labels_needed(error=0.0, risk=0.10)
    29
    """
    checks.fraction("delta", delta)
    checks.fraction("power", power, 0.8)
    if not checks.non_negative("error", error) < checks.non_negative("risk", risk) < 1:
        raise ValueError(
            "error must be below risk, and risk below 1, such as error=0.05 and risk=0.10; "
            f"found error={error} and risk={risk}"
        )

    # By Chernoff's bound, with kl(a, b) ≥ (a − b)² / (2 max(a, b)), this many always suffice.
    margin = np.sqrt(-np.log(delta)) + np.sqrt(-np.log1p(-power))
    most_mistakes = 2 * (margin * risk / (risk - error)) ** 2
    if most_mistakes > min(MAX_MISTAKES, MAX_LABELS * risk):
        raise ValueError(
            f"error={error} is so near to risk={risk} that the labels needed are too many to "
            "count exactly; ask for a higher risk"
        )

    # With up to last[k] examples, a certificate of `risk` allows fewer than k mistakes.
    k = np.arange(int(most_mistakes) + 2)
    last = k + stats.nbinom.isf(delta, k + 1, risk)
    j = np.flatnonzero(stats.binom.cdf(k - 1, last, error) < power)[-1]
    return int(last[j]) + 1
