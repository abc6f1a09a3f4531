"""MAP states, conflicts, ties and marginals equal those found by scoring every world."""

import pytest
from logic.agreeing import check_everything, check_marginals, prepare
from logic.generators import any_program, linking_program

from mln_bridging.logic import ground


@pytest.mark.parametrize("first", range(0, 160, 20))
@pytest.mark.parametrize("generate", [any_program, linking_program])
def test_random_programs(generate, first):
    feasible = [check_everything(generate(seed), seed) for seed in range(first, first + 20)]
    assert sum(feasible) >= 10


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("generate", [any_program, linking_program])
def test_the_sampler_agrees(generate, seed):
    cases = (prepare(generate(number)) for number in range(100 * seed, 100 * seed + 100))
    program, evidence, worlds = next(case for case in cases if case[2].feasible.any())
    check_marginals(ground(program, evidence), worlds, tolerance=0.03, always_sample=True)
