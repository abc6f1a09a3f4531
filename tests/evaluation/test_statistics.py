import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inventing import invent
from scipy.stats import binomtest

from mln_bridging.errors import CorpusError
from mln_bridging.evaluation.folds import cross_validation, held_out
from mln_bridging.evaluation.statistics import difference_interval, mcnemar, ratio_interval


@given(st.integers(0, 300), st.integers(1, 300))
def test_mcnemar_s_test_is_the_exact_binomial_test(first, second):
    assert mcnemar(first, second) == pytest.approx(binomtest(first, first + second).pvalue)


def test_the_interval_covers_the_true_accuracy_about_95_times_in_100():
    rng, covered = np.random.default_rng(0), 0
    for seed in range(200):
        sizes = rng.integers(1, 15, 60)
        right = rng.binomial(sizes, rng.beta(2, 3, 60))  # Documents differ in difficulty.
        low, high = ratio_interval(right, sizes, seed)
        covered += low <= 0.4 <= high
    assert 180 <= covered <= 198


def test_a_difference_is_paired_by_document():
    right, sizes = np.arange(40) % 9, np.full(40, 10)
    assert difference_interval((right + 1, sizes), (right, sizes), 0) == pytest.approx([0.1, 0.1])


def corpus(*names):
    return [invent("[A hut] . [The roof]>hut .", name=name) for name in names]


def names(documents):
    return [annotated.document.name for annotated in documents]


@given(st.integers(2, 6), st.integers(0, 9), st.randoms())
def test_folds_part_the_texts_whatever_their_order(count, seed, rng):
    documents = corpus(*"abcdefgh", "a~2")
    folds = cross_validation(documents, count, seed)
    assert sorted(name for fold in folds for name in names(fold.testing)) == sorted(
        names(documents)
    )
    for fold in folds:
        assert sorted(names(fold.training + fold.testing)) == sorted(names(documents))
        assert ("a" in names(fold.testing)) == ("a~2" in names(fold.testing))
    assert cross_validation(rng.sample(documents, len(documents)), count, seed) == folds


def test_a_test_text_is_never_trained_on():
    assert names(held_out(corpus("a", "b", "b~2"), corpus("b")).training) == ["a"]
    with pytest.raises(CorpusError, match="every training document is also a test document"):
        held_out(corpus("a"), corpus("a"))
