"""`--links`, and training a trained model further."""

import json
from pathlib import Path

import pytest

import mln_bridging
from mln_bridging.corpus import read_corpus
from mln_bridging.corpus.locating import SAMPLE

HEADER = "document\tanaphor_start\tanaphor_end\tantecedent_start\tantecedent_end\trelation\n"
# In "cabin": the roof (9-10) -> a frozen lake (5-7), and the windows (15-16) -> nothing.
CORRECTED = HEADER + "cabin\t9\t10\t5\t7\tpart; place\ncabin\t15\t16\t\t\t\n"


@pytest.fixture(autouse=True)
def table(in_own_folder):
    Path("fixed.tsv").write_text(CORRECTED)


def test_only_the_named_documents_change(cli):
    assert cli("convert", "sample", "--links", "fixed.tsv", "--out", "new.conllu").status == 0
    for old, new in zip(*(read_corpus(n).documents for n in ("sample", "new.conllu")), strict=True):
        if new.document.name != "cabin":
            assert new.links == old.links
            continue
        [link], document = new.links, new.document
        assert document.text(*document.mentions[link.anaphor][:2]) == "The roof"
        assert document.mentions[document.entities[link.antecedent].mentions[0]][:2] == (5, 7)
        assert link.relation == "part;place" and document.mentions == old.document.mentions


def test_a_row_without_an_antecedent_is_an_anaphor_and_one_without_an_anaphor_clears(cli):
    Path("fixed.tsv").write_text(CORRECTED + "soup\n")
    files = SAMPLE / "cabin.conllu", SAMPLE / "soup.conllu"
    figures = json.loads(cli("stats", *files, "--links", "fixed.tsv", "--json").out)
    assert (figures["anaphors"], figures["links"]) == (2, 1)


def test_every_bad_row_is_named_and_nothing_is_written(cli):
    rows = ["9\t11\t2\t3", "9\t10\t15\t16", "9\t10\t2\t900", "9\t10\t9\t10"]
    Path("fixed.tsv").write_text(CORRECTED + "".join(f"cabin\t{row}\n" for row in rows))
    arguments = "convert", "sample", "--links", "fixed.tsv", "--out", "new.conllu"
    done = cli(*arguments)
    assert done.status == 2 and not Path("new.conllu").exists()
    for message in (
        "row 4, the anaphor 9-11 ('The roof had') is no mention of cabin; the closest is 9-10",
        "row 5, the antecedent 15-16 ('the windows') comes after its anaphor 9-10 ('The roof')",
        "row 6, the antecedent 2-900 is no mention",
        "row 7, the antecedent 9-10 ('The roof') is the same entity",
    ):
        assert message in done.err
    done = cli(*arguments, "--skip-broken")
    assert done.status == 0 and done.err.count("warning: skipped fixed.tsv:") == 4


def test_what_does_not_count_gets_a_warning(cli):
    header = HEADER.replace("relation", "antecedent")
    Path("fixed.tsv").write_text(header + "cabin\t9\t10\t5\t7\ta cabin\ncabn\t1\t2\t0\t0\n")
    done = cli("stats", "sample", "--links", "fixed.tsv")
    assert "in row 2, the words are not those at the positions" in done.err
    assert "left out row 3: the corpus has no document 'cabn'" in done.err
    done = cli("stats", SAMPLE / "soup.conllu", "--links", "fixed.tsv")
    assert done.status == 2 and "names no document of the corpus" in done.err


def test_a_capitalised_relation_is_no_new_type(caplog):
    rows = "cabin\t9\t10\t2\t3\tPart;new\ncabin\t15\t16\t2\t3\tnew;New.\n"
    Path("fixed.tsv").write_text(HEADER + rows)
    figures = mln_bridging.stats(SAMPLE / "cabin.conllu", links="fixed.tsv")
    assert figures.relations == {"new": 2, "part": 1}
    assert "the relation 'Part' is read as 'part'" in caplog.text


def test_the_table_is_never_overwritten(cli):
    for command in (["convert", "--to", "jsonl"], ["search", "--where", "isAnaphor(m)"]):
        done = cli(*command, "sample", "--links", "fixed.tsv", "--out", "fixed.tsv")
        assert "this is an input" in done.err and Path("fixed.tsv").read_text() == CORRECTED


@pytest.mark.slow
def test_links_reach_the_test_corpus_and_the_rerun(cli, results):
    corpora = SAMPLE / "soup.conllu", "--test", SAMPLE / "cabin.conllu"
    assert cli("compare", *corpora, "--models", "recency", "--links", "fixed.tsv").status == 0
    figures = results()["models"]["recency"]
    assert figures["total"] == 2 and figures["by_relation"].keys() == {"part", "place"}
    cli("rerun", "results", "--out", "again")
    assert results("again") == results()
    Path("moved.csv").write_text(CORRECTED.replace("\t", ","))
    Path("fixed.tsv").write_text(CORRECTED.replace("5\t7", "0\t0"))
    assert "checksum differs" in cli("rerun", "results", "--out", "again").err
    assert cli("rerun", "results", "--out", "again", "--links", "moved.csv").status == 0
    assert results("again")["models"] == results()["models"]


@pytest.mark.slow
def test_the_links_of_a_plain_text_are_corrected_and_learned(cli, rows):
    text = "We rented an old building near a lake. The windows were broken."
    Path("story.txt").write_text(text)
    cli("resolve", "story.txt", "--out", "links")
    [lake] = [row for row in rows("links/mentions.tsv") if row["mention"] == "a lake"]
    [row] = rows("links/predictions.tsv")
    row |= {"antecedent_start": lake["start"], "antecedent_end": lake["end"], "antecedent": ""}
    Path("fixed.tsv").write_text("\t".join(row) + "\n" + "\t".join(row.values()))
    for number, corpus in enumerate(["story.txt", "links/resolved.conllu"]):
        start = "--model", "shipped:rich", "--set", "learner.l2=0.01"
        done = cli("train", corpus, "--links", "fixed.tsv", *start, "--out", number)
        assert done.status == 0, done.err
    [link] = mln_bridging.resolve_text(text, "1")
    assert (row["anaphor"], link.antecedent.text) == ("The windows", "a lake")


@pytest.mark.slow
def test_training_further_moves_only_the_open_weights():
    formulas = """
        |e : isBridging(m, e)| = 1.
        isBridging(m, e) => isCandidate(m, e).
        #set learner=likelihood
        fixed [0.25]: sentenceDistance(m, e, 0) => isBridging(m, e)
        signed [-w]: sentenceDistance(m, e, 1) => isBridging(m, e)
        scaled [w * r]: logRecency(m, e, r) => isBridging(m, e)
        types [w]: entityType(e, +t) => isBridging(m, e)
        network [w * s]: learnedSalience(m, e, s) => isBridging(m, e)
    """
    documents = read_corpus("sample").documents
    first = mln_bridging.train(documents[:12], formulas, out="first")
    second = mln_bridging.train(documents[12:14], "first", out="second")
    assert second.weights == mln_bridging.train(documents[12:14], first).weights
    assert second.weights["fixed"] == 0.25 and second.weights["signed"] <= 0
    assert second.weights["scaled"] != first.weights["scaled"]
    assert second.weights.keys() >= first.weights.keys()
    [old], [new] = (Path(name, "fitted").iterdir() for name in ("first", "second"))
    assert (
        json.loads(Path("second/model.json").read_text())["trained_on"]["started_from"] == "first"
    )
    states = [each.resolver.parameters.states["ranker"]["output"] for each in (first, second)]
    assert old.name == new.name and (states[0] == states[1]).all()
    held = mln_bridging.train(documents[12:14], "first", overrides={"learner.l2": 1e9})
    assert held.weights == pytest.approx(dict.fromkeys(held.weights, 0) | first.weights, abs=1e-4)


@pytest.mark.slow
def test_training_further_remembers_the_earlier_documents_and_spares_its_start(cli, caplog):
    model = "|e : isBridging(m, e)| <= 1.\n[w]: sentenceDistance(m, e, 1) => isBridging(m, e)"
    mln_bridging.train(SAMPLE / "soup.conllu", model, out="first")
    arguments = "train", SAMPLE / "cabin.conllu", "--model", "first", "--out"
    assert "this is an input" in cli(*arguments, "first").err
    cli(*arguments, "second")
    mln_bridging.compare("sample", "second")
    assert "not scored: 2 texts of 24 that second has seen" in caplog.text
    pairwise = mln_bridging.train(
        SAMPLE / "soup.conllu", "baseline2", overrides={"model.features": ["sentenceDistance"]}
    )
    with pytest.raises(mln_bridging.BridgingError, match="cannot be trained further"):
        mln_bridging.train("sample", pairwise)
