"""Setting to 0 the weights that cost more mistakes than they mend.

A learner gives weight to any formula that is right more often than chance. But the smallest weight
overrules the preference that breaks ties, which may be right more often still.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mln_bridging.logic.arrays import Floats, Ints

if TYPE_CHECKING:
    from mln_bridging.logic.learning.training import Case


def pruned(cases: Sequence["Case"], weights: Floats, formulas: Sequence[Ints]) -> Floats:
    """Try without each formula, given as its weights' columns, the most often grounded first."""
    groundings = np.zeros((len(cases), len(formulas)), dtype=np.intp)
    for number, case in enumerate(cases):
        by_column = np.bincount(case.columns[case.objective.columns], minlength=len(weights))
        groundings[number] = [by_column[columns].sum() for columns in formulas]

    def mistakes(number: int, tried: Floats) -> int:
        case = cases[number]
        return case.gold.mistakes(case.predict(case.scores(tried)))

    made = np.array([mistakes(number, weights) for number in range(len(cases))], dtype=np.intp)
    for formula in np.argsort(-groundings.sum(axis=0), kind="stable"):
        if weights[formulas[formula]].any():
            without, affected = weights.copy(), groundings[:, formula].nonzero()[0]
            without[formulas[formula]] = 0.0
            now = [mistakes(number, without) for number in affected]
            if sum(now) < made[affected].sum():
                weights, made[affected] = without, now
    return weights
