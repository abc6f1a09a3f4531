import pytest
from logic.linking import DECLARATIONS, LAWS, PLANTED

from mln_bridging.logic import (
    Firing,
    Grounding,
    Symbols,
    Target,
    complete,
    ground,
    parse_evidence,
    parse_program,
)

PROGRAM = parse_program(
    DECLARATIONS + LAWS + PLANTED + "apart [0.3]: Rival(m, n) ^ Picks(m, e) => !Picks(n, e)"
)
WEIGHTS = PROGRAM.initial_weights
FACTS = """
Reaches(A, Oak)
Reaches(A, Elm)
Reaches(B, Oak)
Fruit(A, Elm, 0.25)
Fruit(B, Oak, 1)
Fruit(B, Elm, 9)
Thorns(B, Oak)
Kin(B, A)
Rival(A, B)
"""


@pytest.fixture(scope="module")
def network():
    return ground(PROGRAM, parse_evidence(FACTS, PROGRAM))


def test_contributions_add_up(network):
    solution = network.solve(WEIGHTS, clamp={("Picks", ("A", "Oak")): True})
    shares = network.contributions(solution, WEIGHTS)
    assert shares == {"fruit": 2, "thorns": -1, "kin": 0.8, "apart": -0.3}
    assert solution.objective == pytest.approx(1.5)


def test_gains_of_single_atoms(network):
    found = network.atom_contributions("Picks", WEIGHTS)
    gains = dict(zip(zip(*found.atoms, strict=True), found.gains.toarray().tolist(), strict=True))
    assert found.labels == ("fruit", "thorns")
    assert gains == {("A", "Oak"): [0, 0], ("A", "Elm"): [0.5, 0], ("B", "Oak"): [2, -1]}
    assert network.atom_contributions("Flocks", WEIGHTS).gains.sum() == 0.8


def test_what_forbids_an_atom(network):
    table = Symbols.of(["B", "B"]), Symbols.of(["Elm", "Oak"])
    assert network.forbidding("Picks", table) == ["f2", None]


def test_groundings_that_tie_an_atom_to_others(network):
    atom = "Picks", ("A", "Oak")
    assert network.groundings(network.solve(WEIGHTS, clamp={atom: True}), WEIGHTS, atom) == [
        Grounding("kin", 0.8, (("Flocks", ("B", "A")),), satisfied=True, gain=0.8),
        Grounding("apart", 0.3, (atom, ("Picks", ("B", "Oak"))), satisfied=False, gain=-0.3),
    ]


def test_firings_in_the_completion_of_a_target(network):
    state = complete(network, Target(true=[("Picks", ("A", "Elm"))]), WEIGHTS)
    assert network.firings(state) == {
        "fruit": Firing(open=2, satisfied=2),
        "thorns": Firing(1, 1),
        "kin": Firing(1, 0),
        "apart": Firing(1, 1),
    }
