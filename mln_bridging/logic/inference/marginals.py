"""The probability of each hidden atom: exact where a component allows it, else sampled."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from math import prod
from typing import Any, Literal

import numpy as np

from mln_bridging.errors import LogicError
from mln_bridging.logic.arrays import Floats, components, group, sums
from mln_bridging.logic.evidence import GroundAtom, Table, table_rows
from mln_bridging.logic.grounding.layout import Layout
from mln_bridging.logic.inference.exact import MAX_CELLS, exact_marginals, potentials
from mln_bridging.logic.inference.factors import Factor, FactorGraph
from mln_bridging.logic.inference.sampling import sample
from mln_bridging.logic.syntax import format_atom

Method = Literal["exact", "sampled"]


@dataclass(frozen=True)
class Marginals:
    """`method` is "sampled" if any component was. `tables` has the atoms that are not ruled out."""

    method: Method
    tables: Mapping[str, tuple[Table, Floats]]

    @cached_property
    def _by_name(self) -> dict[str, dict[tuple[str, ...], float]]:
        return {
            predicate: dict(zip(table_rows(table), chances.tolist(), strict=False))
            for predicate, (table, chances) in self.tables.items()
        }

    def probabilities(self, predicate: str) -> Mapping[tuple[str, ...], float]:
        return self._by_name[predicate]

    def __getitem__(self, atom: GroundAtom) -> float:
        return self._by_name[atom[0]].get(atom[1], 0.0)


def find_marginals(
    graph: FactorGraph, query: Collection[str], seed: int, always_sample: bool
) -> Marginals:
    layout, rng = graph.layout, np.random.default_rng(seed)
    wants_pairs = layout.pairs is not None and layout.pairs.laws.predicate in query
    method: Method = "exact"
    chances: dict[int, Floats] = {}
    agreeing: dict[tuple[int, ...], float] = {}
    for variables, factors in _components(graph):
        if len(variables) == 1 and not factors:
            odds = np.exp(graph.scores[variables[0]] - graph.scores[variables[0]].max())
            chances[variables[0]] = odds / odds.sum()
            continue
        pairs = list(combinations([v for v in variables if wants_pairs and v in graph.labels], 2))
        wanted = [*((variable,) for variable in variables), *pairs]
        if not always_sample and (joint := exact_marginals(graph, variables, factors, wanted)):
            chances |= {variable: joint[variable,] for variable in variables}
            for m, n in pairs:
                agreeing[m, n] = joint[m, n][graph.labels[m][:, None] == graph.labels[n]].sum()
            continue
        method, drawn = "sampled", sample(graph, variables, factors, rng)
        chances |= {
            v: np.bincount(row, None, graph.sizes[v]) / len(row) for v, row in drawn.items()
        }
        labels = {v: graph.labels[v][drawn[v]] for pair in pairs[: len(variables)] for v in pair}
        agreeing |= {(m, n): float(np.mean(labels[m] == labels[n])) for m, n in pairs}

    values = np.zeros(layout.size)
    for block in range(len(layout.starts)):
        np.add.at(values, graph.slots[block], chances[block])
    if wants_pairs:
        values[layout.slots :] = _agreement(graph, chances, agreeing).ravel()
    return Marginals(method, {name: _read(layout, name, values) for name in query})


def _components(graph: FactorGraph) -> Iterator[tuple[list[int], list[Factor]]]:
    scopes = [*(factor.scope for factor in graph.factors), tuple(graph.leaders)]
    edges = np.array([edge for scope in scopes for edge in pairwise(scope)], np.intp).reshape(-1, 2)
    roots = components(len(graph.sizes), edges[:, 0], edges[:, 1])
    factors = defaultdict(list)
    for factor in graph.factors:
        factors[roots[factor.scope[0]]].append(factor)
    for root, variables in group(roots).items():
        yield variables.tolist(), factors[root]


def _agreement(
    graph: FactorGraph, chances: dict[int, Floats], agreeing: dict[tuple[int, ...], float]
) -> Floats:
    """Members of different components are independent; `agreeing` has the other pairs."""
    size = 2 + max((int(labels.max()) for labels in graph.labels.values()), default=0)
    rows = [sums(graph.labels[v].clip(-1) + 1, chances[v], max(size, 1))[1:] for v in graph.members]
    linking = np.array(rows).reshape(len(rows), max(size, 1) - 1)
    matrix: Floats = linking @ linking.T
    for (m, n), chance in agreeing.items():
        i, j = m - graph.members[0], n - graph.members[0]
        matrix[i, j] = matrix[j, i] = chance
    return matrix


def _read(layout: Layout, predicate: str, values: Floats) -> tuple[Table, Floats]:
    atoms, literals = layout.open_atoms(predicate)
    chances = np.abs((literals & 1) - values[literals >> 1]).clip(0, 1)
    return layout.database.decode(predicate, atoms.columns), chances


def to_pgmpy(graph: FactorGraph) -> Any:
    """A variable is named after its first atom, and a value after the atom that it makes true."""
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.models import DiscreteMarkovNetwork

    variables = list(range(1, len(graph.sizes)))
    factors = [*graph.factors, *graph.leader_factors(variables)]
    if any(prod(graph.sizes[v] for v in factor.scope) > MAX_CELLS for factor in factors):
        cause = f"a ground formula needs a table of over {MAX_CELLS:,} cells"
        raise LogicError(cause, "Quantify over fewer hidden atoms.")
    names, states = _names(graph)
    model = DiscreteMarkovNetwork()
    model.add_nodes_from(names[variable] for variable in variables)
    for scope, table in potentials(graph, variables, factors).items():
        own = {names[variable]: states[variable] for variable in scope}
        model.add_edges_from(combinations(own, 2))
        model.add_factors(DiscreteFactor(list(own), table.shape, table, state_names=own))
    return model


def _names(graph: FactorGraph) -> tuple[list[str], list[list[str]]]:
    layout, database = graph.layout, graph.layout.database
    texts = ["none"] * layout.slots
    names = [""] * len(graph.sizes)
    for predicate in sorted(layout.plan.hidden.difference(layout.plan.patterns.aliases)):
        atoms, literals = layout.open_atoms(predicate)
        rows = table_rows(database.decode(predicate, atoms.columns))
        for arguments, slot in zip(rows, (literals >> 1).tolist(), strict=False):
            if slot < layout.slots:
                texts[slot] = names[layout.block_of[slot]] = format_atom(predicate, arguments)
        for block, name in layout.block_names(predicate).items():
            names[block] = name
    if layout.pairs and layout.pairs.laws.link is None:
        same = database.declarations[layout.pairs.laws.predicate]
        for variable, name in zip(graph.members, database.names(same.types[0]), strict=True):
            names[variable] = format_atom(same.name, (name, "_"))
    states = [[texts[slot] for slot in slots] for slots in graph.slots]
    for variable, leaders in graph.leaders.items():
        for value in (leaders >= 0).nonzero()[0]:
            states[variable][value] = f"none, with {names[leaders[value]]}"
    return names, states
