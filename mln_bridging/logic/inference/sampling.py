"""Marginals by population annealing (Hukushima and Iba 2003) over block Gibbs moves.

Many chains start from the uniform distribution. Weights, and a penalty for each broken hard
constraint, are then raised step by step, and the chains are resampled so that they keep following
the distribution. So the population covers, in the right proportions, regions that hard formulas
cut off from each other. Only states that break no hard formula are counted.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mln_bridging.errors import LogicError
from mln_bridging.logic.arrays import Array, Floats, Ints
from mln_bridging.logic.inference.factors import Factor, FactorGraph

# Chains times table look-ups in a sweep; the number of chains stays within the two bounds.
_WORK = 4_000_000
_FEWEST_CHAINS, _MOST_CHAINS = 200, 10_000
_FIRST_PENALTY, _GROWTH, _MOST_STEPS = 0.02, 1.07, 700
_COUNTED_SWEEPS = 30


class Population:
    """`values` has a row for each of the graph's variables, and a column for each chain."""

    def __init__(
        self,
        graph: FactorGraph,
        variables: list[int],
        factors: list[Factor],
        rng: np.random.Generator,
    ) -> None:
        self._graph, self._variables, self._factors, self._rng = graph, variables, factors, rng
        self._touching: dict[int, list[Factor]] = defaultdict(list)
        for factor in factors:
            for variable in factor.scope:
                self._touching[variable].append(factor)
        work = sum(graph.sizes[v] * sum(len(f.scope) for f in self._touching[v]) for v in variables)
        work += 4 * sum(graph.sizes[variable] for variable in variables)
        self._size = int(np.clip(_WORK // work, _FEWEST_CHAINS, _MOST_CHAINS))
        self.values = {v: rng.integers(graph.sizes[v], size=self._size) for v in variables}
        self._led = [variable for variable in variables if variable in graph.leaders]

    def anneal(self) -> None:
        spans = [np.ptp(self._graph.scores[variable]) for variable in self._variables]
        spans += [np.ptp(f.function(self.values)) for f in self._factors if not f.is_hard]
        strongest = max(1.0, *spans)
        heat, penalty = 0.0, 0.0
        score, broken = self._totals()
        for step in range(_MOST_STEPS):
            higher = _FIRST_PENALTY * _GROWTH**step
            hotter = min(1.0, higher / strongest)
            self._resample((hotter - heat) * score - (higher - penalty) * broken)
            heat, penalty = hotter, higher
            self.sweep(heat, penalty)
            score, broken = self._totals()
            if heat == 1 and np.mean(broken == 0) > 0.9:
                break
        if broken.all():
            cause = "the sampler reached no state that keeps the hard formulas"
            raise LogicError(cause, "Use less evidence at once, or ask for the MAP state.")
        self._resample(np.where(broken, -np.inf, (1 - heat) * score))

    def sweep(self, heat: float = 1.0, penalty: float = 1e100) -> None:
        """Draw each variable anew, given the others."""
        graph, values = self._graph, self.values
        for variable in self._variables:
            values[variable] = np.arange(graph.sizes[variable])[:, None]
            logs = np.zeros((graph.sizes[variable], self._size))
            logs += heat * graph.scores[variable][:, None]
            for factor in self._touching[variable]:
                logs += (-penalty if factor.is_hard else heat) * factor.function(values)
            if variable in graph.leaders:
                logs -= penalty * self._misled(variable)
            totals = np.exp(logs - logs.max(axis=0)).cumsum(axis=0)
            values[variable] = (totals <= self._rng.random(self._size) * totals[-1]).sum(axis=0)

    def _leaders(self, without: int = -1) -> Ints:
        """Each led variable's leader in each chain, as a position among the led, or -1."""
        rows = [
            self._graph.leaders[v][self.values[v]] if v != without else np.full(self._size, -1)
            for v in self._led
        ]
        return np.searchsorted(self._led, rows, "right") - 1

    def _misled(self, variable: int) -> Array:
        """For each value of a variable, how many members would follow one who does not lead."""
        leaders, own = self._leaders(without=variable), self._led.index(variable)
        named = np.searchsorted(self._led, self._graph.leaders[variable], "right") - 1
        follows_in_vain = (leaders[named] != named[:, None]) & (named >= 0)[:, None]
        broken: Array = (follows_in_vain + (leaders == own).sum(axis=0)) * (named != own)[:, None]
        return broken

    def _totals(self) -> tuple[Floats, Floats]:
        """Each chain's score, and how many hard constraints it breaks."""
        totals = np.zeros((2, self._size))
        for variable in self._variables:
            totals[0] += self._graph.scores[variable][self.values[variable]]
        for factor in self._factors:
            totals[int(factor.is_hard)] += factor.function(self.values)
        if self._led:
            leaders = self._leaders()
            totals[1] += (
                (leaders >= 0) & (np.take_along_axis(leaders, leaders, 0) != leaders)
            ).sum(0)
        return totals[0], totals[1]

    def _resample(self, logs: Floats) -> None:
        """Systematic resampling, which changes the population as little as it can."""
        totals = np.exp(logs - logs.max()).cumsum()
        points = (np.arange(self._size) + self._rng.random()) / self._size * totals[-1]
        chains = totals.searchsorted(points)
        self.values = {variable: row[chains] for variable, row in self.values.items()}


def sample(
    graph: FactorGraph, variables: Sequence[int], factors: list[Factor], rng: np.random.Generator
) -> dict[int, Ints]:
    """Many values of each variable. Those at one position belong to one state."""
    population = Population(graph, list(variables), factors, rng)
    population.anneal()
    sweeps = []
    for _ in range(_COUNTED_SWEEPS):
        population.sweep()
        sweeps.append({v: row.astype(np.int32) for v, row in population.values.items()})
    return {
        variable: np.concatenate([sweep[variable] for sweep in sweeps]) for variable in variables
    }
