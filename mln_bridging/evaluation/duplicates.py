"""Finding documents with the same or nearly the same text, whatever their names."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from mln_bridging.corpus import Document
from mln_bridging.corpus.identity import LEAST_TRIGRAMS, SHARED_TRIGRAMS, text_key, trigram_hashes


def text_groups(documents: Sequence[Document]) -> list[int]:
    """For each document, the position of the first that is a copy or an excerpt of its text."""
    parent = list(range(len(documents)))

    def root(number: int) -> int:
        while parent[number] != number:
            parent[number] = parent[parent[number]]
            number = parent[number]
        return number

    for pair in _duplicate_pairs(documents) if documents else ():
        first, second = sorted(map(root, pair))
        parent[second] = first
    return list(map(root, range(len(documents))))


def _duplicate_pairs(documents: Sequence[Document]) -> Iterator[tuple[int, int]]:
    first: dict[str, int] = {}
    trigrams = []
    for n, document in enumerate(documents):
        if (original := first.setdefault(text_key(document), n)) != n:
            yield original, n
        trigrams.append(trigram_hashes(document) if original == n else np.zeros(0, np.uint32))
    sizes = np.array([len(own) for own in trigrams])
    _, columns, counts = np.unique(
        np.concatenate(trigrams), return_inverse=True, return_counts=True
    )
    rows, needed = np.repeat(np.arange(len(sizes)), sizes), SHARED_TRIGRAMS * sizes
    # Few texts have enough of their trigrams anywhere else, and only those are compared.
    elsewhere = np.bincount(rows, counts[columns] > 1, len(sizes))
    has = csr_array((np.ones(len(rows), np.int32), (rows, columns)), (len(sizes), len(counts) + 1))
    holders = has.T.tocsr()
    for n in np.flatnonzero((elsewhere >= needed) & (sizes >= LEAST_TRIGRAMS)).tolist():
        shared = has[[n]] @ holders
        yield from ((n, other) for other in shared.indices[shared.data >= needed[n]].tolist())
