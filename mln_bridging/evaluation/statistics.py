"""Intervals from resampling documents, and McNemar's test."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr

RESAMPLES = 2000


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def ratio_interval(parts: ArrayLike, wholes: ArrayLike, seed: int) -> list[float]:
    """A 95% interval for sum(parts) / sum(wholes), where each entry is one document's."""
    return _middle(_resampled_ratios(parts, wholes, seed))


def difference_interval(
    one: tuple[ArrayLike, ArrayLike], other: tuple[ArrayLike, ArrayLike], seed: int
) -> list[float]:
    """The same for one ratio minus another, resampling the same documents for both."""
    return _middle(_resampled_ratios(*one, seed) - _resampled_ratios(*other, seed))


def _resampled_ratios(parts: ArrayLike, wholes: ArrayLike, seed: int) -> NDArray[np.float64]:
    counts, random = np.array([parts, wholes], dtype=float), np.random.default_rng(seed)
    size = counts.shape[1]
    part, whole = counts @ random.multinomial(size, np.full(size, 1 / size), RESAMPLES).T
    ratios = np.full(RESAMPLES, np.nan)
    np.divide(part, whole, out=ratios, where=whole > 0)
    return ratios


def _middle(values: NDArray[np.float64]) -> list[float]:
    defined = values[~np.isnan(values)]
    return [float(bound) for bound in np.percentile(defined if len(defined) else 0, [2.5, 97.5])]


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the anaphors that only one of two models gets right.

    >>> mcnemar(0, 6), mcnemar(0, 0)
    (0.03125, 1.0)
    """
    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for testing several hypotheses at once.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    corrected, highest = [1.0] * len(p_values), 0.0
    for place, test in enumerate(np.argsort(p_values, kind="stable").tolist()):
        highest = max(highest, min(1.0, (len(p_values) - place) * p_values[test]))
        corrected[test] = highest
    return corrected
