"""Reading, checking and printing .mln and .db files."""

import pickle
import subprocess
import sys

import pytest
from logic.mutating import check_mutant

from mln_bridging.errors import LogicError
from mln_bridging.logic import (
    Declaration,
    load_program,
    parse_evidence,
    parse_program,
    read_settings,
)

HEAD = "hidden P(thing)\nhidden Q(thing)\nR(thing, place)\nSize(thing, int)\n"
SITES = "site = {Dig}\nAt(site)\nMass(thing, real)\nthing Owner(thing)\n"


def formulas(text):
    return parse_program(HEAD + text).formulas


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("!P(x) ^ Q(x) v P(x)", "((!P(x)) ^ Q(x)) v P(x)"),
        ("P(x) v Q(x) => P(x) => Q(x)", "(P(x) v Q(x)) => (P(x) => Q(x))"),
        ("P(x) => Q(x) <=> Q(x)", "(P(x) => Q(x)) <=> Q(x)"),
        ("EXIST y R(x, y) <=> P(x)", "EXIST y (R(x, y) <=> P(x))"),
        ("P(x) ^ FORALL y R(x, y) v Q(x)", "P(x) ^ (FORALL y (R(x, y) v Q(x)))"),
        ("exist x,y R(x,y)", "EXIST x, y R(x, y)"),
        ('R(x, "Home")', "R(x, Home)"),
        ("P(x) ^\n\n Q(x)", "P(x) ^ Q(x)"),
        ("P(x) // why\n v Q(x)", "P(x) v Q(x)"),
        ("(P(x\n) /* a\nb */ ) ^ Q(x)", "P(x) ^ Q(x)"),
        ("Size(x,d)^d>-1=>P(x)", "Size(x, d) ^ d > -1 => P(x)"),
        ("P(very) v Q(v2)", "(P(very)) v (Q(v2))"),
        ("Size(x, d) => Size(x, d+1*2 -3)", "Size(x, d) => Size(x, (d + (1 * 2)) - 3)"),
        ("Size(x, d) ^ d - 1 - 2 < d / 2 % 3", "Size(x, d) ^ ((d - 1) - 2 < (d / 2) % 3)"),
        ("Size(x, d) ^ lessThanEq(succ(d), mod(d, 2))", "Size(x, d) ^ d + 1 <= d % 2"),
    ],
)
def test_precedence_and_layout(written, meant):
    assert formulas(written) == formulas(meant)


@pytest.mark.parametrize(
    ("text", "value", "fixed", "sign", "scale"),
    [
        ("P(x)", None, False, 0, None),
        ("-1.5e-1 P(x)", -0.15, False, 0, None),
        ("a: .5 P(x)", 0.5, False, 0, None),
        ("a [-2]: P(x)", -2, True, 0, None),
        ("a: [-2] P(x)", -2, True, 0, None),
        ("[-w] P(x)", None, False, -1, None),
        ("a [+w * d]: Size(x, d) => P(x)", None, False, 1, "d"),
    ],
)
def test_weights(text, value, fixed, sign, scale):
    weight = formulas(text)[0].weight
    assert (weight.value, weight.fixed, weight.sign, weight.scale) == (value, fixed, sign, scale)


def test_a_full_stop_after_a_number_makes_a_formula_hard():
    assert formulas("|x : P(x)| <= 1.")[0].is_hard


def test_a_star_stands_for_both_polarities():
    found = [str(formula) for formula in formulas("a: 1 *P(x) ^ Q(x)")]
    assert found == ["a_1: 1 P(x) ^ Q(x)", "a_2: 1 !P(x) ^ Q(x)"]


def test_builtins_need_no_declaration_but_may_have_one():
    builtins = [Declaration("Link", ("a", "b"), hidden=True), Declaration("Unused", ("a",))]
    bare = parse_program("Link(x, y)", builtins=builtins)
    assert [str(formula.body) for formula in bare.formulas] == ["Link(x, y)"]
    assert list(bare.declarations) == ["Link"]
    assert parse_program("hidden Link(a, b)\nLink(x, y)", builtins=builtins) == bare
    assert parse_program("Link(a, b)\nLink(x, y)", builtins=builtins) == bare
    assert parse_program(str(bare)) == parse_program(str(bare), builtins=builtins) == bare


def test_includes_groups_and_settings_survive_printing(tmp_path):
    (tmp_path / "dé clarations.mln").write_text(HEAD + "#set learner = mira // why\n1 Q(x)")
    main = tmp_path / "main.mln"
    main.write_text(
        '#version 1\n#group one\n#include "dé clarations.mln"\nday = {1, ..., 3, "a \\"b"}\n'
        'formula1: P(x).\n#group two words\n2 R(x, "a // b") => P(x)\n#set url=a://b\n'
    )
    program = load_program(main)
    assert [(f.label, f.group) for f in program.formulas] == [
        ("formula2", "one"),
        ("formula1", "one"),
        ("formula3", "two words"),
    ]
    assert program.domains == {"day": ("1", "2", "3", 'a "b')}
    assert program.formulas[2].constants == {("place", "a // b")}
    assert [setting.text for setting in read_settings(main)] == ["learner=mira", "url=a://b"]
    for copy in (program, program.without(["formula2"])):
        assert parse_program(str(copy)) == pickle.loads(pickle.dumps(copy)) == copy


def test_learned_weights_survive_printing():
    program = parse_program(HEAD + "a [+w * d]: Size(x, d) => P(x)\nR(x, +y) => Q(x)")
    weights = {("a", ()): 1 / 3, ("formula1", ("new york",)): -1e-7, ("formula1", ("7",)): 2.0}
    assert parse_program(str(program.with_weights(weights))).initial_weights == weights


def test_any_space_may_follow_hidden():
    assert parse_program("hidden\u00a0P(t)\nhidden /* why */ Q (t)").hidden == {"P", "Q"}


def test_files_as_windows_saves_them():
    text = HEAD + "\n1 P(x) ^\n Q(x)  "
    assert parse_program("\ufeff" + text.replace("\n", " \r\n")) == parse_program(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("1 Sise(x, d) => P(x)", 3, "Did you mean Size?"),
        ("1 R(x) => P(x)", 3, "R takes 2 arguments, not 1"),
        ("1 R(x, y) => P(y)", 16, "y has type thing here, but type place before"),
        ("1 R(x, y) ^ x = y", 17, "y has type place and is compared with type thing"),
        ("1 At(x) ^ x < z", 11, "x has type site, and a number is needed"),
        ("1 P(x) ^ y != z", 10, "y is in no atom"),
        ("1 Size(x, Big) => P(x)", 11, "Big is not a whole number"),
        ("Size(x, d) v P(x).", 9, "d could be any number"),
        ("a [w * k]: P(x)", None, "k scales the weight"),
        ("1 P(x).", 7, "a hard formula has a weight"),
        ("a [u]: P(x)", 4, "u is not a weight"),
        ("1e999 P(x)", 1, "the weight is too large"),
        ("1 P(x) ^ (Q(x)", 10, "this ( is never closed"),
        ("1 P(x) & Q(x)", 8, "Did you mean ^?"),
        ("1 P(x) -> Q(x)", 8, "Did you mean =>?"),
        ("1 P(v)", 5, "v means 'or'"),
        ("1 P(x) =>", 8, "ends too early"),
        ("1 P(x) /* open", 8, "comment is never closed"),
        ("1 P(Ownr(x))", 5, "Did you mean Owner?"),
        ("1 P(Owner(x, y))", 5, "Owner takes 1 argument, not 2"),
        ("1 P(Q(x))", 5, "Q is not a function"),
        ("1 Owner(x) => P(x)", 3, "Owner is not a predicate"),
        ("1 At(Owner(x))", 6, "Owner(...) has type site here, but type thing before"),
        ("1 At(x + 1)", 8, "the result of + has type site, and a number is needed"),
        ("1 Size(x, d + 1) => P(x)", 11, "d could be any number"),
        ("1 Size(x, d) ^ d / 0 = 1 => P(x)", 20, "0 cannot be a divisor"),
        ("1 Mass(x, r) ^ r % 2 = 1 => P(x)", 16, "r is a real number, and % takes whole"),
        ("1 Size(x, a) ^ |a - 1| < 3", 19, "Bound both differences"),
        ("1 Size(x, a) ^ abs(a) < 3", 16, "Bound both differences"),
        ("1 Size(x, a) ^ -a < 3", 16, "write 0 - d"),
        ("1 Size(x, a) ^ 0 < a < 3", 22, "Join two comparisons"),
        ("1 Size(x, +a+1)", 13, "cannot stand in arithmetic"),
        ("1 P(x), Q(x) => P(x)", 7, "Did you mean ^?"),
        ("not P(x)", 1, "Write ! for 'not'"),
        ("rule P(x)", 1, "If rule is a label, put a colon"),
        ("1,5 P(x)", 2, "Write a weight like 1 or 1.5"),
        ("1 R(x, 1st)", 9, "Quote a constant that starts with a digit"),
        ("1 EXIST x: P(x)", 10, "with nothing between"),
        ("1 0 < |x : P(x)|", 7, "Put the count first"),
        ("1 Rains => P(x)", 9, "write Rains()"),
        ("1 |x : P(x)| > Many", 16, "Many is not a number"),
        ("1 substr(x, y)", 3, "substr is not supported"),
        ("1 Size(x, d) ^ lessThan(d)", 16, "lessThan takes two numbers"),
        ("1 EXIST x P(+x)", 14, "x is quantified"),
        ("hidden Level(thing, int)", 8, "cannot take the endless type int"),
        ("hidden P(place)", 8, "P is already declared as hidden P(thing)"),
        ("day = {9, ..., 1}", 11, "a range must rise"),
        ("#version 4", None, "format version 4"),
        ("#inclde x", 1, "Did you mean include?"),
        ('#include "missing.mln"', 1, "there is no file"),
        ("#weight nobody(A) 1", 1, "no soft formula nobody"),
        ("1 " + "!" * 5000 + "P(x)", 1, "nests over 50 deep"),
        ("1 " + " ^ ".join(["P(x)"] * 5000), 1, "over 2,000 parts"),
        ("1 " + " ^ ".join(["*P(x)"] * 30), None, "over 8 atoms marked *"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_are_located(text, column, message):
    with pytest.raises(LogicError) as caught:
        parse_program(HEAD + SITES + text, file="a.mln")
    place = caught.value.place
    assert message in str(caught.value)
    assert (place.file, place.line, place.column, place.text) == ("a.mln", 9, column, text)


def test_an_open_bracket_is_blamed_and_not_the_next_formula():
    with pytest.raises(LogicError, match=r"5:10: this \( is never closed"):
        formulas("1 P(x) ^ (Q(x)\n// why\n2 P(x)\n3 Q(x)")


@pytest.mark.slow
def test_damaged_files_give_located_errors():
    outcomes = set(map(check_mutant, range(0, 3000, 5)))
    assert outcomes == {"mln read", "mln refused", "db read", "db refused"}


def test_a_label_is_used_once():
    with pytest.raises(LogicError, match=r"6: the label a is already used at <text>:5"):
        formulas("a: P(x).\na: Q(x).")


def test_an_include_cycle_is_refused(tmp_path):
    (tmp_path / "a.mln").write_text('#include "b.mln"')
    (tmp_path / "b.mln").write_text('#include "a.mln"')
    with pytest.raises(LogicError, match=r"b\.mln:1:1: .*a\.mln includes itself"):
        load_program(tmp_path / "a.mln")


def test_evidence():
    text = (
        '\ufeff R(A, "x, // y") // why\r\n/* R(B,\nC) */\n!P(A)\n? Q( B )\nSize(A, -3)\nSize(A,-3)'
    )
    evidence = parse_evidence(text, parse_program(HEAD))
    assert [list(column) for column in evidence.tables["R"]] == [["A"], ["x, // y"]]
    assert [list(column) for column in evidence.tables["Size"]] == [["A"], [-3]]
    assert (list(evidence.false["P"][0]), list(evidence.unknown["Q"][0])) == (["A"], ["B"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Sise(A, 1)", "Did you mean Size?"),
        ("R(A)", "R takes 2 arguments, not 1"),
        ("Size(A, 1.5)", "1.5 is not a whole number"),
        ("Size(A, nan)", "nan is not a whole number"),
        ("!P(A)", "P(A) has another truth value on line 1"),
        ("P(A", "not a ground atom"),
        ("B = MotherOf(A)", "unknown function MotherOf"),
        ("Owner(A, B)", "Owner is not a predicate"),
        ("Owner(A) = B", "like Anna = MotherOf(Bob)"),
        ("P(Owner(A))", "like Anna = MotherOf(Bob)"),
        ("P(B) 0.7", "with a probability"),
        ("?Size(A, 1)", "cannot be unknown"),
        ("/* open", "never closed"),
    ],
)
def test_mistakes_in_evidence_are_located(line, message):
    with pytest.raises(LogicError) as caught:
        parse_evidence(f"P(A)\n{line}", parse_program(HEAD + SITES), file="a.db")
    assert message in str(caught.value)
    assert (caught.value.place.line, caught.value.place.text) == (2, line)


def test_parsing_imports_no_numerical_library():
    code = "import sys, mln_bridging.logic as l; l.parse_program('P(a)'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lark" in modules
    assert not {"numpy", "highspy"} & set(modules)
