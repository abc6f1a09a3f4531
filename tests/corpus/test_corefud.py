import csv
import re

import pytest

from mln_bridging.corpus import Layer, Link, describe_corpus, read_corpus, write_corpus


def test_mentions_heads_and_entities(files, read):
    document = read(files / "mill.conllu").document
    assert (document.name, document.title, document.genre) == ("mill", "The mill", "fiction")
    assert document.sentence_starts == (0, 8, 14)
    heads = [document.words[mention.head].form for mention in document.mentions]
    assert heads == ["mill", "Zoë", "barn", "roofs", "Their", "Mourned", "wheel"]
    assert document.entities[1] == ((1, 5), "person", "PERSON")
    assert document.mentions[3].parts == ((8, 9), (11, 13))
    assert [mention.zero for mention in document.mentions] == [False] * 5 + [True, False]


def test_links_and_split_antecedents(files, read):
    annotated = read(files / "mill.conllu")
    assert annotated.links == (
        Link(3, 0, "part"),
        Link(3, 2, "part"),
        Link(6, 0, "comparison-sense;set-member"),
    )
    assert annotated.document.anaphors == (3, 6)
    assert annotated.split_antecedents == ((4, 0), (4, 2))


def test_a_later_document_inherits_the_header_and_may_link_forward(files):
    well = read_corpus([files / "mill.conllu"]).documents[1]
    assert well.links == (Link(0, 1),)
    assert well.document.title == "The rope of a well"


@pytest.mark.parametrize(
    ("header", "opening", "label"),
    [
        ("eid-etype-head-other", "e{n}-{type}-", "e{n}"),
        ("entity-GRP-identity", "{type}-{n}", "{type}-{n}"),
        ("entity-GRP-infstat-MIN-coref_type-identity", "{type}-{n}-new-1-sgl-A-b", "{n}"),
        ("GRP-etype-infstat-minspan-link-identity", "{n}-{type}-new-1-sgl", "{n}"),
        ("GRP-etype-infstat-centering-minspan-link-identity", "{n}-{type}-new-cf1-1-sgl", "{n}"),
        ("GRP-etype-infstat-salience-centering-minspan-link-identity", "{n}-{type}", "{n}"),
    ],
)
def test_every_header(tmp_path, read, header, opening, label):
    mill, roof = ({"n": n, "type": kind} for n, kind in ((1, "place"), (2, "object")))
    link = f"Bridge={label.format(**mill)}<{label.format(**roof)}"
    text = (
        f"# newdoc id = old\n# global.Entity = {header}\n"
        f"1\tA\t_\tDET\t_\t_\t2\tdet\t_\tEntity=({opening.format(**mill)}\n"
        f"2\tmill\t_\tNOUN\t_\t_\t0\troot\t_\tEntity={label.format(**mill)})\n\n"
        f"1\tRoofs\t_\tNOUN\t_\t_\t0\troot\t_\t{link}|Entity=({opening.format(**roof)})\n\n"
    )
    (tmp_path / "old.conllu").write_text(text)
    annotated = read(tmp_path)
    assert [mention[:3] for mention in annotated.document.mentions] == [(0, 1, 1), (2, 2, 2)]
    assert [entity.type for entity in annotated.document.entities] == ["place", "object"]
    assert annotated.links == (Link(1, 0),)
    assert write_corpus([annotated], "corefud").text == text


@pytest.mark.parametrize(
    ("link", "warning", "anaphors", "links"),
    [
        ("e7<e7", "from an entity to itself", 0, 0),
        ("e8<e7,e8<e7", "repeated", 1, 1),
        ("e99<e7", "'e99', which has no mention", 1, 0),
    ],
)
def test_the_faults_of_published_links_are_named(edited, link, warning, anaphors, links):
    corpus = read_corpus([edited("mill.conllu", "e8<e7", link)])
    (message,) = corpus.warnings
    assert "mill.conllu:36: " in message and warning in message
    well = corpus.documents[1]
    assert (len(well.document.anaphors), len(well.links)) == (anaphors, links)


def test_an_anaphor_may_leave_its_antecedent_open(edited):
    corpus = read_corpus([edited("mill.conllu", "e8<e7", "_<e7")])
    assert corpus.warnings == ()
    assert corpus.documents[1].antecedents == {0: frozenset()}


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("4\tand\tand", "4\tand and", 11, "has 9 columns"),
        ("4\tand", "5\tand", 11, "next word should be 4"),
        ("6\tcc", "x\tcc", 11, "HEAD is 'x'"),
        ("6\tcc", "9\tcc", 11, "past the end"),
        ("6\tcc", "4\tcc", 11, "circle"),
        ("Entity=e3)", "_", 12, "never closed"),
        ("Entity=e3)", "Entity=e3)e9)", 13, "not open"),
        ("Entity=e3)", "Entity=e3", 13, "neither opens nor closes"),
        ("(e3-place", "(-place", 12, "no entity id"),
        ("e4[2/2]", "e4[3/2]", 22, "does not continue"),
        ("e4[2/2]", "e4", 19, "only 1 of this mention's 2 parts"),
        ("e8<e7", "e8>e7", 36, "not a bridging link"),
        ("e8<e7", "e7<e8", 36, "opens on this row"),
        ("# global.Entity", "# global", 8, "global.Entity"),
        ("Zoë's\t_\t_\t_\t_\t_\t_\t_\t_", "Zoë's" + "\t_" * 7 + "\tEntity=(e9)", 7, "multiword"),
    ],
)
def test_a_fault_is_located(edited, refusal, old, new, line, cause):
    error = refusal(edited("mill.conllu", old, new))
    assert (error.place.line, cause in error.cause) == (line, True), error
    assert error.remedy


def test_deep_nesting_is_refused(edited, refusal):
    deep = "".join(f"(x{n}-place-1)" for n in range(5000))
    error = refusal(edited("mill.conllu", "(e5-place-1)", deep))
    assert (error.place.line, "limit of 200" in error.cause) == (19, True)


def test_hidden_text_has_no_words_layer(files, read):
    path = files / "mill.conllu"
    text = path.read_text(encoding="utf-8")
    path.write_text(re.sub(r"(?m)^(\d+)\t\S+\t\S+", r"\1\t___\t*LOWER*", text), encoding="utf-8")
    document = read(path).document
    assert document.layers == {Layer.TREES, Layer.TYPES}
    assert {word.lemma for word in document.words} == {""}


def test_the_document_does_not_depend_on_the_answers(shared, tmp_path, read):
    original = shared("data/gum/GUM_bio_byron.conllu")
    text = re.sub(r"Bridge=\d+<(\d+)", r"Bridge=_<\1:other", original.read_text(encoding="utf-8"))
    text = re.sub(r"(\(\d+-[a-z]+)-[^()|\n]*", r"\1-new-nnnnn-cf1-1-sgl-Nobody", text)
    (tmp_path / original.name).write_text(text, encoding="utf-8")
    assert read(tmp_path).links != read(original).links
    assert read(tmp_path).document == read(original).document


def test_files_that_have_broken_other_tools(shared):
    folder = shared("cases/conllu")
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        figures = describe_corpus(read_corpus([folder / row.pop("file")]).documents)
        assert {name: str(getattr(figures, name)) for name in row} == row
