"""Probabilities of networks beyond enumeration, and the export to pgmpy."""

import math

import pytest
from logic.linking import DECLARATIONS, LAWS, MUST_PICK, PLANTED, evidence

from mln_bridging.errors import LogicError
from mln_bridging.logic import Evidence, ground, parse_evidence, parse_program


def marginals(text, facts="", **options):
    program = parse_program(text)
    network = ground(program, parse_evidence(facts, program))
    return network.marginals(program.initial_weights, **options)


def logistic(score):
    return 1 / (1 + math.exp(-score))


def test_a_long_chain_is_exact():
    links = "\n".join(f"Next({i}, {i + 1})" for i in range(199))
    found = marginals("hidden P(t)\nNext(t, t)\n1 P(0)\nNext(x, y) => (P(x) <=> P(y)).", links)
    assert found.method == "exact"
    assert found["P", ("199",)] == pytest.approx(logistic(1))


def test_the_sampler_weighs_two_states_that_no_move_connects():
    found = marginals("t = {1, ..., 24}\nhidden P(t)\n0.04 P(x)\nP(x) => P(y).")
    assert found.method == "sampled"
    assert len(set(found.probabilities("P").values())) == 1
    assert found["P", ("1",)] == pytest.approx(logistic(0.96), abs=0.06)


def test_the_sampler_crosses_between_permutations():
    text = "t = {1, ..., 9}\nhidden P(t, t!)\n|x : P(x, y)| = 1.\n2 P(1, 1)"
    found = marginals(text)
    assert found.method == "sampled"
    assert found["P", ("1", "1")] == pytest.approx(math.exp(2) / (math.exp(2) + 8), abs=0.04)
    assert sum(found["P", (str(x), "5")] for x in range(1, 10)) == pytest.approx(1)


@pytest.mark.parametrize("extra", ["", MUST_PICK])
def test_the_seeded_sampler_agrees_with_the_exact_result_on_links(extra):
    program = parse_program(DECLARATIONS + LAWS + PLANTED + extra)
    network, weights = ground(program, evidence(0, 5, 4, kin=0.5)), program.initial_weights
    exact = network.marginals(weights)
    sampled, again = (network.marginals(weights, 1, always_sample=True) for _ in range(2))
    assert (exact.method, sampled.method) == ("exact", "sampled")
    for name in program.hidden:
        assert sampled.probabilities(name) == pytest.approx(exact.probabilities(name), abs=0.02)
        assert sampled.probabilities(name) == again.probabilities(name)


def test_weights_too_extreme_for_floats_still_give_the_right_answer():
    found = marginals("hidden P(t)\nhidden Q(t)\n1000 P(A) => Q(A)\n1000 P(A)\n1000 !Q(A)")
    assert (found["P", ("A",)], found["Q", ("A",)]) == pytest.approx((2 / 3, 1 / 3), abs=0.03)


def test_a_contradiction_has_no_marginals():
    with pytest.raises(LogicError, match="hard formulas: yes, no"):
        marginals("hidden P(t)\nyes: P(A).\nno: !P(x).")


def test_pgmpy_gets_the_same_distribution():
    from pgmpy.inference import VariableElimination

    program = parse_program(
        DECLARATIONS + LAWS + PLANTED + "again [0.8]: Kin(m, n) => Flocks(m, n)"
    )
    network, weights = ground(program, evidence(0, 3, 3, kin=1)), program.initial_weights
    model = network.to_pgmpy(weights)
    assert model.check_model()
    answer = VariableElimination(model).query(["Picks(M1, _)"], show_progress=False)
    states = answer.state_names["Picks(M1, _)"]
    chances = dict(zip(states, answer.values / answer.values.sum(), strict=True))
    wanted = network.marginals(weights).probabilities("Picks")
    assert any(m == "M1" for m, _ in wanted)
    for (m, e), chance in wanted.items():
        assert m != "M1" or chances[f"Picks(M1, {e})"] == pytest.approx(chance)


def test_a_lone_atom_exports():
    program = parse_program("hidden P(t)\n1.5 P(A)")
    (factor,) = ground(program, Evidence()).to_pgmpy(program.initial_weights).get_factors()
    assert factor.state_names == {"P(A)": ["none", "P(A)"]}
    assert factor.values[1] / factor.values.sum() == pytest.approx(logistic(1.5))
