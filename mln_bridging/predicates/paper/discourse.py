"""Evidence about the whole document (section 5.2): global salience and related anaphors."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import combinations

import numpy as np

from mln_bridging.predicates.candidates import Mask
from mln_bridging.predicates.paper.patterns import preposition_matrix
from mln_bridging.predicates.paper.scaling import normalised
from mln_bridging.predicates.reading import Reading, per_reading
from mln_bridging.predicates.registry import TREES, WORDS, predicate
from mln_bridging.predicates.scene import Facts, Scene, of_entities, truths


@per_reading
def title_entities(reading: Reading) -> Mask:
    """For each entity, whether one of its heads is in the title, or else the first sentence."""
    document = reading.document
    if not document.title:
        in_first = reading.entity_of[reading.sentence_of == 0]
        return np.isin(np.arange(len(document.entities)), in_first)
    words = set(re.findall(r"\w+", document.title.lower()))
    words |= {reading.knowledge.morphology.lemma(word, "n") for word in words}
    return truths(words.intersection(lemmas) for lemmas in reading.entity_lemmas)


@predicate(
    "predictedGlobalAnte(entity)", "predictedGlobalAnte(e) => isBridging(m, e)", needs=(WORDS,)
)
def predicted_global_antecedent(scene: Scene) -> Facts:
    """The entity is in the title, and has the highest sum of preposition pattern scores with all
    the anaphors (equation 3).
    """
    pool = scene.pairs.pool
    salience = sum(map(normalised, preposition_matrix(scene)), np.zeros(len(pool)))
    is_top = normalised(salience.round(9)) == 1.0
    return of_entities(scene.pairs, is_top & title_entities(scene.reading)[pool])


def sharing(keys: Iterable[Hashable]) -> Facts:
    """The pairs of anaphors, the earlier first, that have the same key. None is no key."""
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        if key is not None:
            groups[key].append(position)
    pairs = [pair for group in groups.values() for pair in combinations(group, 2)]
    return tuple(np.array(pairs, dtype=np.intp).reshape(-1, 2).T)


@predicate(
    "conjunction(anaphor, anaphor)", "conjunction(m, n) => hasSameAntecedent(m, n)", needs=(TREES,)
)
def conjunction(scene: Scene) -> Facts:
    """The two anaphors, the earlier first, are conjoined."""
    mentions = scene.document.mentions
    return sharing(scene.reading.first_conjunct(mentions[m].head) for m in scene.anaphors)


@predicate(
    "sameHead(anaphor, anaphor)", "sameHead(m, n) => hasSameAntecedent(m, n)", needs=(WORDS,)
)
def same_head(scene: Scene) -> Facts:
    """The two anaphors, the earlier first, have the same head."""
    return sharing(scene.reading.phrases[m].lemma or None for m in scene.anaphors)
