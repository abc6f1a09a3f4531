"""Micro-averaged precision, recall and F1 of the relation types."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from mln_bridging.corpus import AnnotatedDocument
from mln_bridging.evaluation.outcomes import Outcome, Verdict
from mln_bridging.evaluation.statistics import ratio, ratio_interval


class _Counts(NamedTuple):
    """By relation type."""

    right: Counter[str]
    predicted: Counter[str]
    gold: Counter[str]


def relation_figures(
    outcomes: Mapping[str, Sequence[Outcome]], documents: Sequence[AnnotatedDocument], seed: int
) -> dict[str, Any]:
    """Empty if there are no gold types or no predicted ones.

    `given_link` scores the types of the gold links, `predicted_link` those of the model's links
    whether right or wrong, and `joint` counts a type as right only on a right link.
    """

    def count(types: Callable[[Outcome], Sequence[str]], *, joint: bool = False) -> list[_Counts]:
        return [_count(outcomes[each.document.name], each, types, joint) for each in documents]

    def summed(counts: Sequence[_Counts]) -> _Counts:
        return _Counts(*(sum(column, Counter[str]()) for column in zip(*counts, strict=True)))

    if not any(annotated.antecedents.relations for annotated in documents):
        return {}
    figures = {}
    given, predicted = (
        count(lambda each: each.relations_given_link),
        count(lambda each: each.relations),
    )
    if (total := summed(given)).predicted:
        figures["given_link"] = _micro(given, seed)
    if summed(predicted).predicted:
        figures["predicted_link"] = _micro(predicted, seed)
        figures["joint"] = _micro(count(lambda each: each.relations, joint=True), seed)
    if total.predicted:
        names = sorted(total.gold | total.predicted)
        figures["by_type"] = {n: f_measure(*(counts[n] for counts in total)) for n in names}
    return figures


def _count(
    outcomes: Sequence[Outcome],
    annotated: AnnotatedDocument,
    types: Callable[[Outcome], Sequence[str]],
    needs_link: bool,
) -> _Counts:
    counts = _Counts(Counter(), Counter(), Counter())
    for outcome in outcomes:
        gold = annotated.antecedents.relations.get(outcome.anaphor, ())
        if not gold and outcome.verdict != Verdict.SPURIOUS:
            continue  # Its link has no label, so no type is right or wrong.
        counts.gold.update(gold)
        counts.predicted.update(types(outcome))
        if outcome.verdict == Verdict.RIGHT or not needs_link:
            counts.right.update(set(gold).intersection(types(outcome)))
    return counts


def _micro(documents: Sequence[_Counts], seed: int) -> dict[str, Any]:
    totals = [[counts.total() for counts in document] for document in documents]
    doubled = [2 * right for right, _, _ in totals]
    both = [predicted + gold for _, predicted, gold in totals]
    figures = f_measure(*map(sum, zip(*totals, strict=True)))
    return figures | {"interval": ratio_interval(doubled, both, seed)}


def f_measure(right: int, predicted: int, gold: int) -> dict[str, Any]:
    return {
        "precision": ratio(right, predicted),
        "recall": ratio(right, gold),
        "f1": ratio(2 * right, predicted + gold),
        "gold": gold,
    }
