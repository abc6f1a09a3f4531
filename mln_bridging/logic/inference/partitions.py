"""Exact choices in a small cluster whose pairs all reward agreement.

Each subset of the members is worth the rewards inside it plus its best common label. The best
partition into subsets is an optimum: should two of them take one label, that only adds rewards.
"""

from functools import cache

import numpy as np

from mln_bridging.logic.arrays import Array, Floats, Ints
from mln_bridging.logic.grounding.clusters import Cluster


def best_choices(cluster: Cluster, scores: Array, rewards: Floats, none_agrees: bool) -> list[int]:
    """The slot of each member. Dead slots, and the last of `scores`, must be minus infinity."""
    own = scores[cluster.slots]
    size = len(own)
    totals = np.zeros((1 << size, own.shape[1]), dtype=own.dtype)
    for member in range(size):
        np.add(totals[: 1 << member], own[member], out=totals[1 << member : 2 << member])
    if not none_agrees:
        totals[_crowds(size), 0] = -np.inf
    worth = totals.max(axis=1) + cluster.inside @ rewards

    # best[s] is the worth of the best partition of s. The last member is only needed in the whole.
    best = worth[: 1 << size - 1].copy()
    for member in range(1, size - 1):
        parts, rests, starts = _splits(member)
        best[1 << member : 2 << member] = np.maximum.reduceat(worth[parts] + best[rests], starts)

    chosen, left = [0] * size, (1 << size) - 1
    while left:
        part = left
        if left & left - 1:
            parts, rests = _splits_of(left)
            part = int(parts[(worth[parts] + best[rests]).argmax()])
        slots = cluster.slots[:, totals[part].argmax()].tolist()
        chosen = [slots[i] if part >> i & 1 else slot for i, slot in enumerate(chosen)]
        left ^= part
    return chosen


@cache
def _crowds(size: int) -> Ints:
    """The subsets with more than one member."""
    return (np.bitwise_count(np.arange(1 << size)) > 1).nonzero()[0]


@cache
def _splits_of(subset: int) -> tuple[Ints, Ints]:
    """Every part of a subset that holds its last member, and what each part leaves."""
    rests = np.arange(1 << subset.bit_length() - 1)
    rests = rests[rests & ~subset == 0][::-1]
    return subset ^ rests, rests


@cache
def _splits(member: int) -> tuple[Ints, Ints, Ints]:
    """The splits of all subsets that end in `member`, and where those of each subset start."""
    parts, rests = zip(*map(_splits_of, range(1 << member, 2 << member)), strict=True)
    starts = np.cumsum([0, *map(len, parts[:-1])])
    return np.concatenate(parts), np.concatenate(rests), starts
