"""A ground network as a factor graph, with one many-valued variable for each block.

The agreement predicate needs no variables. Each value of a member has a label, and two members
agree if their labels are equal. A member that chooses none names a leader as its label: the first
of the unlinked members that it agrees with. So each partition of them is counted once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import combinations
from math import prod
from operator import add

import numpy as np

from mln_bridging.errors import LogicError
from mln_bridging.logic.arrays import Array, Bools, Floats, Ints, concatenate, group
from mln_bridging.logic.grounding.circuit import Circuit
from mln_bridging.logic.grounding.constraints import Constraints
from mln_bridging.logic.grounding.formulas import ground_clause, within_limits
from mln_bridging.logic.grounding.objective import Objective
from mln_bridging.logic.grounding.patterns import Agreement

MAX_FACTORS = 200_000
_SMALL_TABLE = 4096

# A value, or an array of values that broadcast together, for each variable.
Values = Mapping[int, Ints] | Ints
Function = Callable[[Values], Array]


@dataclass(frozen=True)
class Factor:
    """`function` gives a score or, if the factor is hard, the number of constraints broken."""

    scope: tuple[int, ...]
    function: Function
    is_hard: bool = False

    def table(self, sizes: list[int]) -> Floats:
        shape = [sizes[variable] for variable in self.scope]
        grid = dict(zip(self.scope, np.indices(shape, sparse=True), strict=True))
        return np.broadcast_to(self.function(grid), shape).astype(float)

    @classmethod
    def of_table(cls, scope: tuple[int, ...], table: Array, is_hard: bool) -> "Factor":
        return cls(scope, lambda values: table[tuple(values[v] for v in scope)], is_hard)


def follows_labels(laws: Agreement) -> bool:
    """Whether agreement under these laws is equality of labels."""
    tied = laws.inherits and laws.implied
    partitions = laws.symmetric and laws.transitive
    return (tied and laws.linked) or (partitions and (tied or laws.link is None))


class FactorGraph:
    """`slots[v]` gives the slot of each value of variable `v`.

    `leaders[v]` gives the leading variable of each value, or -1. A leader must lead itself.
    """

    def __init__(self, objective: Objective, constraints: Constraints, scores: Floats) -> None:
        self.layout = layout = objective.layout
        allowed = constraints.allowed.nonzero()[0]
        self.slots: list[Ints] = np.split(allowed, allowed.searchsorted(layout.starts[1:]))
        self.members: list[int] = []
        self.labels: dict[int, Ints] = {}
        self.leaders: dict[int, Ints] = {}
        if layout.pairs:
            self._add_members()
        self.sizes = [len(slots) for slots in self.slots]
        self.scores = [scores[slots] for slots in self.slots]

        circuit, required = constraints.circuit.copy(), [constraints.required]
        for clause in constraints.lazy:
            with within_limits(clause.formula, MAX_FACTORS):
                required.append(ground_clause(clause, layout, circuit, MAX_FACTORS))
        gates = circuit.absorb(objective.circuit, 2 * objective.gates)
        weighted = np.concatenate([2 * objective.pairs, gates])
        weights = np.concatenate([scores[objective.pair_rows], scores[objective.gate_rows]])
        literals = np.unique(concatenate(required))
        if len(weighted) + len(literals) > MAX_FACTORS:
            cause = f"marginals need over {MAX_FACTORS:,} factors for this network"
            raise LogicError(cause, "Use less evidence at once, or ask for the MAP state.")
        factors = [*self._circuit_factors(circuit, literals, weighted, weights)]
        self.factors = self._merged([*factors, *self._product_factors(objective, scores)])

    def _add_members(self) -> None:
        pairs = self.layout.pairs
        assert pairs is not None
        if pairs.laws.link is None:
            self.members = [len(self.slots) + member for member in range(pairs.size)]
            self.slots += [np.zeros(1, dtype=np.intp)] * pairs.size
        else:
            self.members = pairs.blocks.tolist()
        unlinked: list[int] = []
        for variable in self.members:
            slots = self.slots[variable]
            labels = pairs.labels[slots] if pairs.laws.link else np.full(1, -1)
            if labels[0] < 0:
                unlinked = [variable] if pairs.laws.linked else [*unlinked, variable]
                self.slots[variable] = np.concatenate([slots[:1].repeat(len(unlinked)), slots[1:]])
                labels = np.concatenate([-1 - np.array(unlinked), labels[1:]])
                if not pairs.laws.linked:
                    self.leaders[variable] = np.where(labels < 0, -1 - labels, -1)
            self.labels[variable] = labels

    def _of_variable(self, variable: int, table: Array) -> Factor:
        if self.sizes[variable] == 1:
            return Factor((), lambda _: table[0])
        return Factor.of_table((variable,), table, is_hard=False)

    def _circuit_factors(
        self, circuit: Circuit, required: Ints, weighted: Ints, weights: Floats
    ) -> Iterator[Factor]:
        layout, gates = self.layout, {}
        for layer in circuit.layers:
            for owner, at in group(layer.owners).items():
                gates[layer.first + owner] = layer.inputs[at].tolist(), layer.needed[owner]

        @cache
        def truth(literal: int) -> Factor:
            variable = literal >> 1
            if literal & 1:
                plain = truth(literal ^ 1)
                return Factor(plain.scope, lambda values: 1 - plain.function(values))
            if variable < layout.slots:
                block = int(layout.block_of[variable])
                return self._of_variable(block, 1 * (self.slots[block] == variable))
            if variable < layout.size:
                ends = (self.members[i] for i in divmod(variable - layout.slots, len(self.members)))
                one, other = (self._of_variable(end, self.labels[end]) for end in ends)
                return _combined([one, other], lambda found: 1 * (found[0] == found[1]))
            inputs, needed = gates[variable]
            return _combined(list(map(truth, inputs)), lambda found: 1 * (sum(found) >= needed))

        for literal in required.tolist():
            broken = truth(literal ^ 1)
            yield Factor(broken.scope, broken.function, is_hard=True)
        for literal, weight in zip(weighted.tolist(), weights.tolist(), strict=True):
            if weight:
                yield _scaled(truth(literal), weight)

    def _product_factors(self, objective: Objective, scores: Floats) -> Iterator[Factor]:
        weights, block_of = scores[objective.product_rows], self.layout.block_of
        edges = block_of[objective.left] * len(self.sizes) + block_of[objective.right]
        for edge, at in group(edges).items():
            ends = divmod(edge, len(self.sizes))
            left: Bools = self.slots[ends[0]][:, None] == objective.left[at]
            right: Bools = self.slots[ends[1]] == objective.right[at, None]
            if (table := (left * weights[at]) @ right).any():
                scope = tuple(end for end in ends if self.sizes[end] > 1)
                yield Factor.of_table(scope, table.squeeze(), is_hard=False)

    def _merged(self, factors: list[Factor]) -> list[Factor]:
        """Add up the factors of each scope and kind, as a table if that is small."""
        alike: dict[tuple[tuple[int, ...], bool], list[Factor]] = defaultdict(list)
        for factor in factors:
            if factor.scope:
                alike[factor.scope, factor.is_hard].append(factor)
        merged = []
        for (scope, is_hard), parts in alike.items():
            factor = Factor(scope, _combined(parts, partial(reduce, add)).function, is_hard)
            if prod(self.sizes[variable] for variable in scope) <= _SMALL_TABLE or len(scope) <= 2:
                factor = Factor.of_table(scope, factor.table(self.sizes), is_hard)
            merged.append(factor)
        return merged

    def leader_factors(self, variables: list[int]) -> Iterator[Factor]:
        """That leaders lead themselves, as factors over pairs of these variables."""
        for first, later in combinations([v for v in variables if v in self.leaders], 2):
            broken = (self.leaders[first] != first)[:, None] & (self.leaders[later] == first)
            yield Factor.of_table((first, later), broken, is_hard=True)


def _combined(parts: list[Factor], combine: Callable[[list[Array]], Array]) -> Factor:
    scope = tuple(sorted({variable for part in parts for variable in part.scope}))
    return Factor(scope, lambda values: combine([part.function(values) for part in parts]))


def _scaled(factor: Factor, weight: float) -> Factor:
    return Factor(factor.scope, lambda values: weight * factor.function(values))
