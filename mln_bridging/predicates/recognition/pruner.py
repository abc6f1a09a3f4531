"""A cheap recogniser that drops unlikely mentions before the encoder and the solver see them."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from mln_bridging.predicates.reading import Indices, Reading, per_reading
from mln_bridging.predicates.recognition.tables import form_table, labelled, word_table
from mln_bridging.predicates.registry import State
from mln_bridging.predicates.rich.committee import train_members
from mln_bridging.predicates.rich.network import Floats, Network, Recipe, Tables
from mln_bridging.predicates.scene import Scene
from mln_bridging.settings import CandidateSettings

PRUNER = "pruner"

_MEMBERS = 3
_RECIPE = Recipe(16, batch=128, epochs=3, rate=0.005, decay=0.5, dropout=0.2, input_dropout=0.1)


def fit_pruner(
    readings: Sequence[Reading], anaphors: Sequence[Collection[int]], recall: float, seed: int
) -> tuple[State, list[tuple[int, ...]]]:
    """The pruner, and the mentions of each text that are kept by a fit that never saw it.

    `recall` is the share to keep of those anaphors that are the first mention of their entity.
    """
    described = list(map(_first_mentions, readings))
    labels = [np.isin(ms, list(gold)) for (ms, _), gold in zip(described, anaphors, strict=True)]
    material = labelled([tables for _, tables in described], labels)
    members = train_members(material, _MEMBERS, _RECIPE, seed, {})
    scores = [_scores(members[n % len(members)], each) for n, (_, each) in enumerate(described)]
    true = sorted(s for own, gold in zip(scores, labels, strict=True) for s in own[gold].tolist())
    dropped = math.floor((1 - recall) * len(true) + 1e-9)
    threshold = true[dropped] if true and recall < 1 else -1e9
    state = Network.mean_of(members).state() | {"threshold": np.array([threshold])}
    kept = (
        mentions[own >= threshold] for (mentions, _), own in zip(described, scores, strict=True)
    )
    return state, [tuple(mentions.tolist()) for mentions in kept]


def prune(state: State, reading: Reading) -> tuple[int, ...]:
    """The mentions that may be anaphors."""
    mentions, tables = _first_mentions(reading)
    return tuple(mentions[_scores(Network.of(state), tables) >= state["threshold"]].tolist())


@per_reading
def _first_mentions(reading: Reading) -> tuple[Indices, Tables]:
    """Those that have an entity before them."""
    mentions = [entity.mentions[0] for entity in reading.document.entities[1:]]
    scene = Scene(reading, mentions, CandidateSettings(window=0))
    return np.array(mentions, dtype=np.intp), scene.cached("first mentions", _describe)


def _describe(scene: Scene) -> Tables:
    return {"form": form_table(scene), "words": word_table(scene)}


def _scores(network: Network, tables: Tables) -> Floats:
    return network.score(sum(network.sums(tables).values(), network.bias))
