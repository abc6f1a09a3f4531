"""Files that earlier releases wrote keep opening. Add specimens here; never regenerate them."""

import json
from pathlib import Path

import pytest

import mln_bridging


@pytest.fixture(autouse=True, params=["format-1"])
def specimens(request, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / request.param)


def heads(results):
    return [link.antecedent.text.split()[-1] for link in results.predictions]


@pytest.mark.parametrize(("folder", "door"), [("markov", "roof"), ("pairwise", "house")])
def test_saved_models(folder, door):
    assert heads(mln_bridging.resolve("corpus.conllu", folder)) == ["house", door, "car", "ship"]


def test_formula_files():
    assert mln_bridging.train("corpus.conllu", "formulas.mln").weights["part"] > 0


def test_results():
    recorded = json.loads(Path("results.json").read_text(encoding="utf-8"))["models"]["formulas"]
    again = mln_bridging.rerun("results.json", overrides="parallel.jobs=1")
    assert again.accuracy == {"formulas": recorded["accuracy"]}


def test_count_stores(cli):
    found = json.loads(
        cli("counts", "query", "roof", "house", "--store=roofs.counts", "--json").out
    )
    assert [(each["pattern"], each["together"]) for each in found["patterns"]] == [("of", 2)]
