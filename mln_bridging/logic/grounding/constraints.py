"""What a state must satisfy beyond its layout: the remaining hard clauses, evidence and clamps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mln_bridging.logic.arrays import NO_INTS, Bools, Ints, concatenate, distinct, ranges
from mln_bridging.logic.grounding.circuit import Circuit
from mln_bridging.logic.grounding.formulas import ground_clause, within_limits
from mln_bridging.logic.grounding.layout import Layout, is_vacuous
from mln_bridging.logic.grounding.patterns import Clause
from mln_bridging.logic.grounding.relations import MAX_ROWS, TooManyRowsError

# A clause with more groundings than this is grounded only where a state breaks it.
EAGER_ROWS = 20_000


@dataclass(frozen=True)
class Constraints:
    """Only `allowed` slots may be chosen, and the `required` literals and `lazy` clauses hold."""

    layout: Layout
    allowed: Bools
    circuit: Circuit
    required: Ints
    lazy: tuple[Clause, ...] = ()

    def __post_init__(self) -> None:
        self.allowed.flags.writeable = False  # Every solve of the network starts from it.

    @cached_property
    def options(self) -> list[int]:
        """How many slots each block may choose from."""
        counts: list[int] = np.add.reduceat(self.allowed, self.layout.starts, dtype=int).tolist()
        return counts

    def requiring(self, literals: Ints) -> "Constraints":
        """These constraints, with `literals` of this circuit true as well."""
        layout = self.layout
        is_slot = literals < 2 * layout.slots
        slots, is_denied = literals[is_slot] >> 1, (literals[is_slot] & 1).astype(bool)
        allowed = self.allowed & permitted_by(distinct(slots[~is_denied]), layout)
        allowed[slots[is_denied]] = False
        required = np.concatenate([self.required, distinct(literals[~is_slot])])
        return replace(self, allowed=allowed, required=required)


def permitted_by(slots: Ints, layout: Layout) -> Bools:
    """The slots that can be chosen if all of `slots` are."""
    blocks = layout.block_of[slots]
    permitted = np.ones(layout.slots, dtype=bool)
    permitted[ranges(layout.starts[blocks], layout.lengths[blocks])[1]] = False
    permitted[slots] = np.bincount(blocks, minlength=1)[blocks] == 1
    return permitted


def ground_constraints(layout: Layout, eager_rows: int) -> Constraints:
    circuit, required, lazy = Circuit(layout.size), [], []
    for clause in layout.plan.clauses:
        if is_vacuous(clause, layout.database):
            continue
        own = Circuit(layout.size)
        if len(clause.parts) <= 1:
            with within_limits(clause.formula):
                literals = ground_clause(clause, layout, own, MAX_ROWS)
        else:
            try:
                literals = ground_clause(clause, layout, own, eager_rows)
            except TooManyRowsError:
                lazy.append(clause)
                continue
        required.append(circuit.absorb(own, literals))
    evidence = layout.database.evidence
    for name in sorted(layout.plan.hidden):
        for negated, tables in enumerate((evidence.tables, evidence.false)):
            if name in tables:
                required.append(layout.look_up(name, tables[name]) ^ negated)
    free = Constraints(layout, np.ones(layout.slots, dtype=bool), circuit, NO_INTS, tuple(lazy))
    return free.requiring(concatenate(required)) if required else free
