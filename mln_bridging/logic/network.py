"""A program grounded on one piece of evidence, and its solutions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mln_bridging.errors import LogicError
from mln_bridging.logic.arrays import Array, Floats, Ints, concatenate, sums
from mln_bridging.logic.evidence import Evidence, GroundAtom, Symbols, Table, table_rows
from mln_bridging.logic.grounding.constraints import EAGER_ROWS, Constraints, ground_constraints
from mln_bridging.logic.grounding.formulas import Groundings, ground_soft
from mln_bridging.logic.grounding.layout import Layout
from mln_bridging.logic.grounding.objective import Objective
from mln_bridging.logic.grounding.plan import plan_for
from mln_bridging.logic.grounding.relations import Database
from mln_bridging.logic.inference.search import Status, find_best
from mln_bridging.logic.inference.state import State
from mln_bridging.logic.program import Program
from mln_bridging.logic.weights import WeightKey

Preference = Mapping[str, tuple[Table, Array]]


def ground(program: Program, evidence: Evidence, *, presolve: bool = True) -> "Network":
    """Ground a program by joins. Without `presolve`, solving is slower and finds the same score."""
    database = Database(program, evidence)
    opened = frozenset(evidence.unknown.keys() & program.declarations.keys()) - program.hidden
    layout = Layout(plan_for(program, opened, presolve), database)
    groundings = tuple(ground_soft(soft, layout, database) for soft in layout.plan.soft)
    return Network(database, layout, ground_constraints(layout, EAGER_ROWS), groundings, presolve)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Made by `ground`. It keeps nothing from one solve to the next."""

    database: Database
    layout: Layout
    constraints: Constraints
    soft: tuple[Groundings, ...]
    presolve: bool

    @property
    def program(self) -> Program:
        return self.layout.plan.program

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.layout, self.soft)

    def updated(self, tables: Mapping[str, Table]) -> "Network":
        """The network with these predicates' tables replaced. Other formulas are not reground."""
        if not (changed := tables.keys() & self.program.declarations.keys()):
            return self
        old, plan = self.database, self.layout.plan
        evidence = replace(old.evidence, tables={**old.evidence.tables, **tables})
        database = Database(self.program, evidence)
        in_hard = any(f.is_hard and f.predicates & changed for f in self.program.formulas)
        if in_hard or changed & plan.hidden or database.domains != old.domains:
            return ground(self.program, evidence, presolve=self.presolve)
        database.relations = {n: kept for n, kept in old.relations.items() if n not in changed}
        soft = tuple(
            ground_soft(new, self.layout, database) if new.formula.predicates & changed else kept
            for new, kept in zip(plan.soft, self.soft, strict=True)
        )
        return replace(self, database=database, soft=soft)

    def solve(
        self,
        weights: Mapping[WeightKey, float],
        *,
        clamp: Mapping[GroundAtom, bool] | None = None,
        preference: Preference | None = None,
        time_limit: float | None = None,
    ) -> "Solution":
        """The state with the highest score among those that keep the hard formulas and `clamp`.

        Among equal optima it takes the one whose true atoms have the greatest total `preference`.
        """
        scores = self.objective.scores(self.weight_vector(weights))
        constraints, liking = self.clamped(clamp or {}), self.preference_vector(preference)
        found = find_best(self.objective, constraints, scores, liking, time_limit)
        return Solution(found.status, found.gap, found.rounds, self, found.state, scores, clamp)

    def weight_vector(self, weights: Mapping[WeightKey, float]) -> Floats:
        """The weights in the order of the objective's keys."""
        unlisted = {}
        for formula in (some.formula for some in self.soft):
            stated = formula.weight.value if formula.weight and not formula.per_constant else None
            unlisted[formula.label] = weights.get((formula.label, ()), stated or 0.0)
        return np.array([weights.get(key, unlisted[key[0]]) for key in self.objective.keys], float)

    def preference_vector(self, preference: Preference | None) -> Floats | None:
        """The preference for each slot."""
        if not preference:
            return None
        total = np.zeros(self.layout.slots)
        for predicate, (table, amounts) in preference.items():
            literals = self.layout.look_up(predicate, table)
            if (literals >= 2 * self.layout.slots).any():
                cause = f"{predicate} follows from other atoms, so it cannot take a preference"
                raise LogicError(cause, "State the preference for those atoms.")
            total += sums(literals >> 1, amounts * (1.0 - 2 * (literals & 1)), len(total))
        return total

    def literals(self, atoms: Iterable[GroundAtom]) -> Ints:
        """The literal of each atom, in order."""
        found = tables_of(atoms, self.layout)
        literals = concatenate([self.layout.look_up(name, table) for name, table, _ in found])
        return literals[concatenate([positions for _, _, positions in found]).argsort()]

    def clamped(self, clamp: Mapping[GroundAtom, bool]) -> Constraints:
        if not clamp:
            return self.constraints
        denied = np.array([not value for value in clamp.values()])
        return self.constraints.requiring(self.literals(clamp) ^ denied, self.layout)

    def conflict(self, clamp: Mapping[GroundAtom, bool] | None = None) -> tuple[str, ...]:
        """Labels of hard formulas that no state satisfies together, none of them needlessly."""
        # Dropping a formula must not drop its constants from the domains.
        evidence = self.database.evidence
        program = replace(self.program, domains=self.program.domains)
        evidence = replace(evidence, domains=self.database.domains)
        hard = [formula for formula in program.formulas if formula.is_hard]
        exclusive = [d for d in program.declarations.values() if d.exclusive]
        kept = {*(f.label for f in hard), *(str(replace(d, hidden=False)) for d in exclusive)}
        order = [*(f.label for f in hard), *(str(replace(d, hidden=False)) for d in exclusive)]
        for label in reversed(order):
            rest = kept - {label}
            declarations = dict(program.declarations) | {
                d.name: replace(d, exclusive=())
                for d in exclusive
                if str(replace(d, hidden=False)) not in rest
            }
            formulas = tuple(formula for formula in hard if formula.label in rest)
            fewer = replace(program, formulas=formulas, declarations=declarations)
            try:
                if ground(fewer, evidence).solve({}, clamp=clamp).status == "infeasible":
                    kept = rest
            except LogicError:  # Without this formula the network is too large to tell.
                continue
        return tuple(label for label in order if label in kept)


def tables_of(atoms: Iterable[GroundAtom], layout: Layout) -> list[tuple[str, Table, Ints]]:
    """For each predicate among the atoms: its table, and the rows' positions in `atoms`."""
    rows: dict[str, dict[int, Sequence[str]]] = {}
    for position, (predicate, arguments) in enumerate(atoms):
        rows.setdefault(predicate, {})[position] = arguments
    found = []
    for predicate, own in rows.items():
        layout.require_hidden(predicate)
        declared = layout.database.declarations[predicate]
        if {len(arguments) for arguments in own.values()} != {len(declared.types)}:
            raise LogicError(f"an atom does not fit {declared}", "Give a name for each argument.")
        table = tuple(map(Symbols.of, zip(*own.values(), strict=True)))
        found.append((predicate, table, np.array(list(own))))
    return found


@dataclass(frozen=True, eq=False)
class Solution:
    """How solving ended, and the state that it found.

    With the status "time_limit" the optimum may exceed the objective by up to `gap`, and there is
    a state only if one was found that keeps the hard formulas.
    """

    status: Status
    gap: float
    rounds: int
    network: Network = field(repr=False)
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
        formulas = {formula.label: formula for formula in self.network.program.formulas}
        lines = [f"    {formulas.get(label, label)}" for label in self.conflict]
        places = [formulas[label].place for label in self.conflict if label in formulas]
        cause = f"no state satisfies these hard formulas: {', '.join(self.conflict)}"
        remedy = "\n".join([*lines, "Remove one, give it a weight, or correct the evidence."])
        raise LogicError(
            cause, remedy, replace(p, text=None) if places and (p := places[0]) else None
        )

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
        return self.network.conflict(self.clamp) if self.status == "infeasible" else ()

    def true_table(self, predicate: str) -> Table:
        atoms = self.network.layout.true_atoms(predicate, self.state.values)
        return self.network.database.decode(predicate, atoms.columns)

    def true_atoms(self, predicate: str) -> list[tuple[str, ...]]:
        atoms = self.network.layout.true_atoms(predicate, self.state.values)
        table = self.network.database.decode(predicate, atoms.columns)
        return table_rows(table) if atoms.size else []
