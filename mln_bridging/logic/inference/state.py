"""A truth value for every hidden atom, kept as the few numbers that determine the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mln_bridging.logic.arrays import NO_INTS, Bools, Ints
from mln_bridging.logic.grounding.layout import Layout
from mln_bridging.logic.grounding.objective import Objective


@dataclass(frozen=True)
class State:
    """The `chosen` slot of each block, and the agreement pairs from which all true ones follow."""

    layout: Layout
    chosen: Ints
    seeds: Ints

    @classmethod
    def all_false(cls, layout: Layout) -> "State":
        return cls(layout, layout.starts, NO_INTS)

    @cached_property
    def values(self) -> Bools:
        """The value of every slot and pair."""
        values = np.zeros(self.layout.size, dtype=bool)
        values[self.chosen] = True
        if pairs := self.layout.pairs:
            values[pairs.first :] = pairs.closure(self.chosen, self.seeds).ravel()
        return values

    def pair_values(self, variables: Ints) -> Bools:
        if (pairs := self.layout.pairs) and not len(self.seeds):
            return pairs.bounds(self.chosen, *pairs.members(variables))[0]
        return self.values[variables]

    def quantities(self, objective: Objective) -> Bools:
        held = np.zeros(objective.size, dtype=bool)
        held[self.chosen] = True
        if len(objective.pairs):
            held[objective.pair_rows] = self.pair_values(objective.pairs)
        if len(objective.left):
            held[objective.product_rows] = held[objective.left] & held[objective.right]
        if len(objective.gates):
            held[objective.gate_rows] = objective.circuit.evaluate(self.values)[objective.gates]
        return held
