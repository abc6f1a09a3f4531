"""The baseline that takes the nearest preceding entity."""

from collections.abc import Iterable, Sequence

from mln_bridging.corpus import Document
from mln_bridging.predicates.candidates import Pairs
from mln_bridging.predicates.registry import Predicate
from mln_bridging.resolvers.base import Resolver
from mln_bridging.resolvers.resolution import Resolution, Scoreboard


class RecencyResolver(Resolver[Pairs]):
    needs_training = False

    def predicates(self) -> Iterable[Predicate]:
        return ()

    def prepare(self, document: Document, anaphors: Sequence[int]) -> Pairs:
        return self.gatherer.case(document, anaphors).pairs

    def decide(self, prepared: Pairs) -> Resolution:
        anaphors, nearness = prepared.anaphors, 1 / (1 + prepared.rank[:, None])
        board = Scoreboard(anaphors[prepared.anaphor], prepared.entity, ("nearness",), nearness)
        return Resolution({anaphor: board.best(anaphor) for anaphor in anaphors.tolist()}, board)
