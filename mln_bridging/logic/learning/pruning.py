"""Setting to 0 the weights that cost more mistakes than they mend.

A learner gives weight to any formula that is right more often than chance. But the smallest weight
overrules the preference that breaks ties, which may be right more often still.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mln_bridging.logic.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from mln_bridging.logic.learning.training import Case


@dataclass(frozen=True)
class _Answer:
    """A case's best state, as its true quantities."""

    case: "Case"
    held: Bools
    mistakes: int

    @classmethod
    def of(cls, case: "Case", weights: Floats) -> "_Answer":
        state = case.predict(case.scores(weights))
        return cls(case, state.quantities(case.objective), case.gold.mistakes(state))

    def after(self, change: Floats, weights: Floats) -> "_Answer":
        """A change that only favours true quantities and hurts false ones needs no new solve."""
        gains = self.case.scores(change)
        is_threatened = np.where(self.held, gains < 0, gains > 0).any()
        return self.of(self.case, weights) if is_threatened else self


def pruned(cases: Sequence["Case"], weights: Floats, formulas: Sequence[Ints]) -> Floats:
    """Try without each formula, given as its weights' columns, the most often grounded first."""
    groundings = np.zeros(len(weights))
    for case in cases:
        groundings[case.columns] += np.bincount(case.objective.columns, None, len(case.columns))
    answers = [_Answer.of(case, weights) for case in cases]
    for columns in sorted(formulas, key=lambda columns: -groundings[columns].sum()):
        if weights[columns].any():
            without = weights.copy()
            without[columns] = 0.0
            change = without - weights
            tried = [answer.after(change, without) for answer in answers]
            if _mistakes(tried) < _mistakes(answers):
                weights, answers = without, tried
    return weights


def _mistakes(answers: Sequence[_Answer]) -> int:
    return sum(answer.mistakes for answer in answers)
