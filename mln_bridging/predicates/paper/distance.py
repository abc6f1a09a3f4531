"""Table 1's hidden predicates, and those that say where a candidate stands."""

import numpy as np

from mln_bridging.predicates.candidates import latest_mentions
from mln_bridging.predicates.registry import predicate, register
from mln_bridging.predicates.scene import Facts, Scene, of_pairs

register(
    "isBridging(anaphor, entity)",
    "The entity is the anaphor's antecedent. These atoms are the model's answer.",
    "|e : isBridging(m, e)| <= 1.",
)
register(
    "hasSameAntecedent(anaphor, anaphor)",
    "The two anaphors are siblings. Formulas f3 to f6 tie this to isBridging.",
    "sameHead(m, n) => hasSameAntecedent(m, n)",
)


@predicate(
    "hasPairDistance(entity, anaphor, int)",
    "hasPairDistance(e, m, d) ^ d > 0 ^ d < 3 => isBridging(m, e)",
)
def pair_distance(scene: Scene) -> Facts:
    """One more than the sentences between the entity's nearest earlier mention and the anaphor.
    It is -1 for an entity with no such mention, and for the anaphor's own. Every pair has one.
    """
    pool, sentence_of = scene.pairs.pool, scene.reading.sentence_of
    distances = np.empty((len(scene.anaphors), len(pool)), dtype=np.intp)
    for position, latest in enumerate(latest_mentions(scene.reading, scene.anaphors)):
        between = sentence_of[scene.anaphors[position]] - sentence_of[latest[pool]]
        distances[position] = np.where(latest[pool] >= 0, between + 1, -1)
    anaphors = np.repeat(np.arange(len(distances)), len(pool))
    return np.tile(pool, len(distances)), anaphors, distances.ravel()


@predicate(
    "hasPairDistanceInverse(entity, anaphor, real)",
    "[+w * d]: hasPairDistanceInverse(e, m, d) => isBridging(m, e)",
)
def pair_distance_inverse(scene: Scene) -> Facts:
    """1 / hasPairDistance, for the candidates that come first."""
    return scene.pairs.entity, scene.pairs.anaphor, 1 / (1 + scene.sentence_distances)


@predicate("isCandidate(anaphor, entity)", "isBridging(m, e) => isCandidate(m, e).")
def is_candidate(scene: Scene) -> Facts:
    """The entity comes first, and is a local candidate or in the shared pool."""
    return scene.pairs.anaphor, scene.pairs.entity


@predicate("isLocalCandidate(anaphor, entity)", "isLocalCandidate(m, e) => isBridging(m, e)")
def is_local_candidate(scene: Scene) -> Facts:
    """The entity is in the anaphor's own window or is salient, and passes its filters."""
    return of_pairs(scene.pairs, scene.pairs.is_local)
