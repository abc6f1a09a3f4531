"""Splitting a corpus into training and test documents."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mln_bridging.corpus import AnnotatedDocument
from mln_bridging.errors import CorpusError

_log = logging.getLogger(__name__)


class Fold(NamedTuple):
    training: tuple[AnnotatedDocument, ...]
    testing: tuple[AnnotatedDocument, ...]


def by_name(documents: Sequence[AnnotatedDocument]) -> tuple[AnnotatedDocument, ...]:
    """An order that does not depend on the order in which files were given."""
    return tuple(sorted(documents, key=lambda annotated: annotated.document.name))


def cross_validation(documents: Sequence[AnnotatedDocument], count: int, seed: int) -> list[Fold]:
    """Folds by document. Two annotations of one text, which share a name, stay together."""
    names = sorted({annotated.document.text_name for annotated in documents})
    if len(names) < count:
        fewer = f", or use --set folds={len(names)}" if len(names) > 1 else ""
        raise CorpusError(
            f"{count} folds need at least {count} documents, and the corpus has {len(names)}",
            f"Give more documents{fewer}.",
        )
    numbers = np.random.default_rng(seed).permutation(len(names)) % count
    fold_of, ordered = dict(zip(names, numbers.tolist(), strict=True)), by_name(documents)
    return [
        Fold(
            tuple(each for each in ordered if fold_of[each.document.text_name] != number),
            tuple(each for each in ordered if fold_of[each.document.text_name] == number),
        )
        for number in range(count)
    ]


def held_out(training: Sequence[AnnotatedDocument], testing: Sequence[AnnotatedDocument]) -> Fold:
    """One fold, whose training part has none of the test part's texts."""
    tested = {annotated.document.text_name for annotated in testing}
    kept = [annotated for annotated in training if annotated.document.text_name not in tested]
    if not kept:
        remedy = "Give other documents to --test, or leave it out for cross-validation."
        raise CorpusError("every training document is also a test document", remedy)
    if dropped := len(training) - len(kept):
        _log.warning("%d training documents are also test documents, and are left out", dropped)
    return Fold(by_name(kept), by_name(testing))
