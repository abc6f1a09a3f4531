import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mln_bridging.corpus import Span, Word, build_document, read_corpus
from mln_bridging.errors import CorpusError
from mln_bridging.evaluation.duplicates import text_groups
from mln_bridging.evaluation.folds import cross_validation, held_out

SAMPLE = read_corpus("sample", keep_source=False).documents
FORMS = [word.form for word in SAMPLE[0].document.words]
COPIES = {
    "identical": FORMS,
    "other case and punctuation": [form.upper().replace(".", "!") for form in FORMS],
    "two words changed": ["One", *FORMS[1:30], "other", *FORMS[31:]],
    "an excerpt": FORMS[10:50],
    "with a preface": ["word"] * 100 + FORMS,
}


def text(name, forms, spans=()):
    return build_document(name, [Word(form) for form in forms], [0], spans)


def names(documents):
    return [annotated.document.name for annotated in documents]


@pytest.mark.parametrize("change", COPIES)
def test_a_copy_stays_in_the_fold_of_its_original(change, caplog):
    for seed in range(3):
        for fold in cross_validation([*SAMPLE, text("zcopy", COPIES[change])], 10, seed):
            assert ("bakery" in names(fold.testing)) == ("zcopy" in names(fold.testing))
    assert "bakery, zcopy have the same or nearly the same text" in caplog.text


@pytest.mark.parametrize("change", COPIES)
def test_a_copy_of_a_test_document_is_not_trained_on(change, caplog):
    fold = held_out(SAMPLE, [text("zcopy", COPIES[change])])
    assert names(fold.training) == names(SAMPLE[1:])
    assert "bakery, zcopy have the same" in caplog.text


def test_folds_without_copies_are_those_of_the_first_release(caplog):
    folds = cross_validation(SAMPLE[::-1], 10, 0)
    assert [names(fold.testing) for fold in folds[:3]] == [
        ["concert", "library", "neighbours"],
        ["cabin", "election", "volcano"],
        ["ferry", "flight", "oak"],
    ]
    assert caplog.text == ""


def test_a_stock_phrase_or_hidden_text_is_no_copy():
    hidden = [text(f"h{n}", ["___"] * 50, [Span(n % 2, 5)]) for n in range(3)]
    documents = [each.document for each in (SAMPLE[0], text("phrase", FORMS[:6]), *hidden)]
    assert text_groups(documents) == [0, 1, 2, 3, 2]


def test_too_few_different_texts():
    copies = [text(f"copy{n}", FORMS) for n in range(10)]
    with pytest.raises(CorpusError, match="has 1 with different texts"):
        cross_validation(copies, 10, 0)


@pytest.mark.slow
@given(st.integers(0, 2**32))
def test_two_texts_are_grouped_as_the_definition_says(seed):
    rng = random.Random(seed)
    one = [f"w{rng.randrange(30)}" for _ in range(rng.randrange(1, 80))]
    other = [form if rng.random() < 0.95 else "x" for form in one[rng.randrange(len(one)) :]]
    sets = [set(zip(each, each[1:], each[2:], strict=False)) for each in (one, other)]
    shared = len(sets[0] & sets[1])
    expected = one == other or any(len(own) >= 20 and shared >= 0.8 * len(own) for own in sets)
    groups = text_groups([text("a", one).document, text("b", other).document])
    assert groups == [0, 0 if expected else 1]


@pytest.mark.slow
def test_gum_has_no_copies_but_gumbridge_renames_one_of_its_texts(shared):
    gum = [each.document for each in read_corpus(shared("data/gum")).documents]
    assert text_groups(gum) == list(range(len(gum)))
    (renamed,) = read_corpus(next(shared("data/gumbridge").rglob("*_speech_open.tsv"))).documents
    assert gum[text_groups([*gum, renamed.document])[-1]].name == "GUM_speech_school"
