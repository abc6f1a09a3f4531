"""A formula means what it looks like, or is refused."""

import math
from pathlib import Path

import pytest

import mln_bridging
from mln_bridging import BridgingError
from mln_bridging.errors import LogicError

TITLE = "isInTitle(e) => isBridging(m, e)"
LIVES = "hidden Rich(person)\nLives(person, city)\n-1 Rich(x)\n2 Lives(x, Málaga) => Rich(x)\n"


@pytest.fixture
def infer(cli, write):
    def run(program, evidence, *options):
        done = cli("infer", write("a.mln", program), write("b.db", evidence), "--out=o", *options)
        return done.err if done.status else Path("o/b.db").read_text("utf-8").splitlines()

    return run


@pytest.mark.parametrize(
    ("condition", "hint"),
    [
        ("genre(m, news)", '"news"'),
        ("!genre(m, News)", '"news"'),
        ("anaphorHead(m, roof)", '"roof"'),
        ('anaphorHead(m, "Roof")', '"roof"'),
        ("entityType(e, place)", "Place"),
        ('genre(m, "sonnet")', "the corpus has no genre"),
    ],
)
def test_a_constant_that_is_not_one_is_refused(condition, hint):
    with pytest.raises(BridgingError, match=hint):
        mln_bridging.hypothesis(formulas=f"[w]: {condition} ^ {TITLE}")


def test_the_hint_of_a_search_can_be_typed_as_it_stands():
    with pytest.raises(BridgingError, match='Did you mean "news"'):
        mln_bridging.search("sample", "isBridging(m, e) ^ genre(m, News)")
    assert len(mln_bridging.search("sample", 'isBridging(m, e) ^ genre(m, "news")')) == 21


def test_an_integer_times_a_fraction_is_no_integer(infer):
    program = "hidden Big(box)\nSize(box, int)\n[1 * z]: Size(x, n) ^ z = n * 0.5 => Big(x)\n"
    lines = infer(program, "Size(A, 1)\nSize(B, 2)\nSize(C, 3)\n", "--marginals")
    found = [float(line.split()[-1]) for line in lines]
    assert found == pytest.approx([1 / (1 + math.exp(-n / 2)) for n in (1, 2, 3)], abs=1e-5)


def test_the_unit_of_a_scale_changes_only_the_digits():
    formulas = [
        f"[w * z]: sentenceDistance(m, e, d) ^ z = d * {unit} ^ {TITLE}" for unit in (1, 0.1, 1000)
    ]
    one, tenth, large = mln_bridging.hypothesis(formulas=formulas).hypotheses.values()
    assert one["fires"] == tenth["fires"] == large["fires"] > 0
    assert [tenth["p"], large["p"]] == pytest.approx([one["p"]] * 2)
    assert "1.00 " not in large["conclusion"] and "1.00," not in large["conclusion"]


def test_a_hyphen_subtracts_unless_the_file_is_of_an_earlier_version(infer):
    program = "day = {1, ..., 4}\nhidden Open(day)\n-1 Open(d)\n5 Open(d) => Open(d-1)\n"
    assert infer(program, "Open(2)\n") == ["Open(1)", "Open(2)"]
    assert len(infer(f"#version 2\n{program}", "Open(2)\n")) == 4


@pytest.mark.parametrize("city", ["\u201cMálaga\u201d", "'Málaga'", "málaga", "MÁLAGA"])
def test_another_spelling_in_the_evidence_is_the_constant_or_an_error(infer, city):
    found = infer(LIVES, f"Lives(Anna, {city})\n")
    assert found == ["Rich(Anna)"] or ("error" in found and "Málaga" in found)


def test_a_whole_number_is_one_constant_however_it_is_written(infer):
    program = "day = {1, ..., 3}\nhidden Busy(day)\nWorks(day)\n-1 Busy(d)\n2 Works(d) => Busy(d)\n"
    assert infer(program, "Works(2.0)\nWorks(3)\n") == ["Busy(2)", "Busy(3)"]


def test_evidence_adds_no_table_that_differs_only_in_case(infer):
    program = "table = {Window, Stage}\nhidden Sits(guest, table!)\n1 Sits(g, Stage)\n"
    assert "Did you mean Window?" in infer(program, "Sits(Ada, window)\n")


def test_programs_and_evidence_as_people_save_them(cli, saved):
    files = saved("a.mln", LIVES), saved("b.db", "Lives(Zoë, Málaga)\n")
    assert cli("infer", *files, "--out=o").status == 0
    assert Path("o/b.db").read_text("utf-8") == "Rich(Zoë)\n"


def test_word_lists_as_people_save_them(saved):
    settings = f"predicates.isP={saved('p.txt', 'roof' + chr(10) + 'café')}"
    model = mln_bridging.train("sample", "recency", overrides=settings)
    assert model.resolver.settings.predicates["isP"] == ("café", "roof")


def test_an_entry_of_two_words_is_not_two_entries(write):
    settings = f"predicates.isP={write('p.txt', chr(10).join(['roof', 'wall', 'price tag']))}"
    with pytest.raises(BridgingError, match="price tag"):
        mln_bridging.train("sample", "recency", overrides=settings)


@pytest.mark.slow
def test_toulbar2_is_told_the_time_limit(infer, monkeypatch):
    pytoulbar2 = pytest.importorskip("pytoulbar2")
    limits = []

    def solve(solver, timeLimit):
        limits.append(timeLimit)
        raise LogicError("enough")

    monkeypatch.setattr(pytoulbar2.CFN, "Solve", solve)
    program = (
        "hidden Sits(guest, table!)\nLikes(guest, guest)\nNear(table, table)\n"
        "-1 Sits(x, a) ^ Sits(y, b) ^ Likes(x, y) ^ Near(a, b)\n"
    )
    pairs = [(a, b) for a in range(30) for b in range(30) if (a * 7 + b * b) % 5 < 3]
    evidence = "".join(f"Likes(G{a}, G{b})\nNear(T{b % 20}, T{a % 20})\n" for a, b in pairs)
    assert "enough" in infer(program, evidence, "--time-limit=20")
    assert 1 <= limits[0] <= 20
