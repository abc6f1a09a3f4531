"""Choosing an anchor in two stages (Beecher 2007, sections 4.3.1 to 4.3.3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from mln_bridging.knowledge.counts import (
    ADJACENT,
    GAPPED,
    LIKE,
    OR,
    POSSESSIVE,
    WORD,
    PatternCounts,
)

_ORDER_OF_MAGNITUDE = 10


class Evidence(NamedTuple):
    """The counts for one candidate C and the head B of a description."""

    proximity: int
    """The sum for "B C", "C B", "B * C" and "C * B" (Figure 3)."""
    frequency: int
    synonymy: int
    """The count of "B or C" (Figure 7)."""
    hypernymy: int
    """The count of "B like C"."""
    meronymy: int
    """The count of "C's B"."""

    @property
    def association(self) -> Fraction:
        """Relative mutual information (Figure 5)."""
        return Fraction(self.proximity, max(self.frequency, 1))

    @property
    def strongest_pattern(self) -> int:
        return max(self.synonymy, self.hypernymy, self.meronymy)


@dataclass(frozen=True)
class Selection:
    """The evidence for each candidate, the nearest first. Choices are indices into it."""

    evidence: tuple[Evidence, ...]

    @property
    def by_association(self) -> list[int]:
        """Stage I's ranking. Among equals, and so when all counts are zero, the nearest leads."""
        return sorted(range(len(self.evidence)), key=lambda at: -self.evidence[at].association)

    @property
    def competitors(self) -> list[int]:
        """The best of stage I and all within an order of magnitude of it, in stage I's order."""
        best = max((each.association for each in self.evidence), default=0)
        return [
            at
            for at in self.by_association
            if self.evidence[at].association * _ORDER_OF_MAGNITUDE >= best
        ]

    @property
    def ranking(self) -> list[int]:
        """The anchor first. Stage II reorders the competitors; its ties keep stage I's order."""
        competitors = sorted(self.competitors, key=lambda at: -self.evidence[at].strongest_pattern)
        return competitors + self.by_association[len(competitors) :]


def select_anchor(head: str, candidates: Sequence[str], counts: PatternCounts) -> Selection:
    """Weigh the candidates, given nearest first, for a description with this head."""
    return Selection(tuple(_evidence(head, candidate, counts) for candidate in candidates))


def _evidence(head: str, candidate: str, counts: PatternCounts) -> Evidence:
    return Evidence(
        proximity=sum(
            counts.count(pattern, head, candidate) + counts.count(pattern, candidate, head)
            for pattern in (ADJACENT, GAPPED)
        ),
        frequency=counts.count(WORD, candidate, None),
        synonymy=counts.count(OR, head, candidate),
        hypernymy=counts.count(LIKE, head, candidate),
        meronymy=counts.count(POSSESSIVE, candidate, head),
    )
