"""Exact marginals by two passes over an elimination tree of pgmpy factors, and export to pgmpy."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import mul
from typing import Any

import numpy as np

from mln_bridging.logic.arrays import Floats
from mln_bridging.logic.inference.elimination import elimination_order
from mln_bridging.logic.inference.factors import Factor, FactorGraph

# The most cells in one clique's table, and in all of a component's.
MAX_CELLS = 2_000_000
MAX_TOTAL_CELLS = 50_000_000
_UNDERFLOW = 1e-150

Scope = tuple[int, ...]


def potentials(
    graph: FactorGraph, variables: Iterable[int], factors: Iterable[Factor]
) -> dict[Scope, Floats]:
    """One table for each scope: pgmpy would take two equal factors for one."""
    logs: dict[Scope, Floats] = {(variable,): graph.scores[variable] for variable in variables}
    for factor in factors:
        table = factor.table(graph.sizes)
        scores = np.where(table > 0, -np.inf, 0.0) if factor.is_hard else table
        logs[factor.scope] = logs.get(factor.scope, 0.0) + scores
    return {scope: np.exp(table - table.max()) for scope, table in logs.items()}


def exact_marginals(
    graph: FactorGraph, variables: list[int], factors: list[Factor], wanted: Sequence[Scope]
) -> dict[Scope, Floats] | None:
    """The distribution over each wanted scope, or None if the tables are too large or extreme."""
    led = tuple(variable for variable in variables if variable in graph.leaders)
    neighbours: dict[int, set[int]] = {variable: set() for variable in variables}
    for scope in (*(factor.scope for factor in factors), *wanted, led):
        if sum(graph.sizes[variable] > 1 for variable in scope) > MAX_CELLS.bit_length():
            return None
        for one, other in combinations(scope, 2):
            neighbours[one].add(other)
            neighbours[other].add(one)
    sizes = {variable: graph.sizes[variable] for variable in variables}
    steps = list(elimination_order(neighbours, sizes, MAX_CELLS))
    cells = sum(np.prod([sizes[v] for v in (variable, *others)]) for variable, others in steps)
    if len(steps) < len(variables) or cells > MAX_TOTAL_CELLS:
        return None
    tables = potentials(graph, variables, [*factors, *graph.leader_factors(variables)])
    return _calibrate(steps, tables, wanted)


def _calibrate(
    steps: list[tuple[int, list[int]]], tables: dict[Scope, Floats], wanted: Sequence[Scope]
) -> dict[Scope, Floats] | None:
    from pgmpy.factors.discrete import DiscreteFactor

    def onto(factor: Any, scope: Iterable[int]) -> Any:
        return factor.marginalize(list(set(factor.variables).difference(scope)), inplace=False)

    def home(scope: Iterable[int]) -> int:
        return min(scope, key=rank.__getitem__)

    rank = {variable: number for number, (variable, _) in enumerate(steps)}
    buckets = defaultdict(list)
    for scope, table in tables.items():
        buckets[home(scope)].append(DiscreteFactor(list(scope), table.shape, table))
    beliefs, messages = {}, {}
    for variable, others in steps:
        flat = [DiscreteFactor([v], tables[v,].shape, np.ones_like(tables[v,])) for v in others]
        beliefs[variable] = reduce(mul, buckets[variable] + flat)
        if not beliefs[variable].values.sum() > _UNDERFLOW:
            return None
        beliefs[variable].normalize()
        if others:
            messages[variable] = onto(beliefs[variable], others)
            buckets[home(others)].append(messages[variable])
    for variable, others in reversed(steps):
        if others:
            with np.errstate(invalid="ignore"):  # pgmpy takes 0 / 0 to be 0.
                beliefs[variable] *= onto(beliefs[home(others)], others) / messages[variable]

    found = {}
    for scope in wanted:
        joint = onto(beliefs[home(scope)], scope)
        found[scope] = joint.values.transpose([joint.variables.index(v) for v in scope])
    return found
