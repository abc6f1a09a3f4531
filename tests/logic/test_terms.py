"""Arithmetic and functions."""

import pytest

from mln_bridging.errors import LogicError
from mln_bridging.logic import ground, parse_evidence, parse_program

DAYS = "day = {-3, ..., 3}\nhidden Open(day)\n-0.1 Open(d)\n"
FAMILY = "hidden Tall(person)\nperson MotherOf(person)\nint Age(person)\n-0.1 Tall(x)\n"


def solve(text, facts=""):
    program = parse_program(text)
    solution = ground(program, parse_evidence(facts, program)).solve(program.initial_weights)
    (hidden,) = program.hidden
    return " ".join(row[0] for row in solution.true_atoms(hidden))


@pytest.mark.parametrize(
    ("formula", "opened"),
    [
        ("Open(1).\n1 Open(d) => Open(d+1)", "1 2 3"),
        ("Open(3).\nOpen(d) => Open(d - 2).", "-3 -1 1 3"),
        ("1 Open(2 * d)", "-2 0 2"),
        ("1 d / 2 = 0 => Open(d)", "-1 0 1"),
        ("1 d % 2 = -1 => Open(d)", "-3 -1"),
        ("1 (6 / d < 3) => Open(d)", "-3 -2 -1 3"),
        ("1 greaterThan(times(d, d), 4) => Open(d)", "-3 3"),
        ("[1 * z]: z = d - 2 => Open(d)", "3"),
        ("FORALL d Open(d + 5).", "2 3"),
    ],
)
def test_arithmetic(formula, opened):
    assert solve(DAYS + formula) == opened


def test_a_type_may_take_its_numbers_from_the_evidence():
    text = "hidden Open(day)\nRain(day)\n-0.1 Open(d)\n1 Rain(d) => Open(d + 1)"
    assert solve(text, "Rain(4)\nRain(5)") == "5"
    with pytest.raises(LogicError, match="type day is used as numbers, but has the constant Mon"):
        solve(text, "Rain(4)\nRain(Mon)")


def test_an_equation_is_a_join_and_not_a_filter():
    program = parse_program("t = {1, ..., 6000}\nhidden On(t)\n1 a + 1 = b ^ On(a) => On(b)")
    assert ground(program, parse_evidence("", program)).size["groundings"] == 5999


def test_in_version_2_a_hyphen_stays_part_of_a_name(caplog):
    assert parse_program(f"#version 2\n{DAYS}1 Open(d) => Open(d-1)").formulas[1].body.free == {
        "d",
        "d-1",
    }
    assert "d-1 is a variable of its own. To subtract, write d - 1" in caplog.text


def test_a_program_may_declare_alchemys_names():
    text = "hidden On(t)\nt succ(t)\nlessThan(t, t)\n-0.1 On(x)\n1 lessThan(x, y) => On(succ(x))"
    assert solve(text, "lessThan(A, B)\nC = succ(A)") == "C"


@pytest.mark.parametrize(
    ("formula", "tall"),
    [
        ("Tall(Cy).\n1 Tall(x) => Tall(MotherOf(x))", {"Cy", "Bo", "Al"}),
        ("1 Tall(MotherOf(MotherOf(x)))", {"Al"}),
        ("1 Age(MotherOf(x)) - Age(x) > 25 => Tall(x)", {"Cy"}),
        ("1 MotherOf(x) != Al => Tall(x)", {"Cy"}),
    ],
)
def test_functions(formula, tall):
    facts = "Bo = MotherOf(Cy)\nAl = MotherOf(Bo)\n9 = Age(Cy)\n40 = Age(Bo)\n60 = Age(Al)"
    assert set(solve(FAMILY + formula, facts).split()) == tall


def test_a_function_has_one_value():
    with pytest.raises(LogicError, match=r"2:1: MotherOf\(Cy\) has another value on line 1"):
        solve(FAMILY, "Bo = MotherOf(Cy)\nAl = MotherOf(Cy)")


def test_a_function_without_values_is_reported(infer):
    run = infer(FAMILY + "1 Tall(MotherOf(x))", facts="Tall(Cy)")
    assert run.status == 0
    assert "no value of the function MotherOf" in run.err
