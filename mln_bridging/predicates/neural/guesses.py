"""What the language model says without any training."""

import numpy as np

from mln_bridging.predicates.neural.readings import readings
from mln_bridging.predicates.registry import WORDS, predicate
from mln_bridging.predicates.rich.siblings import neighbours
from mln_bridging.predicates.scene import Facts, Scene, of_pairs

_FAR_BEHIND = 8.0
_OUTLYING = 2


@predicate("cloze(anaphor, entity, real)", "[+w * s]: cloze(m, e, s) => isBridging(m, e)", (WORDS,))
def cloze(scene: Scene) -> Facts:
    """How well one of the entity's heads fills "ANAPHOR of the ...": 1 for the anaphor's best
    candidate, falling with the log-probability to 0.
    """
    if not len(pairs := scene.pairs):
        return of_pairs(pairs, np.zeros(0))
    scores, best = readings(scene).cloze[:, 0], np.full(len(scene.anaphors), -np.inf)
    np.maximum.at(best, pairs.anaphor, scores)
    return of_pairs(pairs, (1 + (scores - best[pairs.anaphor]) / _FAR_BEHIND).clip(min=0))


@predicate(
    "attention(anaphor, entity, real)", "[+w * s]: attention(m, e, s) => isBridging(m, e)", (WORDS,)
)
def attention(scene: Scene) -> Facts:
    """The square root of the entity's share of the attention between the anaphor and its
    candidates, averaged over the language model's heads.
    """
    if not len(scene.pairs):
        return of_pairs(scene.pairs, np.zeros(0))
    return of_pairs(scene.pairs, np.sqrt(readings(scene).mean_attention, dtype=float))


@predicate(
    "guessLikeness(anaphor, anaphor, real)",
    "[+w * s]: guessLikeness(m, n, s) => hasSameAntecedent(m, n)",
    (WORDS,),
)
def guess_likeness(scene: Scene) -> Facts:
    """How alike the language model's guesses at "of the ..." are for two anaphors: the cosine of
    its states at the masks. It holds for the same pairs as siblingCue.
    """
    first, second = neighbours(scene)
    if not len(first):
        return first, second, np.zeros(0)
    states = readings(scene).vectors[:, -1].astype(float)
    states -= states.mean(axis=1, keepdims=True)
    # A few dimensions dwarf the others, and say the same of every word.
    states[np.abs(states) > _OUTLYING * states.std(axis=1, keepdims=True)] = 0
    states /= np.linalg.norm(states, axis=1, keepdims=True) + 1e-9
    return first, second, np.einsum("pd,pd->p", states[first], states[second])
