import pytest

from mln_bridging.corpus import (
    Link,
    Span,
    Word,
    antecedent_distance,
    build_document,
    check_subtypes,
    sibling_anaphors,
    with_subtypes,
)
from mln_bridging.errors import CorpusError


@pytest.fixture
def annotated():
    """Six sentences of one word. The mill is mentioned in sentences 0, 2 and 5."""
    words = [Word(form) for form in ("mill", "roof", "it", "burning", "cause", "it")]
    spans = [Span(0, 0, "mill"), Span(1, 1), Span(2, 2, "mill"), Span(3, 3), Span(4, 4)]
    links = [
        Link(1, 0, "entity-meronomy"),
        Link(3, 0, "comparison-sense;set-member"),
        Link(4, None, "event", (1, 1)),
    ]
    return build_document("mill", words, range(6), [*spans, Span(5, 5, "mill")], links=links)


def test_distance_is_to_the_nearest_earlier_mention(annotated):
    assert [antecedent_distance(annotated, anaphor) for anaphor in (1, 3, 4)] == [1, 1, 3]


def test_siblings_share_an_entity(annotated):
    assert sibling_anaphors(annotated) == {1, 3}


@pytest.mark.parametrize(
    ("include", "exclude", "anaphors"),
    [
        ((), (), (1, 3, 4)),
        ((), ("comparison",), (1, 4)),
        (("set-member", "event"), (), (3, 4)),
        (("set", "entity"), ("comparison",), (1,)),
        (("e",), (), ()),
    ],
)
def test_subtypes_choose_anaphors(annotated, include, exclude, anaphors):
    chosen = with_subtypes(annotated, include, exclude)
    assert chosen.document.anaphors == tuple(link.anaphor for link in chosen.links) == anaphors
    assert chosen.document.mentions == annotated.document.mentions


def test_a_subtype_that_the_corpus_lacks_is_refused(annotated):
    check_subtypes([annotated], ["comparison", "set-member"])
    with pytest.raises(CorpusError, match="Did you mean comparison"):
        check_subtypes([annotated], ["comparisons"])
