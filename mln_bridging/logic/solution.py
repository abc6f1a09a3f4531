"""The answer to a MAP query."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from mln_bridging.errors import LogicError
from mln_bridging.logic.arrays import Floats
from mln_bridging.logic.conflicts import contradiction
from mln_bridging.logic.evidence import GroundAtom, Table, table_rows
from mln_bridging.logic.inference.search import Status
from mln_bridging.logic.inference.state import State

if TYPE_CHECKING:
    from mln_bridging.logic.network import Network


@dataclass(frozen=True, eq=False)
class Solution:
    """How solving ended, and the state that it found.

    With the status "time_limit" the optimum may exceed the objective by up to `gap`, and there is
    a state only if one was found that keeps the hard formulas.
    """

    status: Status
    gap: float
    rounds: int
    network: "Network" = field(repr=False)
    found: State | None = field(repr=False)
    scores: Floats = field(repr=False)
    clamp: Mapping[GroundAtom, bool] | None = field(default=None, repr=False)

    @property
    def has_state(self) -> bool:
        return self.found is not None

    @property
    def state(self) -> State:
        if self.found is not None:
            return self.found
        if self.status == "time_limit":
            cause = "the time ran out before any state kept the hard formulas"
            raise LogicError(cause, "Allow more time.")
        raise contradiction(self.network.conflict(self.clamp))

    @cached_property
    def objective(self) -> float:
        """The state's score, less that of the state in which every hidden atom is false."""
        if self.found is None:
            return -math.inf
        objective, nothing = self.network.objective, State.all_false(self.network.layout)
        gained = self.found.quantities(objective) * 1.0 - nothing.quantities(objective)
        return float(self.scores @ gained)

    @cached_property
    def conflict(self) -> tuple[str, ...]:
        """If infeasible, the labels of hard formulas that contradict each other or the evidence."""
        if self.status != "infeasible":
            return ()
        return tuple(formula.label for formula in self.network.conflict(self.clamp))

    def true_table(self, predicate: str) -> Table:
        atoms = self.network.layout.true_atoms(predicate, self.state.values)
        return self.network.database.decode(predicate, atoms.columns)

    def true_atoms(self, predicate: str) -> list[tuple[str, ...]]:
        atoms = self.network.layout.true_atoms(predicate, self.state.values)
        table = self.network.database.decode(predicate, atoms.columns)
        return table_rows(table) if atoms.size else []
