"""The small connected sets of members that weighted agreement pairs form."""

from dataclasses import dataclass

import numpy as np

from mln_bridging.logic.arrays import Floats, Ints, components, group, ranges
from mln_bridging.logic.grounding.pairs import Pairs

# A cluster's subsets are listed, so its cost doubles with each member.
MAX_MEMBERS = 11


@dataclass(frozen=True)
class Cluster:
    """`slots` has a row for each block and a column for each label, with -1 where there is none.

    `inside[s, j]` is 1 if subset `s`, read as bits, holds both members of the pair `pairs[j]`.
    """

    blocks: Ints
    slots: Ints
    pairs: Ints
    inside: Floats


def find_clusters(pairs: Pairs, m: Ints, n: Ints) -> tuple[list[Cluster], bool]:
    """The clusters of the pairs (m, n), and whether they cover all of them."""
    roots = components(pairs.size, m, n)
    clusters, edges = [], group(roots[m])
    for root, own in edges.items():
        if len(members := (roots == root).nonzero()[0]) > MAX_MEMBERS:
            continue
        rows, slots = ranges(pairs.starts[members], pairs.lengths[members])
        labels, columns = np.unique(pairs.labels[slots], return_inverse=True)
        table = np.full((len(members), len(labels)), -1)
        table[rows, columns] = slots
        both = 1 << members.searchsorted(m[own]) | 1 << members.searchsorted(n[own])
        inside = np.arange(1 << len(members))[:, None] & both == both
        clusters.append(Cluster(pairs.blocks[members], table, own, inside * 1.0))
    return clusters, len(clusters) == len(edges)
