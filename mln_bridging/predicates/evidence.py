"""Computing a model's predicates for documents, each one cached on its own."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from mln_bridging.cache import Cache, code_version, digest
from mln_bridging.corpus.document import Document, Layer
from mln_bridging.files import cache_directory
from mln_bridging.knowledge.sources import Knowledge
from mln_bridging.predicates.candidates import Pairs
from mln_bridging.predicates.reading import Reading
from mln_bridging.predicates.registry import Antecedents, Lesson, Predicate, Scorer, State
from mln_bridging.predicates.scene import Facts, Scene
from mln_bridging.settings import Settings

_log = logging.getLogger(__name__)
# The models of one run share each document's reading, for as long as the document lives.
_readings: WeakKeyDictionary[Document, dict[object, Reading]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Case:
    """All that a model knows about one document. It holds no answers, and can be sent anywhere."""

    key: str
    pairs: Pairs
    facts: dict[str, Facts]
    inputs: dict[str, Any]
    """What each scorer prepared."""


def evidence_cache(settings: Settings) -> Cache:
    return Cache(cache_directory() / "evidence" if settings.cache else None)


class Gatherer:
    """Makes cases with the given predicates."""

    def __init__(self, predicates: Iterable[Predicate], settings: Settings) -> None:
        self.predicates = [predicate for predicate in predicates if predicate.source]
        self.settings, self.cache = settings, evidence_cache(settings)
        self.knowledge = Knowledge(settings.knowledge)

    def reading(self, document: Document) -> Reading:
        readings = _readings.setdefault(document, {})
        key = self.knowledge.identity, self.cache
        if key not in readings:
            # Predicates learn of anaphors from the scene alone, so recognition cannot see gold.
            readings[key] = Reading(replace(document, anaphors=()), self.knowledge, self.cache)
        return readings[key]

    def case(self, document: Document, anaphors: Sequence[int]) -> Case:
        scene = Scene(self.reading(document), anaphors, self.settings.candidates)
        facts, inputs = {}, {}
        for predicate in self.predicates:
            source = predicate.source
            assert source is not None
            if isinstance(source, Scorer):
                if source.name not in inputs:
                    inputs[source.name] = self._cached(source.name, source.prepare, scene)
            elif predicate.is_custom:
                facts[predicate.name] = source(scene)
            else:
                facts[predicate.name] = self._cached(predicate.name, source, scene)
        return Case(scene.key, scene.pairs, facts, inputs)

    def warn_of_missing_layers(self, documents: Sequence[Document]) -> None:
        for layer in Layer:
            lacking = sum(layer not in document.layers for document in documents)
            affected = sorted(p.name for p in self.predicates if layer in p.needs)
            if lacking and affected:
                warn_of_missing_layer(layer, lacking, len(documents), affected)

    def _cached(self, name: str, compute: Any, scene: Scene) -> Any:
        key = digest(scene.key, code_version(compute.__module__))
        return self.cache.fetch(name, key, partial(compute, scene))


def warn_of_missing_layer(layer: Layer, lacking: int, total: int, affected: Sequence[str]) -> None:
    consequence = {
        Layer.WORDS: "Figures without words are not comparable with the paper's.",
        Layer.TREES: "Lend trees with --trees, or parse with --set corpus.parse=true.",
        Layer.TYPES: "",
    }[layer]
    _log.warning(
        "%s",
        f"there are no {layer} in {lacking} of {total} documents, so these predicates know less "
        f"or nothing there: {', '.join(affected)}. {consequence}".rstrip(),
    )


@dataclass(frozen=True)
class Scorers:
    """A model's fitted predicates."""

    scorers: tuple[Scorer[Any], ...]
    states: Mapping[str, State]

    @classmethod
    def among(cls, predicates: Iterable[Predicate]) -> "Scorers":
        sources = {p.source.name: p.source for p in predicates if isinstance(p.source, Scorer)}
        return cls(tuple(sources[name] for name in sorted(sources)), {})

    def fit(
        self, cases: Sequence[Case], answers: Sequence[Antecedents], seed: int, cache: Cache
    ) -> tuple["Scorers", list[dict[str, Facts]]]:
        """The fitted scorers, and the cross-fitted facts for each training case."""
        labels = [sorted((m, sorted(gold)) for m, gold in each.items()) for each in answers]
        training = digest([case.key for case in cases], labels, seed)
        states: dict[str, State] = {}
        held_out: list[dict[str, Facts]] = [{} for _ in cases]
        for scorer in self.scorers:
            lessons = [
                Lesson(case.inputs[scorer.name], case.pairs, gold)
                for case, gold in zip(cases, answers, strict=True)
            ]
            key = digest(training, code_version(scorer.__module__))
            state, found = cache.fetch(scorer.name, key, partial(scorer.cross_fit, lessons, seed))
            states[scorer.name] = {name: np.asarray(array) for name, array in state.items()}
            for facts, more in zip(held_out, found, strict=True):
                facts |= more
        return replace(self, states=states), held_out

    def facts(self, case: Case) -> dict[str, Facts]:
        found: dict[str, Facts] = {}
        for scorer in self.scorers:
            found |= scorer.score(self.states[scorer.name], case.inputs[scorer.name], case.pairs)
        return found
