"""Where anaphors and entities stand in the text, and how prominent an entity is."""

import numpy as np

from mln_bridging.predicates.paper.discourse import title_entities
from mln_bridging.predicates.registry import WORDS, predicate
from mln_bridging.predicates.scene import Facts, Scene, of_anaphors, of_entities, of_pairs


@predicate("recencyRank(anaphor, entity, int)", "recencyRank(m, e, r) ^ r < 3 => isBridging(m, e)")
def recency_rank(scene: Scene) -> Facts:
    """How many other entities have a mention that ends nearer before the anaphor."""
    return of_pairs(scene.pairs, scene.pairs.rank)


@predicate("isInside(anaphor, entity)", "isInside(m, e) => isBridging(m, e)")
def is_inside(scene: Scene) -> Facts:
    """The anaphor lies inside the entity's nearest mention."""
    ends = np.array([mention.end for mention in scene.document.mentions], dtype=np.intp)
    pairs = scene.pairs
    return of_pairs(pairs, ends[pairs.mention] >= ends[pairs.anaphors[pairs.anaphor]])


@predicate("ownEntity(anaphor, entity)", "ownEntity(n, e) ^ isAnaphor(n) => !isBridging(m, e)")
def own_entity(scene: Scene) -> Facts:
    """The anaphor is a mention of the entity, which is another anaphor's candidate."""
    entities = scene.reading.entity_of[scene.pairs.anaphors]
    is_candidate = np.isin(entities, scene.pairs.pool)
    return np.flatnonzero(is_candidate), entities[is_candidate]


@predicate(
    "anaphorSentence(anaphor, int)",
    "m != n ^ anaphorSentence(m, s) ^ anaphorSentence(n, s) => hasSameAntecedent(m, n)",
)
def anaphor_sentence(scene: Scene) -> Facts:
    """The number of the anaphor's sentence, from 1."""
    return of_anaphors(scene.pairs, scene.reading.sentence_of[scene.pairs.anaphors] + 1)


@predicate("firstSentence(entity, int)", "firstSentence(e, s) ^ s <= 2 => isBridging(m, e)")
def first_sentence(scene: Scene) -> Facts:
    """The number of the sentence that first mentions the entity, from 1."""
    firsts = [scene.document.entities[entity].mentions[0] for entity in scene.pairs.pool]
    return of_entities(scene.pairs, scene.reading.sentence_of[firsts] + 1)


@predicate("chainLength(entity, int)", "chainLength(e, n) ^ n >= 5 => isBridging(m, e)")
def chain_length(scene: Scene) -> Facts:
    """How often the document mentions the entity."""
    return of_entities(scene.pairs, scene.reading.chain_lengths[scene.pairs.pool])


@predicate("isInTitle(entity)", "isInTitle(e) => isBridging(m, e)", needs=(WORDS,))
def is_in_title(scene: Scene) -> Facts:
    """The title, or else the first sentence, mentions the entity."""
    return of_entities(scene.pairs, title_entities(scene.reading)[scene.pairs.pool])


@predicate("genre(anaphor, genreName)", "genre(m, +g) ^ isInTitle(e) => isBridging(m, e)")
def genre(scene: Scene) -> Facts:
    """The genre of the anaphor's document, as the corpus spells it, such as "news"."""
    return of_anaphors(scene.pairs, [scene.document.genre] * len(scene.anaphors))
