import pytest

from mln_bridging.corpus import Layer, Link, describe_corpus, read_corpus, write_corpus


def test_edges_point_from_the_antecedent(files, read, mention_texts):
    annotated = read(files / "well.tsv")
    document = annotated.document
    assert mention_texts(document) == [
        "A well",
        "It",
        "the rope of hemp",
        "hemp",
        "Both",
        "another",
    ]
    assert document.entities[0].mentions == (0, 1)
    assert annotated.links == (
        Link(2, 0, "entity-meronomy;entity-associative", (4, 4)),
        Link(5, 1, "comparison-relative", (6, 9)),
    )
    assert annotated.split_antecedents == ((3, 0), (3, 1))
    assert document.layers == {Layer.WORDS, Layer.TYPES}
    assert document.words[document.mentions[2].head].form == "rope"


def test_columns_are_found_by_name(files, read, edited):
    expected = read(files / "well.tsv")
    edited("well.tsv", "Referent|entity", "Referent|centering|entity")
    lines = [line.split("\t") for line in (files / "well.tsv").read_text().splitlines()]
    widened = [[*cells[:3], "_", *cells[3:]] if cells[1:] else cells for cells in lines]
    (files / "well.tsv").write_text("\n".join(map("\t".join, widened)))
    assert read(files / "well.tsv") == expected


def test_a_one_word_mention_needs_no_number(files, read, edited):
    expected = read(files / "well.tsv")
    edited("well.tsv", "object[6]", "object")
    assert read(edited("well.tsv", "3-3[6_3]", "3-3[0_3]")) == expected


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("2-3[3_2]", "2-3[9_2]", 13, "mention '9'"),
        ("2-3[3_2]", "here", 13, "not the target"),
        ("coref|bridge", "coref", 7, "differ in number"),
        ("2-2\t", "2-9\t", 14, "out of sequence"),
        ("lost\t_", "lost", 14, "8 columns"),
        ("another\tobject[6]", "another\tobject[5]", 23, "after a gap"),
        ("|entity|", "|kind|", 1, "feature `entity`"),
    ],
)
def test_a_fault_is_located(edited, refusal, old, new, line, cause):
    error = refusal(edited("well.tsv", old, new))
    assert (error.place.line, cause in error.cause) == (line, True), error


@pytest.fixture
def trees(files, read):
    """CoNLL-U for the same text, in which each word hangs on its sentence's second."""
    lines = ["# meta::title = Drought"]
    for line in write_corpus([read(files / "well.tsv")], "corefud").text.splitlines():
        cells = line.split("\t")
        if cells[1:]:
            cells[6:8] = ["0", "root"] if cells[0] == "2" else ["2", "dep"]
        lines.append("\t".join(cells))
    (files / "trees.conllu").write_text("\n".join(lines))
    return files / "trees.conllu"


def test_trees_are_borrowed_by_name(files, read, trees):
    annotated = read(files / "well.tsv", trees=[trees])
    assert [word.head for word in annotated.document.words[:6]] == [1, -1, 1, 1, 5, -1]
    assert (annotated.document.title, annotated.document.layers) == ("Drought", set(Layer))
    assert annotated.links == read(files / "well.tsv").links


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("\trope", "\tcord", "well is read without trees: its words differ"),
        ("id = well\n", "id = other\n", "no trees were found for 1 of the documents: well"),
    ],
)
def test_other_words_are_never_aligned(files, edited, trees, old, new, warning):
    corpus = read_corpus([files / "well.tsv"], trees=[edited(trees.name, old, new)])
    assert Layer.TREES not in corpus.documents[0].document.layers
    assert corpus.warnings[0].startswith(warning)


def test_gumbridge(shared):
    corpus = read_corpus([shared("data/gumbridge")], trees=[shared("data/gum")])
    figures = describe_corpus(corpus.documents)
    assert (figures.documents, figures.links) == (197 + 30, 3784 + 698)
    assert figures.documents_without == {"trees": 25}
