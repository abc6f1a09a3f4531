"""The five features of Poesio et al. (2004), Table 2."""

import numpy as np

from mln_bridging.predicates.candidates import Mask
from mln_bridging.predicates.paper.patterns import pattern_counts, query_words
from mln_bridging.predicates.reading import Reading
from mln_bridging.predicates.registry import WORDS, predicate
from mln_bridging.predicates.scene import Facts, Scene, numbers, of_entities, of_pairs

_LOCAL_SENTENCES = 5


@predicate(
    "ofPatternDistance(anaphor, entity, real)",
    "[-w * d]: ofPatternDistance(m, e, d) => isBridging(m, e)",
    needs=(WORDS,),
)
def of_pattern_distance(scene: Scene) -> Facts:
    """Poesio's Google distance: 1 / (1 + the count of "anaphor of entity")."""
    counts, words = pattern_counts(scene.reading), query_words(scene.reading)
    phrases = scene.reading.phrases
    hits = numbers(
        sum(counts.count("of", phrases[anaphor].lemma, word) for word in words[entity])
        for anaphor, entity, _ in scene.each_pair()
    )
    return of_pairs(scene.pairs, 1 / (1 + hits))


@predicate(
    "wordNetCloseness(anaphor, entity, real)",
    "[+w * s]: wordNetCloseness(m, e, s) => isBridging(m, e)",
    needs=(WORDS,),
)
def wordnet_closeness(scene: Scene) -> Facts:
    """Poesio's WordNet distance: 1 / (1 + the shortest path between the heads); 0 without one."""
    reading, closeness = scene.reading, scene.knowledge.lexicon.closeness
    values = numbers(
        max(
            [closeness(reading.phrases[anaphor].lemma, w) for w in reading.entity_lemmas[entity]],
            default=0.0,
        )
        for anaphor, entity, _ in scene.each_pair()
    )
    return of_pairs(scene.pairs, values)


@predicate(
    "sentenceDistance(anaphor, entity, int)",
    "sentenceDistance(m, e, d) ^ d <= 1 => isBridging(m, e)",
)
def sentence_distance(scene: Scene) -> Facts:
    """Poesio's utterance distance: sentences back to the entity's nearest mention, from 0."""
    return of_pairs(scene.pairs, scene.sentence_distances)


def opens_sentence(reading: Reading) -> Mask:
    """For each mention, whether it is the first in its sentence."""
    return np.not_equal(np.diff(reading.sentence_of, prepend=-1), 0)


@predicate("isLocalFirstMention(anaphor, entity)", "isLocalFirstMention(m, e) => isBridging(m, e)")
def is_local_first_mention(scene: Scene) -> Facts:
    """The entity is the first one mentioned in the anaphor's sentence or one of the five before."""
    reading, pairs = scene.reading, scene.pairs
    openers = np.flatnonzero(opens_sentence(reading))
    found = np.zeros(len(pairs), dtype=bool)
    for anaphor, block in zip(scene.anaphors, pairs.blocks, strict=True):
        is_recent = reading.sentence_of[openers] >= reading.sentence_of[anaphor] - _LOCAL_SENTENCES
        recent = openers[is_recent & (openers < anaphor)]
        found[block] = np.isin(pairs.entity[block], reading.entity_of[recent])
    return of_pairs(pairs, found)


@predicate("isGlobalFirstMention(entity)", "isGlobalFirstMention(e) => isBridging(m, e)")
def is_global_first_mention(scene: Scene) -> Facts:
    """The entity is the first one mentioned in some sentence of the document."""
    openers = scene.reading.entity_of[opens_sentence(scene.reading)]
    return of_entities(scene.pairs, np.isin(scene.pairs.pool, openers))
