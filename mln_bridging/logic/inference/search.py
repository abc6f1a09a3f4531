"""The exact MAP state by cutting planes.

Each round maximises a relaxation that keeps the blocks, the agreement of single pairs, and the
constraints that earlier rounds broke. An answer that breaks nothing is an optimum.
"""

import math
import time
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mln_bridging.errors import LogicError
from mln_bridging.logic.arrays import NO_INTS, Array, Floats, Ints, concatenate, sums
from mln_bridging.logic.grounding.circuit import Circuit, truth
from mln_bridging.logic.grounding.constraints import Constraints
from mln_bridging.logic.grounding.formulas import ground_violations
from mln_bridging.logic.grounding.objective import Objective
from mln_bridging.logic.inference import highs
from mln_bridging.logic.inference.choices import Choices
from mln_bridging.logic.inference.elimination import eliminate
from mln_bridging.logic.inference.encoding import Encoder
from mln_bridging.logic.inference.state import State

Status = Literal["optimal", "time_limit", "infeasible"]

MAX_CUTS_A_ROUND = 5_000
# Scores are rounded to this many decimal places; more if all of them are tiny.
_DECIMALS = 9


@dataclass(frozen=True, slots=True)
class Outcome:
    """`gap` is the most by which the optimum can exceed the state's score."""

    status: Status
    state: State | None
    rounds: int
    gap: float = 0.0


def find_best(
    objective: Objective,
    constraints: Constraints,
    scores: Floats,
    preference: Floats | None = None,
    time_limit: float | None = None,
) -> Outcome:
    """Maximise the sum of `scores` over true quantities, then `preference` over chosen slots."""
    deadline = math.inf if time_limit is None else time.monotonic() + time_limit
    return _Search(objective, constraints, scores, preference, deadline).run()


class _Search:
    def __init__(
        self,
        objective: Objective,
        constraints: Constraints,
        scores: Floats,
        preference: Floats | None,
        deadline: float,
    ) -> None:
        self._objective, self._constraints, self._deadline = objective, constraints, deadline
        self._layout = layout = objective.layout
        if not (largest := float(np.abs(scores).max())) < 1e200:
            raise LogicError("a score is not a finite number", "Check the weights and scales.")
        self._unit = 10.0 ** (_DECIMALS - math.floor(math.log10(min(max(largest, 1e-200), 1))))
        self._scores = np.rint(scores * self._unit)
        self._slot_scores: Array = self._scores[: layout.slots]
        if preference is not None:
            self._slot_scores = self._slot_scores + 1j * preference
        self._circuit, self._required = constraints.circuit, constraints.required
        # The gates with a score, and the required literals that the relaxation enforces.
        self._gates = self._enforced = NO_INTS
        if len(objective.gates):
            self._circuit = self._circuit.copy()
            self._gates = self._circuit.absorb(objective.circuit, 2 * objective.gates) >> 1

    def run(self) -> Outcome:
        if not np.logical_or.reduceat(self._constraints.allowed, self._layout.starts).all():
            return Outcome("infeasible", None, 0)
        rounds, bound = 0, math.inf
        while True:
            rounds += 1
            state, denied, slack = self._relax()
            if slack is None:
                return Outcome("infeasible", None, rounds)
            is_feasible = state is not None and not self._cut(state, denied)
            if is_feasible and not slack:
                return Outcome("optimal", state, rounds)
            if state is not None and self._deadline < math.inf:
                bound = min(bound, self._relaxed_score(state, denied) + slack)
            if slack or time.monotonic() > self._deadline:
                return self._give_up(state if is_feasible else None, rounds, bound)

    def _give_up(self, state: State | None, rounds: int, bound: float) -> Outcome:
        """The best state at hand that keeps the hard formulas, if there is one."""
        if state is None:
            allowed, layout = self._constraints.allowed, self._layout
            greedy = Choices(layout, self._slot_scores, allowed, NO_INTS, NO_INTS, np.zeros(0))
            plain = Choices(layout, np.zeros(layout.slots), allowed, NO_INTS, NO_INTS, np.zeros(0))
            states = (State(layout, choices.greedy(), NO_INTS) for choices in (greedy, plain))
            state = next((state for state in states if not self._cut(state, NO_INTS)), None)
        if state is None:
            return Outcome("time_limit", None, rounds, math.inf)
        scores, slots = self._scores, self._layout.slots
        best = np.maximum.reduceat(scores[:slots], self._layout.starts).sum()
        bound = min(bound, best + scores[slots:].clip(0).sum())
        gap = (bound - scores @ state.quantities(self._objective)) / self._unit
        return Outcome("time_limit", state, rounds, max(float(gap), 0.0))

    def _relaxed_score(self, state: State, denied: Ints) -> float:
        """An upper bound from a relaxed optimum. Closure may have changed its pairs."""
        if len(denied) and state.values[denied].any():
            return math.inf
        return float(self._scores @ state.quantities(self._objective))

    def _relax(self) -> tuple[State | None, Ints, float | None]:
        """The relaxation's optimum, the pairs that it counts on being false, and its slack."""
        objective, layout, scores = self._objective, self._layout, self._scores
        losses, explicit = None, NO_INTS
        if len(self._gates) or len(self._enforced):
            losses, explicit = self._losses()
            scores = scores.copy()
            scores[objective.pair_rows][np.isin(objective.pairs, explicit)] = 0
        choices = self._choices(scores)
        if losses is not None:
            choices.prune(*self._stakes(losses, explicit))
        elif len(choices.left):
            choices.prune()
            if len(choices.left):
                eliminate(choices)
        slack: float | None = 0.0
        held = np.zeros(0, dtype=bool)
        if losses is not None or len(choices.left):
            encoder = self._encode(choices, losses, explicit)
            answer = highs.solve(encoder.model(), self._deadline)
            if answer.point is None:
                return None, NO_INTS, answer.slack
            is_true = np.append(answer.point > 0.5, True)[encoder.column_of]
            choices.alive = choices.alive & is_true[: layout.slots]
            slack, held = answer.slack, is_true[explicit]
        chosen = choices.greedy()
        if not layout.pairs or not (len(objective.pairs) or len(explicit)):
            return State(layout, chosen, NO_INTS), NO_INTS, slack

        rewards = scores[objective.pair_rows]
        must, may = layout.pairs.bounds(chosen, *objective.members)
        seeds, denied = objective.pairs[may & (rewards > 0)], objective.pairs[~must & (rewards < 0)]
        if losses is not None:
            seeds = np.concatenate([seeds, explicit[held & (losses[2 * explicit] > 0)]])
            denied = np.concatenate([denied, explicit[~held & (losses[2 * explicit + 1] > 0)]])
        return State(layout, chosen, seeds), denied, slack

    def _choices(self, scores: Floats) -> Choices:
        allowed = self._constraints.allowed
        if self._objective.size == self._layout.slots:
            return Choices(self._layout, self._slot_scores, allowed, NO_INTS, NO_INTS, scores[:0])
        couplings = self._objective.couplings
        weights = couplings.weigh(scores)
        kept = weights.nonzero()[0]
        left, right = couplings.left[kept], couplings.right[kept]
        return Choices(self._layout, self._slot_scores, allowed, left, right, weights[kept])

    def _costs(self) -> Floats:
        """The score of each pair and gate, by its variable."""
        objective, costs = self._objective, np.zeros(self._circuit.size)
        costs[objective.pairs] = self._scores[objective.pair_rows]
        costs[self._gates] = self._scores[objective.gate_rows]
        return costs

    def _losses(self) -> tuple[Floats, Ints]:
        """The most that gates and constraints lose if a literal turns false.

        Also the pairs that they mention, which get columns of their own and keep their scores.
        """
        layout, costs = self._layout, self._costs()
        losses = np.zeros(2 * self._circuit.size)
        losses[2 * self._gates + (costs[self._gates] < 0)] = np.abs(costs[self._gates])
        losses[self._enforced] = np.inf
        self._circuit.spread(losses)
        at_stake = losses[2 * layout.slots : 2 * layout.size].nonzero()[0]
        explicit = layout.slots + np.unique(at_stake >> 1)
        losses[2 * explicit + (costs[explicit] < 0)] += np.abs(costs[explicit])
        return losses, explicit

    def _stakes(self, losses: Floats, explicit: Ints) -> tuple[Floats, Floats]:
        """The most that gates and explicit pairs lose when a slot is left, and when entered."""
        slots, pairs = self._layout.slots, self._layout.pairs
        leaving, entering = losses[0 : 2 * slots : 2], losses[1 : 2 * slots : 2]
        if pairs and len(explicit):
            ways = pairs.combinations(explicit)
            literals = 2 * explicit[ways.pairs]
            for ends in (ways.left, ways.right):
                if pairs.laws.inherits:
                    leaving = leaving + sums(ends, losses[literals], slots)
                entering = entering + sums(
                    ends, np.where(ways.forces, losses[literals + 1], 0), slots
                )
        return leaving, entering

    def _encode(self, choices: Choices, losses: Floats | None, explicit: Ints) -> Encoder:
        layout = self._layout
        encoder = Encoder(choices, layout.slots if losses is None else self._circuit.size)
        if losses is not None:
            gates = layout.size + np.unique(losses[2 * layout.size :].nonzero()[0] >> 1)
            variables = np.concatenate([explicit, gates])
            encoder.add_variables(variables, self._costs()[variables])
            if layout.pairs:
                encoder.add_pairs(layout.pairs, explicit, losses)
            encoder.add_gates(self._circuit, losses)
            encoder.require(self._enforced)
        return encoder

    def _cut(self, state: State, denied: Ints) -> bool:
        """Enforce from now on what the state breaks, and say whether there was anything."""
        layout, lazy = self._layout, self._constraints.lazy
        if not (len(denied) or len(self._required) or lazy):
            return False
        cuts = [self._broken_requirements(state)]
        self._circuit = circuit = self._circuit.copy()
        if layout.pairs and len(joined := denied[state.values[denied]]):
            paths = list(layout.pairs.cuts(state.chosen, state.seeds, joined[:MAX_CUTS_A_ROUND]))
            owners = np.arange(len(paths)).repeat([len(path) for path in paths])
            cuts.append(circuit.at_least(np.ones(len(paths)), owners, concatenate(paths)))
        for clause in lazy:
            own = Circuit(layout.size)
            literals = ground_violations(clause, layout, own, state.values, MAX_CUTS_A_ROUND)
            cuts.append(circuit.absorb(own, literals))
        self._enforced = np.unique(np.concatenate([self._enforced, *cuts]))
        return any(map(len, cuts))

    def _broken_requirements(self, state: State) -> Ints:
        if not len(required := self._required):
            return NO_INTS
        circuit, layout = self._constraints.circuit, self._layout
        if not (broken := ~truth(required, circuit.evaluate(state.values))).any():
            return NO_INTS
        # Those on slots are cheap, so all come at once. Each pair brings many columns.
        on_pairs = circuit.depending_on(np.arange(layout.size) >= layout.slots)[required >> 1]
        if (broken & ~on_pairs).any():
            broken |= ~on_pairs
        return required[broken]
