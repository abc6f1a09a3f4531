"""Features 3 to 8 of Table 3."""

from collections import defaultdict

from mln_bridging.corpus.document import NO_HEAD
from mln_bridging.predicates.classes import CLASSES, entity_classes, mention_class
from mln_bridging.predicates.paper.scaling import Scores, relative, top_ranked
from mln_bridging.predicates.reading import Reading
from mln_bridging.predicates.registry import TREES, TYPES, WORDS, predicate
from mln_bridging.predicates.scene import (
    Facts,
    Scene,
    numbers,
    of_anaphors,
    of_entities,
    of_pairs,
    truths,
)

_SHARES_SUBJECT = ("conj", "xcomp")


@predicate("isPartOf(anaphor, entity)", "isPartOf(m, e) => isBridging(m, e)", needs=(WORDS,))
def is_part_of(scene: Scene) -> Facts:
    """Feature 3: in WordNet the anaphor is a meronym of the entity, its hyponym or hypernym."""
    reading, lexicon = scene.reading, scene.knowledge.lexicon
    found = truths(
        reading.is_nominal(anaphor)
        and any(
            lexicon.is_part_of(reading.phrases[anaphor].lemma, whole)
            for whole in reading.entity_lemmas[entity]
        )
        for anaphor, entity, _ in scene.each_pair()
    )
    return of_pairs(scene.pairs, found)


@predicate(
    "anaphorClass(anaphor, class)",
    "anaphorClass(m, RolePerson) ^ entityClass(e, Org) => isBridging(m, e)",
    needs=(WORDS, TYPES),
    constants=CLASSES,
)
def anaphor_class(scene: Scene) -> Facts:
    """Feature 4: the anaphor's semantic class."""
    return of_anaphors(scene.pairs, [mention_class(scene.reading, m) for m in scene.anaphors])


@predicate(
    "entityClass(entity, class)",
    "anaphorClass(m, +a) ^ entityClass(e, +b) => isBridging(m, e)",
    needs=(WORDS, TYPES),
    constants=CLASSES,
)
def entity_class(scene: Scene) -> Facts:
    """Feature 4: the entity's semantic class."""
    classes = entity_classes(scene.reading)
    return of_entities(scene.pairs, [classes[entity] for entity in scene.pairs.pool])


@predicate(
    "classPair(anaphor, entity, classes)",
    "classPair(m, e, +c) => isBridging(m, e)",
    needs=(WORDS, TYPES),
)
def class_pair(scene: Scene) -> Facts:
    """Both classes as one constant, such as RolePerson_Org, for the pairwise models."""
    theirs = entity_classes(scene.reading)
    ours = {anaphor: mention_class(scene.reading, anaphor) for anaphor in scene.anaphors}
    return of_pairs(scene.pairs, [f"{ours[m]}_{theirs[e]}" for m, e, _ in scene.each_pair()])


def document_spans(scene: Scene) -> Scores:
    """For each pair, the share of the text from the entity's first sentence to its last."""
    sentence_of, document = scene.reading.sentence_of, scene.document
    spans = numbers(
        sentence_of[entity.mentions[-1]] - sentence_of[entity.mentions[0]] + 1
        for entity in document.entities
    )
    return spans[scene.pairs.entity] / max(len(document.sentence_starts), 1)


@predicate("docSpan(anaphor, entity, real)", "[+w * s]: docSpan(m, e, s) => isBridging(m, e)")
def doc_span(scene: Scene) -> Facts:
    """Feature 5: how much of the text the entity's mentions span, from 0 to 1 among the local
    candidates.
    """
    return of_pairs(scene.pairs, relative(scene.pairs, document_spans(scene)))


@predicate(
    "isTopRelativeRankDocSpan(anaphor, entity)",
    "isTopRelativeRankDocSpan(m, e) => isBridging(m, e)",
)
def is_top_doc_span(scene: Scene) -> Facts:
    """No local candidate has a higher docSpan, and some have a lower."""
    return of_pairs(scene.pairs, top_ranked(scene.pairs, document_spans(scene)))


@predicate(
    "isSameHead(anaphor, entity)", "[-w]: isSameHead(m, e) => isBridging(m, e)", needs=(WORDS,)
)
def is_same_head(scene: Scene) -> Facts:
    """Feature 6: a mention of the entity has the anaphor's head."""
    phrases, lemmas = scene.reading.phrases, scene.reading.entity_lemmas
    found = truths(phrases[m].lemma in lemmas[e] for m, e, _ in scene.each_pair())
    return of_pairs(scene.pairs, found)


@predicate(
    "isPremodOverlap(anaphor, entity)", "isPremodOverlap(m, e) => isBridging(m, e)", needs=(WORDS,)
)
def is_premod_overlap(scene: Scene) -> Facts:
    """Feature 7: the entity's head is a noun before the anaphor's, as in "equipment market"."""
    reading, document = scene.reading, scene.document
    nouns = {
        anaphor: {
            reading.lemma(position)
            for position in reading.modifier_positions(document.mentions[anaphor])
            if document.words[position].upos in ("", "NOUN", "PROPN")
        }
        for anaphor in scene.anaphors
    }
    lemmas = reading.entity_lemmas
    found = truths(nouns[m].intersection(lemmas[e]) for m, e, _ in scene.each_pair())
    return of_pairs(scene.pairs, found)


@predicate(
    "isCoArgument(anaphor, entity)", "[-w]: isCoArgument(m, e) => isBridging(m, e)", needs=(TREES,)
)
def is_co_argument(scene: Scene) -> Facts:
    """Feature 8: the entity and the anaphor are subject and object of one clause."""
    reading = scene.reading
    clauses = [_clause(reading, index) for index in range(len(scene.document.mentions))]
    arguments = defaultdict(set)
    for mention, clause in zip(scene.document.mentions, clauses, strict=True):
        arguments[clause].add(mention.entity)
    other_role = {"Subject": "Object", "Object": "Subject"}
    found = truths(
        clauses[m][1] in other_role and e in arguments[clauses[m][0], other_role[clauses[m][1]]]
        for m, e, _ in scene.each_pair()
    )
    return of_pairs(scene.pairs, found)


def _clause(reading: Reading, mention: int) -> tuple[int, str]:
    """The verb whose subject is the subject of the mention's clause, and the mention's role."""
    words, children = reading.document.words, reading.document.children
    verb = words[reading.first_conjunct(reading.document.mentions[mention].head)].head
    while (
        verb != NO_HEAD
        and words[verb].deprel in _SHARES_SUBJECT
        and NO_HEAD < words[verb].head < verb
        and not any(words[child].deprel.startswith("nsubj") for child in children[verb])
    ):
        verb = words[verb].head
    return verb, reading.phrases[mention].role
