"""Scorers that are the mean of a few networks, each trained without a part of the documents."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mln_bridging.predicates.candidates import Pairs
from mln_bridging.predicates.reading import Indices
from mln_bridging.predicates.registry import Lesson, Scorer, State
from mln_bridging.predicates.rich.cues import UNIT
from mln_bridging.predicates.rich.network import Design, Network, Recipe, Slopes, Tables
from mln_bridging.predicates.scene import Facts, Scene


class Source(NamedTuple):
    """A table of evidence, whose part in a network's score is the value of one predicate."""

    read: Callable[[Scene], NDArray[Any]]
    spread: float | None = None
    """For the language model's output: the standard deviation that each column is given."""


class Material(NamedTuple):
    """The training documents as one set of tables. An item is what a batch is made of."""

    tables: Tables
    lesson_of_item: Indices
    batch: Callable[[Indices, np.random.Generator], tuple[Indices, Slopes]]
    """The rows of some items, and the slopes of their loss."""


class Committee(Scorer[Tables]):
    """It reads only the sources whose predicates the model uses, so an ablation blinds it too.

    The member that never saw a training document scores it, and all together score new ones.
    """

    sources: ClassVar[Mapping[str, Source]]
    """By predicate."""
    plain: ClassVar[Recipe]
    neural: ClassVar[Recipe]
    """The recipe for when it reads a language model."""
    inner_folds = 4

    @abstractmethod
    def material(self, lessons: Sequence[Lesson[Tables]]) -> Material | None:
        """None if there is nothing to learn from."""

    @abstractmethod
    def facts(self, network: Network, inputs: Tables, pairs: Pairs) -> dict[str, Facts]: ...

    def giving(self, predicates: Collection[str]) -> Self:
        chosen = copy.copy(self)
        chosen.variant = tuple(name for name in self.sources if name in predicates)
        return chosen

    def read(self, scene: Scene) -> Tables:
        if not scene.anaphors:
            return {name: np.zeros((0, 0)) for name in self.variant}
        return {name: self.sources[name].read(scene) for name in self.variant}

    def fit(self, lessons: Sequence[Lesson[Tables]], seed: int) -> State:
        return Network.mean_of(self._members(lessons, seed)).state()

    def score(self, state: State, inputs: Tables, pairs: Pairs) -> dict[str, Facts]:
        return self.facts(Network.of(state), inputs, pairs)

    def cross_fit(
        self, lessons: Sequence[Lesson[Tables]], seed: int
    ) -> tuple[State, list[dict[str, Facts]]]:
        members = self._members(lessons, seed)
        held_out = [
            self.facts(members[number % len(members)], lesson.inputs, lesson.pairs)
            for number, lesson in enumerate(lessons)
        ]
        return Network.mean_of(members).state(), held_out

    def _members(self, lessons: Sequence[Lesson[Tables]], seed: int) -> list[Network]:
        spreads = {name: source.spread for name, source in self.sources.items() if source.spread}
        recipe = self.neural if spreads.keys() & self.variant else self.plain
        return train_members(self.material(lessons), self.inner_folds, recipe, seed, spreads)


def train_members(
    material: Material | None, count: int, recipe: Recipe, seed: int, spreads: Mapping[str, float]
) -> list[Network]:
    """Member n never sees the lessons whose number is n modulo `count`."""
    if material is None or len(np.unique(parts := material.lesson_of_item % count)) < 2:
        return [Network.blank()]
    design = Design(material.tables, UNIT / recipe.gain, spreads)
    members, random = [], np.random.default_rng(seed)
    for part in range(count):
        plan = recipe.batches(np.flatnonzero(parts != part), random)
        batches = (material.batch(items, random) for items in plan)
        members.append(design.train(batches, len(plan), recipe, random))
    return members


def stacked(tables: Sequence[Tables]) -> Tables:
    return {name: np.concatenate([each[name] for each in tables]) for name in tables[0]}
