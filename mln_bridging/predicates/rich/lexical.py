"""How the anaphor's words relate to a candidate's."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mln_bridging.predicates.reading import Reading, per_reading
from mln_bridging.predicates.registry import WORDS, predicate
from mln_bridging.predicates.rich.meanings import open_meanings
from mln_bridging.predicates.rich.tables import anaphor_mentions, of_cases
from mln_bridging.predicates.scene import Facts, Scene, numbers, of_pairs, truths

_MENTIONS_READ = 12
_STEM = 5


class Vocabulary(NamedTuple):
    """The words of an entity's mentions, and what WordNet adds to them."""

    heads: set[str]
    modifiers: set[str]
    content: set[str]
    stems: set[str]
    senses: set[str]
    above: set[str]
    parents: set[str]
    wholes: set[str]
    relatives: set[str]
    opposites: set[str]
    definition: set[str]
    context: set[str]
    """The words that govern its mentions."""


# Each relation holds if the anaphor's set, named first, meets the candidate's.
_RELATIONS = {
    "SameHead": ("heads", "heads"),
    "ModifiesAnaphor": ("modifiers", "heads"),
    "ModifiesEntity": ("heads", "modifiers"),
    "SharedModifier": ("modifiers", "modifiers"),
    "SharedWord": ("content", "content"),
    "HeadInEntity": ("heads", "content"),
    "HeadInAnaphor": ("content", "heads"),
    "SharedStem": ("stems", "stems"),
    "Synonym": ("senses", "senses"),
    "Hyponym": ("above", "senses"),
    "Hypernym": ("senses", "above"),
    "Sister": ("parents", "parents"),
    "Part": ("wholes", "senses"),
    "PartOfKind": ("wholes", "parents"),
    "Whole": ("senses", "wholes"),
    "Derived": ("relatives", "content"),
    "Opposite": ("opposites", "content"),
    "DefinedByEntity": ("definition", "heads"),
    "DefinesEntity": ("heads", "definition"),
    "SharedGovernor": ("context", "context"),
}


@per_reading
def _vocabularies(reading: Reading) -> list[Vocabulary]:
    return [_vocabulary(reading, entity) for entity in range(len(reading.document.entities))]


def _vocabulary(reading: Reading, entity: int) -> Vocabulary:
    document, meanings = reading.document, open_meanings(reading.knowledge.wordnet)
    chain = document.entities[entity].mentions
    indices = [m for m in chain if reading.phrases[m].word_class != "Pronoun"][:_MENTIONS_READ]
    mentions = [document.mentions[index] for index in indices]
    heads = {reading.phrases[index].lemma for index in indices} - {""}
    modifiers = {word for index in indices for word in reading.phrases[index].modifiers}
    content = {
        reading.lemma(at)
        for mention in mentions
        for at in range(mention.start, min(mention.end, mention.head + 8) + 1)
        if document.words[at].upos in ("NOUN", "PROPN", "ADJ", "NUM", "VERB")
        or (not document.words[at].upos and len(reading.forms[at]) > 3)
    } - {""}
    governors = (document.words[reading.first_conjunct(m.head)].head for m in mentions)
    known = [meanings.of(noun) for noun in _nouns(reading, entity)]
    families = [meanings.family(word) for word in heads | modifiers]
    return Vocabulary(
        heads,
        modifiers,
        content | heads,
        {word[:_STEM] for word in heads | modifiers if len(word) >= _STEM},
        _union(meaning.senses for meaning in known),
        _union(meaning.above for meaning in known),
        _union(meaning.parents for meaning in known),
        _union(meaning.wholes for meaning in known),
        _union(relatives for relatives, _ in families),
        _union(opposites for _, opposites in families),
        _union(meaning.definition for meaning in known) - heads,
        {reading.lemma(at) for at in governors if at >= 0} - {"", "be", "have"},
    )


def _nouns(reading: Reading, entity: int) -> tuple[str, ...]:
    """The heads to look up. WordNet's Cook or Bush says nothing about a person of that name."""
    chain = reading.document.entities[entity]
    wanted = ("Noun",) if chain.type == "person" else ("Noun", "Name")
    phrases = (reading.phrases[mention] for mention in chain.mentions)
    return tuple(dict.fromkeys(p.lemma for p in phrases if p.lemma and p.word_class in wanted))[:3]


def _union(sets: Iterable[frozenset[str]]) -> set[str]:
    return set().union(*sets)


def _entity_pairs(scene: Scene) -> list[tuple[int, int]]:
    ours = scene.reading.entity_of[anaphor_mentions(scene.pairs)]
    return list(zip(ours.tolist(), scene.pairs.entity.tolist(), strict=True))


@predicate(
    "lexicalLink(anaphor, entity, lexicalRelation)",
    "lexicalLink(m, e, DefinedByEntity) => isBridging(m, e)",
    needs=(WORDS,),
    constants=tuple(_RELATIONS),
)
def lexical_link(scene: Scene) -> Facts:
    """Each relation of the anaphor's words to the entity's, over all mentions of both. With
    Hyponym the anaphor is the narrower; with DefinedByEntity its gloss has the entity's head.
    """
    vocabularies, compared, cases = _vocabularies(scene.reading), _entity_pairs(scene), {}
    for name, fields in _RELATIONS.items():
        ours, theirs = ([getattr(each, field) for each in vocabularies] for field in fields)
        cases[name] = ~truths([ours[m].isdisjoint(theirs[e]) for m, e in compared])
    # Of course a word is its own synonym and sister.
    for name in ("SharedStem", "Synonym", "Sister", "HeadInEntity", "HeadInAnaphor"):
        cases[name] &= ~cases["SameHead"]
    return of_cases(scene.pairs, cases)


@predicate(
    "glossSimilarity(anaphor, entity, real)",
    "[+w * s]: glossSimilarity(m, e, s) => isBridging(m, e)",
    needs=(WORDS,),
)
def gloss_similarity(scene: Scene) -> Facts:
    """How much WordNet's definitions in and around the two nouns overlap, from 0 to 1."""
    from scipy.sparse import csr_array

    reading, meanings = scene.reading, open_meanings(scene.knowledge.wordnet)
    columns: dict[str, int] = {}
    cells = [
        (entity, columns.setdefault(word, len(columns)), weight / len(nouns) ** 0.5)
        for entity in range(len(scene.document.entities))
        for nouns in [_nouns(reading, entity)]
        for noun in nouns
        for word, weight in meanings.of(noun).profile.items()
    ]
    if not cells or not len(scene.pairs):
        return of_pairs(scene.pairs, np.zeros(len(scene.pairs)))
    entities, terms, weights = zip(*cells, strict=True)
    profiles = csr_array((weights, (entities, terms)), (len(scene.document.entities), len(columns)))
    ours = profiles[reading.entity_of[anaphor_mentions(scene.pairs)]]
    cosines = ours.multiply(profiles[scene.pairs.entity]).sum(axis=1)
    return of_pairs(scene.pairs, np.sqrt(cosines.clip(max=1)))


@predicate(
    "taxonomySimilarity(anaphor, entity, real)",
    "[+w * s]: taxonomySimilarity(m, e, s) => isBridging(m, e)",
    needs=(WORDS,),
)
def taxonomy_similarity(scene: Scene) -> Facts:
    """The share of their hypernyms that the first senses of the two nouns have in common."""
    reading, lexicon = scene.reading, scene.knowledge.lexicon
    nouns = (_nouns(reading, entity) for entity in range(len(scene.document.entities)))
    senses = (lexicon.senses(each[0]) if each else () for each in nouns)
    kinds = [set(lexicon.sense_kinds(each[0])) if each else set() for each in senses]
    shares = numbers(
        2 * len(kinds[m] & kinds[e]) / (len(kinds[m]) + len(kinds[e]) or 1)
        for m, e in _entity_pairs(scene)
    )
    return of_pairs(scene.pairs, shares)
