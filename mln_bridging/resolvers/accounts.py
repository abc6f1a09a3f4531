"""What a document's answer scores, and what other answers would cost."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from mln_bridging.resolvers.resolution import Resolution


@dataclass(frozen=True)
class Alternative:
    """The best answer in which the anaphor is forced to take a given entity."""

    changes: Mapping[str, float] = field(default_factory=dict)
    """How each formula's contribution differs from the free answer's."""
    moved: Mapping[int, int | None] = field(default_factory=dict)
    """The other anaphors that change their antecedent with it."""
    impossible_by: tuple[str, ...] = ()

    @property
    def loss(self) -> float | None:
        return None if self.impossible_by else 0.0 - sum(self.changes.values())


@dataclass(frozen=True)
class Account:
    objective: float
    contributions: Mapping[str, float]
    """Each formula's part of the whole document's objective."""
    alternatives: Mapping[int, Alternative]


def differences(before: Mapping[str, float], after: Mapping[str, float]) -> dict[str, float]:
    changes = {
        label: after.get(label, 0.0) - before.get(label, 0.0) for label in {**before, **after}
    }
    return {label: change for label, change in changes.items() if abs(change) > 1e-9}


def independent_account(resolution: Resolution, anaphor: int, entities: Iterable[int]) -> Account:
    """The account of a resolver that decides each anaphor on its own."""
    board, wanted = resolution.scoreboard, set(entities)
    chosen = {
        other: dict(option.reasons)
        for other, entity in resolution.antecedents.items()
        for option in board.options(other, 0, also=[entity])
    }
    totals: Counter[str] = Counter()
    for reasons in chosen.values():
        totals.update(reasons)
    alternatives = {
        option.entity: Alternative(
            differences(chosen.get(anaphor, {}), dict(option.reasons)),
            impossible_by=(option.forbidden_by,) if option.forbidden_by else (),
        )
        for option in board.options(anaphor, 0, also=wanted)
    }
    return Account(sum(totals.values()), dict(totals), alternatives)
