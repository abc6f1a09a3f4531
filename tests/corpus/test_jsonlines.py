import pytest

from mln_bridging.corpus import Layer, Link, read_corpus


def test_pairs_have_the_anaphor_first(files, mention_texts):
    ferry, cafe = read_corpus([files / "ferry.jsonl"]).documents
    assert mention_texts(ferry.document) == ["A ferry", "The crew", "it", "another"]
    assert ferry.links == (Link(1, 0, "", (0, 1)), Link(3, 0, "comparison", (7, 7)))
    assert ferry.document.layers == {Layer.WORDS}
    assert (cafe.document.name, cafe.document.sentence_starts) == ("nw/café", (0, 2))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"menu"]', '"menu"', "not JSON"),
        ('"menu"', "7", "each word must be a string"),
        ('"menu"', '"\\ud800"', "each word must be a string"),
        ('"menu"', "[" * 100_000, "nested too deeply"),
        ("[[2, 3]]]", "[[2, 4]]]", "[2, 4] is not a span"),
        ("[[2, 3]]]", "[[3, 3]]]", "[2, 3] is in bridging_pairs but in no cluster"),
        ("[[2, 3], [0, 1]]", "[[2, 3]]", "has 1 spans"),
        ('é", "sentences"', 'é", "text"', "the key `sentences`"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_located(edited, refusal, old, new, cause):
    error = refusal(edited("ferry.jsonl", old, new))
    assert (error.place.line, cause in error.cause) == (2, True), error
