"""The two forms of a numeric feature (section 5.1.2), each over one anaphor's local candidates."""

import numpy as np
from numpy.typing import NDArray

from mln_bridging.predicates.candidates import Mask, Pairs

Scores = NDArray[np.float64]


def normalised(scores: Scores) -> Scores:
    """Equation 2. Equal scores tell no candidate from another, so they all become 0.

    >>> normalised(np.array([2.0, 4.0, 3.0])).tolist(), normalised(np.array([5.0, 5.0])).tolist()
    ([0.0, 1.0, 0.5], [0.0, 0.0])
    """
    spread = np.ptp(scores) if len(scores) else 0.0
    return (scores - scores.min()) / spread if spread else np.zeros(len(scores))


def relative(pairs: Pairs, scores: Scores) -> Scores:
    """Equation 2 for every anaphor. A candidate that is not local has no value."""
    result = np.full(len(pairs), np.nan)
    for block in pairs.blocks:
        local = block.start + np.flatnonzero(pairs.is_local[block])
        result[local] = normalised(scores[local])
    return result


def top_ranked(pairs: Pairs, scores: Scores) -> Mask:
    return np.equal(relative(pairs, scores), 1.0)
