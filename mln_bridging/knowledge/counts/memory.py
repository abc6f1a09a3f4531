"""Counts that are held in memory, and sums of counts."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from mln_bridging.knowledge.counts.patterns import ANY, Key, PatternCounts


class MemoryCounts:
    def __init__(self, pairs: Mapping[Key, int]) -> None:
        self._counts: Counter[Key] = Counter()
        for (pattern, left, right), count in pairs.items():
            for key in {(pattern, one, other) for one in (left, ANY) for other in (right, ANY)}:
                self._counts[key] += count

    @cached_property
    def identity(self) -> str:
        return _digest(sorted(self._counts.items()))

    def count(self, pattern: str, left: str | None, right: str | None) -> int:
        if ANY in (left, right):
            return 0
        return self._counts.get((pattern, left or ANY, right or ANY), 0)


@dataclass(frozen=True)
class _Sum:
    parts: tuple[PatternCounts, ...]

    @property
    def identity(self) -> str:
        return _digest(sorted(part.identity for part in self.parts))

    def count(self, pattern: str, left: str | None, right: str | None) -> int:
        total = 0
        for part in self.parts:
            total += part.count(pattern, left, right)
        return total


def combine(*counts: PatternCounts) -> PatternCounts:
    """The counts of several texts taken together."""
    return _Sum(counts)


def _digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]
