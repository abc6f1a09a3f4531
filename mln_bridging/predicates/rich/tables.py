"""Small helpers for predicates whose last argument is one of a few named cases."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mln_bridging.logic import Symbols
from mln_bridging.predicates.candidates import Mask, Pairs
from mln_bridging.predicates.reading import Indices
from mln_bridging.predicates.scene import Facts


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def anaphor_mentions(pairs: Pairs) -> Indices:
    """Each pair's anaphor, as a mention index."""
    return pairs.anaphors[pairs.anaphor]


def of_cases(pairs: Pairs, cases: Mapping[str, Mask]) -> Facts:
    """An atom for each case that holds of a pair."""
    codes, rows = np.nonzero(np.stack(list(cases.values())))
    return pairs.anaphor[rows], pairs.entity[rows], Symbols(tuple(cases), codes)


def of_case_lists(pairs: Pairs, names: Sequence[str], lists: Iterable[Iterable[str]]) -> Facts:
    """The same from each pair's list of cases."""
    numbers = {name: number for number, name in enumerate(names)}
    found = [(row, numbers[name]) for row, cases in enumerate(lists) for name in cases]
    rows, codes = np.array(found, dtype=np.intp).reshape(-1, 2).T
    return pairs.anaphor[rows], pairs.entity[rows], Symbols(tuple(names), codes)


def codes_of(values: Iterable[str]) -> Indices:
    """Numbers that are equal where the values are, and -1 for an empty value."""
    numbers = {"": -1}
    return np.array([numbers.setdefault(v, len(numbers)) for v in values], dtype=np.intp)


def first_of_each_anaphor(pairs: Pairs, holds: Mask) -> Mask:
    """Keeps only the nearest of each anaphor's candidates for which something holds."""
    rows = np.flatnonzero(holds)
    _, firsts = np.unique(pairs.anaphor[rows], return_index=True)
    return np.isin(np.arange(len(pairs)), rows[firsts])
