"""Choosing a slot in every block, when scores fall on slots and on pairs of slots.

A slot's score is a complex number. The real part is the score proper, rounded to whole units so
that sums are exact, and the imaginary part is the preference. numpy orders complex numbers by the
real part first, so a preference settles ties and nothing else.
"""

from dataclasses import dataclass

import numpy as np

from mln_bridging.logic.arrays import Array, Bools, Floats, Ints, sums
from mln_bridging.logic.grounding.layout import Layout


def best_slots(scores: Array, layout: Layout) -> tuple[Ints, Array]:
    """The first slot with the top score in each block, and that score."""
    best = np.maximum.reduceat(scores, layout.starts)
    hits = (scores == best[layout.block_of]).nonzero()[0]
    return hits[hits.searchsorted(layout.starts)], best


@dataclass(slots=True)
class Choices:
    """`weights[i]` is won when the slots `left[i]` and `right[i]` are both chosen."""

    layout: Layout
    scores: Array
    alive: Bools
    left: Ints
    right: Ints
    weights: Floats

    def greedy(self) -> Ints:
        return best_slots(np.where(self.alive, self.scores, -np.inf), self.layout)[0]

    def decided(self) -> Bools:
        """The slots that are the last ones alive in their blocks."""
        counts = np.add.reduceat(self.alive, self.layout.starts, dtype=np.intp)
        return self.alive & (counts == 1)[self.layout.block_of]

    def prune(self, leaving: Floats | float = 0.0, entering: Floats | float = 0.0) -> None:
        """Drop slots that some optimum does without (dead-end elimination).

        A slot is dropped if, at its best, it cannot beat another of its block at that one's
        worst. `leaving` and `entering` bound what else is lost by giving up or taking a slot.
        """
        layout, living = self.layout, -1
        self._fold()
        while living != (living := np.count_nonzero(self.alive)):
            ends, weights = np.concatenate([self.left, self.right]), np.tile(self.weights, 2)
            gains = sums(ends, np.maximum(weights, 0), layout.slots)
            risks = gains - sums(ends, weights, layout.slots)
            worst = np.where(self.alive, self.scores - (risks + entering), -np.inf)
            safest, sure = best_slots(worst, layout)
            beaten = self.scores + (gains + leaving) <= sure[layout.block_of]
            beaten[safest] = False
            self.alive = self.alive & ~beaten
            self._fold()

    def _fold(self) -> None:
        """Drop dead couplings, and turn those with a decided slot into scores of the other."""
        live = (self.alive[self.left] & self.alive[self.right]).nonzero()[0]
        left, right, weights = self.left[live], self.right[live], self.weights[live]
        decided = self.decided()
        left_decided = decided[left]
        if (folded := left_decided | decided[right]).any():
            others = np.where(left_decided, right, left)
            self.scores = self.scores + sums(others, weights * folded, self.layout.slots)
            left, right, weights = left[~folded], right[~folded], weights[~folded]
        self.left, self.right, self.weights = left, right, weights
