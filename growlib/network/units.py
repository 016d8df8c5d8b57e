"""What a unit computes: it combines its inputs, and applies an activation (chapter 1)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from growlib.checks import Array

# --- The three ways to combine the inputs into a pre-activation z.
#
#     W      (..., units, 1 + fan_in)     a row for each unit: its bias, then its weights
#     x      (..., 1 + fan_in, samples)   a row of ones, then a row for each input
#     error  (..., units, samples)        the gradient of the loss with respect to z
#
# Each kind has a forward rule, the gradient for W, and the gradient for some rows of x, all
# written into `out`. Its slopes are ∂z/∂w on each sample, where w is one row of W.


def quasi_linear(W: Array, x: Array, out: Array) -> None:
    """z = b + Σ w_j x_j"""
    np.matmul(W, x, out=out)


def quasi_linear_weights(W: Array, x: Array, error: Array, out: Array) -> None:
    np.matmul(error, x.mT, out=out)


def quasi_linear_inputs(W: Array, x: Array, error: Array, rows: slice, out: Array) -> None:
    if W.shape[-2] == 1:  # an outer product, at which matmul is three times slower
        np.einsum("...uj,...un->...jn", W[..., rows], error, out=out)
    else:
        np.matmul(W[..., rows].mT, error, out=out)


def quasi_linear_slopes(w: Array, x: Array) -> Array:
    return x


def radial_basis(W: Array, x: Array, out: Array) -> None:
    """z = b + Σ (x_j − w_j)², so the weights are the unit's centre."""
    out[...] = W[..., :1] + np.sum((x[..., None, 1:, :] - W[..., 1:, None]) ** 2, axis=-2)


def radial_basis_weights(W: Array, x: Array, error: Array, out: Array) -> None:
    np.matmul(error, x.mT, out=out)
    out[..., 1:] = 2 * (W[..., 1:] * out[..., :1] - out[..., 1:])


def radial_basis_inputs(W: Array, x: Array, error: Array, rows: slice, out: Array) -> None:
    out[...] = 2 * (x[..., rows, :] * error.sum(axis=-2, keepdims=True) - W[..., rows].mT @ error)


def radial_basis_slopes(w: Array, x: Array) -> Array:
    slopes = 2 * (w[..., None] - x)
    slopes[..., 0, :] = 1.0
    return slopes


def product(W: Array, x: Array, out: Array) -> None:
    """z = e^b Π x_j^(w_j), for positive inputs."""
    out[...] = _power(W, x)


def product_weights(W: Array, x: Array, error: Array, out: Array) -> None:
    np.matmul(error * _power(W, x), _logs(x).mT, out=out)


def product_inputs(W: Array, x: Array, error: Array, rows: slice, out: Array) -> None:
    out[...] = W[..., rows].mT @ (error * _power(W, x)) / x[..., rows, :]


def product_slopes(w: Array, x: Array) -> Array:
    return _power(w[..., None, :], x) * _logs(x)


def _logs(x: Array) -> Array:
    logs = np.log(x)
    logs[..., 0, :] = 1.0  # the bias still multiplies a row of ones
    return logs


def _power(W: Array, x: Array) -> Array:
    return np.exp(W @ _logs(x))


class Kind(NamedTuple):
    forward: Callable[[Array, Array, Array], None]
    weight_gradient: Callable[[Array, Array, Array, Array], None]
    input_gradient: Callable[[Array, Array, Array, slice, Array], None]
    slopes: Callable[[Array, Array], Array]


KINDS = {
    "quasi-linear": Kind(
        quasi_linear, quasi_linear_weights, quasi_linear_inputs, quasi_linear_slopes
    ),
    "radial-basis": Kind(
        radial_basis, radial_basis_weights, radial_basis_inputs, radial_basis_slopes
    ),
    "product": Kind(product, product_weights, product_inputs, product_slopes),
}


# --- Activations h = σ(z), each with its derivative beneath it.
#
# Arrays have shape (..., units, samples). A backward rule turns `error`, the gradient of the
# loss with respect to h, into the gradient with respect to z. Every rule overwrites its
# arguments, because in training a fresh array costs more than the arithmetic does.


def tanh(z: Array) -> None:
    np.tanh(z, out=z)


@np.errstate(over="ignore")
def quick_tanh(z: Array) -> None:
    """1 − 2/(e^2z + 1), which is up to four times as fast on a processor without AVX-512.

    Its error is about 1e-16 everywhere, so a value near zero loses digits. Training can afford
    that, but a prediction keeps them.
    """
    z *= 2.0
    np.exp(z, out=z)
    z += 1.0
    np.divide(-2.0, z, out=z)
    z += 1.0


def tanh_backward(h: Array, error: Array) -> None:
    h *= h
    error *= np.subtract(1.0, h, out=h)  # σ′ = 1 − h²


def logistic(z: Array) -> None:
    special.expit(z, out=z)


def logistic_backward(h: Array, error: Array) -> None:
    error *= h
    error *= np.subtract(1.0, h, out=h)  # σ′ = h(1 − h)


def relu(z: Array) -> None:
    np.maximum(z, 0.0, out=z)


def relu_backward(h: Array, error: Array) -> None:
    error *= h > 0


def linear(z: Array) -> None:
    """h = z, so there is nothing to overwrite."""


def linear_backward(h: Array, error: Array) -> None:
    """σ′ = 1, so the error passes through."""


def softmax(z: Array) -> None:
    z[...] = special.softmax(z, axis=-2)


def softmax_backward(h: Array, error: Array) -> None:
    error -= np.sum(error * h, axis=-2, keepdims=True)  # ∂h_i/∂z_j = h_i(δ_ij − h_j)
    error *= h


def step(z: Array) -> None:
    z[...] = np.where(z == 0, 1.0, np.sign(z))


def step_backward(h: Array, error: Array) -> None:
    raise ValueError(
        "cannot train by gradient through a step unit, whose slope is zero wherever it exists; "
        "use activation='tanh', or freeze the step units and everything that feeds them"
    )


class Activation(NamedTuple):
    forward: Callable[[Array], None]
    backward: Callable[[Array, Array], None]


ACTIVATIONS = {
    "tanh": Activation(tanh, tanh_backward),
    "logistic": Activation(logistic, logistic_backward),
    "relu": Activation(relu, relu_backward),
    "linear": Activation(linear, linear_backward),
    "softmax": Activation(softmax, softmax_backward),
    "step": Activation(step, step_backward),
}
FOR_TRAINING = ACTIVATIONS | {"tanh": Activation(quick_tanh, tanh_backward)}
