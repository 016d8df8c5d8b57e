"""Upper bounds on a predictor's true error rate, from a sample (chapters 10 and 17).

The examples must be independent draws from the distribution that the predictor will face. Copies
of a row count as one example, unless the data are so discrete that chance explains them. If rows
share a patient or a document, give each row's group in `groups`. One random row of each group is
then scored, and the bound is about a random row of a new group. Use and save the certificate's own
`network`. To pick the best of J certificates, give each delta / J.

`split` and `compression` run the training themselves, so they suit any learner. `held_out`,
`improvement`, `interval` and `disagreement` need rows that no predictor has seen. For `occam` and
`pac_bayes`, everything but the trainable values must be settled without sight of the sample: the
architecture, the mask, the frozen weights, the prior and the options. Where a model's memory
shows that a condition fails, there is a warning, and nothing is certified. Not every failure shows,
so a certificate prints what it checked and what it takes on trust. A network remembers its samples
by itself. For any other model, declare them with `trained_on`.

The class is the sign of a tanh, linear or step output, 0 or 1 for a logistic output, and one-hot
for softmax. With several binary outputs, an example is wrong if any of them is. An estimator or a
function must answer with labels, or with a score if y is a sign such as ±1.
"""

from growlib.certificates.certificates import Certificate, Grid, held_out, occam, pac_bayes
from growlib.certificates.comparison import Improvement, improvement
from growlib.certificates.conditions import trained_on
from growlib.certificates.learners import compression, split
from growlib.certificates.sample_size import labels_needed
from growlib.certificates.unseen import Interval, disagreement, interval

__all__ = [
    "Certificate",
    "Grid",
    "Improvement",
    "Interval",
    "compression",
    "disagreement",
    "held_out",
    "improvement",
    "interval",
    "labels_needed",
    "occam",
    "pac_bayes",
    "split",
    "trained_on",
]
