from collections import Counter

from mln_bridging.corpus import Layer, read_corpus


def test_the_sample_is_as_its_readme_says():
    corpus = read_corpus(["sample"])
    assert len(corpus.documents) == 24
    assert not corpus.warnings
    assert all(a.document.layers == frozenset(Layer) for a in corpus.documents)
    relations = Counter(link.relation for a in corpus.documents for link in a.links)
    assert (relations.total(), len(relations), relations["part"]) == (152, 9, 57)
