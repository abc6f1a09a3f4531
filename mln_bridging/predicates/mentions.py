"""Plain properties of the anaphor, and the same of the entity: the stuff of users' hypotheses.

An entity has each property at its mention nearest to the anaphor, so those predicates take both.
"""

from collections.abc import Callable, Iterable

import numpy as np

from mln_bridging.corpus.document import Layer
from mln_bridging.logic import Symbols
from mln_bridging.predicates.reading import DETERMINERS, ROLES, WORD_CLASSES, Reading
from mln_bridging.predicates.registry import TREES, TYPES, WORDS, predicate, register
from mln_bridging.predicates.scene import (
    Facts,
    Scene,
    of_anaphors,
    of_entities,
    of_lists,
)

ENTITY_TYPES = (
    *("Person", "Place", "Organization", "Object", "Event", "Time", "Substance", "Animal"),
    *("Plant", "Abstract"),
)


def _mention_property(
    name: str,
    kind: str,
    meaning: str,
    value: Callable[[Reading, int], str],
    sample: str,
    needs: tuple[Layer, ...],
    constants: Iterable[str] = (),
) -> None:
    def of_anaphor(scene: Scene) -> Facts:
        return of_anaphors(scene.pairs, [value(scene.reading, m) for m in scene.anaphors])

    def of_nearest(scene: Scene) -> Facts:
        mentions, rows = np.unique(scene.pairs.mention, return_inverse=True)
        values = Symbols.of([value(scene.reading, m) for m in mentions.tolist()])
        known = np.array([bool(name) for name in values.names], dtype=bool)[values.codes[rows]]
        pairs = scene.pairs
        codes = values.codes[rows][known]
        return pairs.anaphor[known], pairs.entity[known], Symbols(values.names, codes)

    register(
        f"anaphor{name}(anaphor, {kind})",
        f"The anaphor's {meaning}.",
        f"anaphor{name}(m, {sample}) ^ sentenceDistance(m, e, 0) => isBridging(m, e)",
        of_anaphor,
        needs,
        tuple(constants),
    )
    register(
        f"nearest{name}(anaphor, entity, {kind})",
        f"The {meaning} of the entity's nearest mention before the anaphor.",
        f"nearest{name}(m, e, {sample}) => isBridging(m, e)",
        of_nearest,
        needs,
        tuple(constants),
    )


def _relation(reading: Reading, mention: int) -> str:
    head = reading.first_conjunct(reading.document.mentions[mention].head)
    return reading.document.words[head].deprel


def _governor(reading: Reading, mention: int) -> str:
    head = reading.first_conjunct(reading.document.mentions[mention].head)
    governor = reading.document.words[head].head
    return reading.lemma(governor) if governor >= 0 else ""


_mention_property(
    "Head", "word", "head lemma", lambda r, m: r.phrases[m].lemma, '"city"', needs=(WORDS,)
)
_mention_property(
    "WordClass",
    "wordClass",
    "word class",
    lambda r, m: r.phrases[m].word_class,
    "Name",
    needs=(TREES,),
    constants=WORD_CLASSES,
)
_mention_property(
    "Determiner",
    "determiner",
    "determiner",
    lambda r, m: r.phrases[m].determiner,
    "Definite",
    needs=(WORDS,),
    constants=DETERMINERS,
)
_mention_property(
    "Number",
    "number",
    "grammatical number",
    lambda r, m: "Plural" if r.phrases[m].is_plural else "Singular",
    "Plural",
    needs=(TREES,),
    constants=("Singular", "Plural"),
)
_mention_property(
    "Role",
    "role",
    "grammatical role",
    lambda r, m: r.phrases[m].role,
    "Subject",
    needs=(TREES,),
    constants=ROLES,
)
_mention_property(
    "Relation", "relation", "Universal Dependencies relation", _relation, '"obl"', needs=(TREES,)
)
_mention_property("Governor", "word", "governing lemma", _governor, '"buy"', needs=(WORDS, TREES))


@predicate(
    "anaphorModifier(anaphor, word)",
    'anaphorModifier(m, "other") ^ isSameHead(m, e) => isBridging(m, e)',
    needs=(WORDS,),
)
def anaphor_modifier(scene: Scene) -> Facts:
    """The lemma of each adjective, number or noun before the anaphor's head."""
    modifiers = (scene.reading.phrases[anaphor].modifiers for anaphor in scene.anaphors)
    return of_lists(range(len(scene.anaphors)), modifiers)


@predicate(
    "entityModifier(entity, word)",
    "anaphorModifier(m, x) ^ entityModifier(e, x) => isBridging(m, e)",
    needs=(WORDS,),
)
def entity_modifier(scene: Scene) -> Facts:
    """The lemma of each adjective, number or noun before the head of any of its mentions."""
    pool, phrases = scene.pairs.pool.tolist(), scene.reading.phrases
    chains = (scene.document.entities[entity].mentions for entity in pool)
    return of_lists(pool, ([w for m in chain for w in phrases[m].modifiers] for chain in chains))


@predicate("entityHead(entity, word)", 'entityHead(e, "city") => isBridging(m, e)', needs=(WORDS,))
def entity_head(scene: Scene) -> Facts:
    """The head lemma of each of the entity's mentions that is no pronoun."""
    pool = scene.pairs.pool.tolist()
    return of_lists(pool, map(scene.reading.entity_lemmas.__getitem__, pool))


def _types(scene: Scene, entities: Iterable[int]) -> list[str]:
    return [scene.document.entities[entity].type.capitalize() for entity in entities]


@predicate(
    "anaphorType(anaphor, entityType)",
    "anaphorType(m, t) ^ entityType(e, t) => isBridging(m, e)",
    needs=(TYPES,),
    constants=ENTITY_TYPES,
)
def anaphor_type(scene: Scene) -> Facts:
    """The type that the corpus gives the anaphor."""
    return of_anaphors(scene.pairs, _types(scene, scene.reading.entity_of[scene.pairs.anaphors]))


@predicate(
    "entityType(entity, entityType)",
    "anaphorType(m, +s) ^ entityType(e, +t) => isBridging(m, e)",
    needs=(TYPES,),
    constants=ENTITY_TYPES,
)
def entity_type(scene: Scene) -> Facts:
    """The type that the corpus gives the entity."""
    return of_entities(scene.pairs, _types(scene, scene.pairs.pool))


@predicate("isNamed(entity)", "isNamed(e) => isBridging(m, e)", needs=(TREES,))
def is_named(scene: Scene) -> Facts:
    """Some mention of the entity is a proper name."""
    names = [phrase.word_class == "Name" for phrase in scene.reading.phrases]
    named = scene.reading.entity_of[np.array(names, dtype=bool)]
    return of_entities(scene.pairs, np.isin(scene.pairs.pool, named))
