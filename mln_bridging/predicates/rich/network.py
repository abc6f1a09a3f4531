"""A network with one hidden layer, small enough to train with NumPy inside every fold."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mln_bridging.predicates.registry import State

Floats = NDArray[np.float32]
Slopes = Callable[[Floats], Floats]
"""From a batch's scores to the derivative of its loss by each."""

_AVERAGED_SHARE = 0.5
_MOMENTUM, _MEMORY = 0.9, 0.99


class Recipe(NamedTuple):
    hidden: int
    steps: int
    rate: float
    dropout: float
    decay: float


def forward(state: State, inputs: Floats) -> Floats:
    """One score a row: a linear part, plus what the hidden units add."""
    first = inputs @ state["first"].astype(np.float32) + state["bias"]
    hidden = np.maximum(first[:, 1:], 0) @ state["second"].astype(np.float32)
    return np.asarray(first[:, 0] + hidden, dtype=np.float32)


def untrained(width: int) -> State:
    """A network that scores everything 0."""
    return {"first": np.zeros((width, 1)), "bias": np.zeros(1), "second": np.zeros(0)}


def mean_of(states: list[State]) -> State:
    """One network that scores as the mean of several does."""
    linear = np.mean([state["first"][:, :1] for state in states], axis=0)
    offset = np.mean([state["bias"][:1] for state in states], axis=0)
    return {
        "first": np.hstack([linear, *(state["first"][:, 1:] for state in states)]),
        "bias": np.hstack([offset, *(state["bias"][1:] for state in states)]),
        "second": np.hstack([state["second"] for state in states]) / len(states),
    }


def train(
    batches: Iterable[tuple[Floats, Slopes]],
    width: int,
    recipe: Recipe,
    random: np.random.Generator,
) -> State:
    """Adam with weight decay. The result is the mean of the weights over the later steps."""
    first = random.normal(0, 0.5 * width**-0.5, (width, 1 + recipe.hidden))
    first[:, 0] = 0
    start = first, np.zeros(1 + recipe.hidden), random.normal(0, 0.1, recipe.hidden)
    weights = [array.astype(np.float32) for array in start]
    means, squares, averages = ([np.zeros_like(w) for w in weights] for _ in range(3))
    averaged = max(1, int(_AVERAGED_SHARE * recipe.steps))
    for step, (inputs, slopes) in zip(range(1, recipe.steps + 1), batches, strict=False):
        gradients = _gradients(weights, inputs, slopes, recipe.dropout, random)
        rate = recipe.rate * (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
        for n, gradient in enumerate(gradients):
            means[n] += (1 - _MOMENTUM) * (gradient - means[n])
            squares[n] += (1 - _MEMORY) * (gradient * gradient - squares[n])
            weights[n] *= 1 - recipe.rate * recipe.decay
            weights[n] -= rate * means[n] / (np.sqrt(squares[n]) + 1e-3)
            if step > recipe.steps - averaged:
                averages[n] += weights[n] / averaged
    return dict(zip(("first", "bias", "second"), averages, strict=True))


def _gradients(
    weights: list[Floats],
    inputs: Floats,
    slopes: Slopes,
    dropout: float,
    random: np.random.Generator,
) -> tuple[Floats, ...]:
    first, bias, second = weights
    sums = inputs @ first + bias
    # One dropout mask for the batch keeps an anaphor's candidates comparable.
    kept = (random.random(len(second)) >= dropout).astype(np.float32) / (1 - dropout)
    hidden = np.maximum(sums[:, 1:], 0)
    slope = slopes(sums[:, 0] + hidden @ (second * kept))
    back = np.hstack([slope[:, None], np.outer(slope, second * kept) * (hidden > 0)])
    return inputs.T @ back, back.sum(axis=0), (slope @ hidden) * kept
