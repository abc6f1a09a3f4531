"""Splitting a corpus into training and test documents."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mln_bridging.corpus import AnnotatedDocument
from mln_bridging.errors import CorpusError
from mln_bridging.evaluation.duplicates import text_groups

_MOST_WARNINGS = 20

_log = logging.getLogger(__name__)


class Fold(NamedTuple):
    training: tuple[AnnotatedDocument, ...]
    testing: tuple[AnnotatedDocument, ...]


def by_name(documents: Sequence[AnnotatedDocument]) -> tuple[AnnotatedDocument, ...]:
    """An order that does not depend on the order in which files were given."""
    return tuple(sorted(documents, key=lambda annotated: annotated.document.name))


def cross_validation(documents: Sequence[AnnotatedDocument], count: int, seed: int) -> list[Fold]:
    """Folds by document. Copies of one text stay together."""
    ordered = by_name(documents)
    texts = text_groups([annotated.document for annotated in ordered])
    _warn_of_copies(ordered, texts, "so they are kept in one fold")
    names = sorted(set(texts))
    if len(names) < count:
        fewer = f", or use --set folds={len(names)}" if len(names) > 1 else ""
        distinct = " with different texts" * (len(names) < len(ordered))
        raise CorpusError(
            f"{count} folds need at least {count} documents, and the corpus has {len(names)}"
            + distinct,
            f"Give more documents{fewer}.",
        )
    numbers = np.random.default_rng(seed).permutation(len(names)) % count
    fold_of = dict(zip(names, numbers.tolist(), strict=True))
    placed = [(each, fold_of[text]) for each, text in zip(ordered, texts, strict=True)]
    return [
        Fold(
            tuple(each for each, fold in placed if fold != number),
            tuple(each for each, fold in placed if fold == number),
        )
        for number in range(count)
    ]


def held_out(training: Sequence[AnnotatedDocument], testing: Sequence[AnnotatedDocument]) -> Fold:
    """One fold, whose training part has none of the test part's texts."""
    documents = (*training, *testing)
    texts = text_groups([annotated.document for annotated in documents])
    tested = set(texts[len(training) :])
    _warn_of_copies(documents, texts, "so none of them is trained on", only=tested)
    kept = [each for each, text in zip(training, texts, strict=False) if text not in tested]
    if not kept:
        remedy = "Give other documents to --test, or leave it out for cross-validation."
        raise CorpusError("every training document is also a test document", remedy)
    if dropped := len(training) - len(kept):
        _log.warning("%d training documents are also test documents, and are left out", dropped)
    return Fold(by_name(kept), by_name(testing))


def _warn_of_copies(
    documents: Sequence[AnnotatedDocument],
    texts: Sequence[int],
    consequence: str,
    only: set[int] | None = None,
) -> None:
    names_of: dict[int, set[str]] = {text: set() for text in sorted(only or texts)}
    for annotated, text in zip(documents, texts, strict=True):
        names_of.get(text, set()).add(annotated.document.name)
    copies = [sorted(names) for names in names_of.values() if len(names) > 1]
    for names in copies[:_MOST_WARNINGS]:
        _log.warning("%s have the same or nearly the same text, %s", ", ".join(names), consequence)
    if more := copies[_MOST_WARNINGS:]:
        _log.warning("and so do %d more groups of documents", len(more))
