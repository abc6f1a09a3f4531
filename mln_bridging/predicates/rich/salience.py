"""How near and how prominent a candidate is at the anaphor's place in the text."""

import numpy as np
from numpy.typing import NDArray

from mln_bridging.logic import Symbols
from mln_bridging.predicates.candidates import Mask
from mln_bridging.predicates.paper.discourse import title_entities
from mln_bridging.predicates.reading import Indices
from mln_bridging.predicates.registry import TREES, predicate
from mln_bridging.predicates.rich.forms import headings, nesting, preposition
from mln_bridging.predicates.rich.tables import (
    anaphor_mentions,
    codes_of,
    first_of_each_anaphor,
    of_cases,
)
from mln_bridging.predicates.scene import Facts, Scene, of_pairs, per_scene, truths

BANDS = ("Same", "Previous", "Two", "Near", "Far", "Remote")
PROMINENCES = (
    *("Latest", "LatestOutermost", "LatestSubject", "SubjectHere", "SubjectBefore", "OpensBefore"),
    *("EndsBefore", "InHeading", "InTitle", "InOpening", "MostMentioned", "TopicOfSegment"),
    *("Singleton", "JustIntroduced", "ReturnsSoon", "NeverReturns"),
    *("LatestOfItsType", "TopicOfItsType", "Owner", "RecentOwner", "AlsoAnaphor"),
)
_BAND_STARTS = (1, 2, 3, 5, 10)
_SEGMENT = 8
"""The sentences after which a mention counts half toward the topic of the segment."""


def _totals(scene: Scene, half_life: float) -> NDArray[np.float64]:
    """For each pair, the entity's earlier mentions, each fading with the sentences since."""
    reading, pairs = scene.reading, scene.pairs
    totals, result = np.zeros(len(scene.document.entities)), np.zeros(len(pairs))
    done, then = 0, 0
    for anaphor, block in zip(scene.anaphors, pairs.blocks, strict=True):
        now = reading.sentence_of[anaphor]
        totals *= 0.5 ** ((now - then) / half_life)
        ages = now - reading.sentence_of[done:anaphor]
        np.add.at(totals, reading.entity_of[done:anaphor], 0.5 ** (ages / half_life))
        result[block], done, then = totals[pairs.entity[block]], anaphor, now
    return result


@per_scene
def _segment_totals(scene: Scene) -> NDArray[np.float64]:
    return _totals(scene, _SEGMENT)


def _is_highest(scene: Scene, values: NDArray[np.float64] | Indices) -> Mask:
    highest = np.zeros(len(scene.anaphors))
    np.maximum.at(highest, scene.pairs.anaphor, values)
    return first_of_each_anaphor(scene.pairs, values == highest[scene.pairs.anaphor])


def _leads_its_type(scene: Scene, values: NDArray[np.float64] | Indices) -> Mask:
    """For each pair, whether no candidate of the entity's type has a higher value."""
    types = codes_of(entity.type for entity in scene.document.entities)[scene.pairs.entity] + 1
    highest = np.full((len(scene.anaphors), types.max(initial=0) + 1), -np.inf)
    np.maximum.at(highest, (scene.pairs.anaphor, types), values)
    return np.asarray(values == highest[scene.pairs.anaphor, types])


def _has_mention(scene: Scene, among: Mask, sentences: Indices) -> Mask:
    """For each pair, whether one of these mentions is the entity's and in the given sentence."""
    reading, size = scene.reading, len(scene.document.entities)
    keys = (reading.sentence_of * size + reading.entity_of)[among]
    return np.isin(sentences * size + scene.pairs.entity, keys)


@predicate(
    "distanceBand(anaphor, entity, band)",
    "anaphorKind(m, +k) ^ distanceBand(m, e, +b) => isBridging(m, e)",
    constants=BANDS,
)
def distance_band(scene: Scene) -> Facts:
    """How many sentences back the entity was last mentioned: 0, 1, 2, 3 to 4, 5 to 9, or more."""
    bands = np.searchsorted(_BAND_STARTS, scene.sentence_distances, side="right")
    return of_pairs(scene.pairs, Symbols(BANDS, bands))


@predicate("logRecency(anaphor, entity, real)", "[-w * r]: logRecency(m, e, r) => isBridging(m, e)")
def log_recency(scene: Scene) -> Facts:
    """The logarithm of 1 + recencyRank."""
    return of_pairs(scene.pairs, np.log1p(scene.pairs.rank))


@predicate(
    "logWordDistance(anaphor, entity, real)",
    "[-w * d]: logWordDistance(m, e, d) => isBridging(m, e)",
)
def log_word_distance(scene: Scene) -> Facts:
    """The logarithm of 1 + the words between the entity's nearest mention and the anaphor."""
    spans = np.array([(m.start, m.end) for m in scene.document.mentions]).reshape(-1, 2)
    gaps = spans[anaphor_mentions(scene.pairs), 0] - spans[scene.pairs.mention, 1] - 1
    return of_pairs(scene.pairs, np.log1p(gaps.clip(min=0)))


@predicate("activation(anaphor, entity, real)", "[+w * a]: activation(m, e, a) => isBridging(m, e)")
def activation(scene: Scene) -> Facts:
    """The logarithm of 1 + the entity's earlier mentions, each counting half for every sentence
    since.
    """
    return of_pairs(scene.pairs, np.log1p(_totals(scene, 1)))


@predicate(
    "segmentSalience(anaphor, entity, real)",
    "[+w * s]: segmentSalience(m, e, s) => isBridging(m, e)",
)
def segment_salience(scene: Scene) -> Facts:
    """Like activation, but a mention counts half only after eight sentences."""
    return of_pairs(scene.pairs, np.log1p(_segment_totals(scene)))


@predicate(
    "logChainLength(anaphor, entity, real)", "[w * n]: logChainLength(m, e, n) => isBridging(m, e)"
)
def log_chain_length(scene: Scene) -> Facts:
    """The logarithm of the entity's number of mentions in the whole document."""
    return of_pairs(scene.pairs, np.log(scene.reading.chain_lengths[scene.pairs.entity]))


@predicate(
    "prominence(anaphor, entity, prominenceKind)",
    "prominence(m, e, SubjectBefore) => isBridging(m, e)",
    needs=(TREES,),
    constants=PROMINENCES,
)
def prominence(scene: Scene) -> Facts:
    """Each way in which the entity stands out. Here is the anaphor's sentence, Before the one
    before it, and InHeading means the last heading above it. An Owner is somewhere a possessor or
    follows "of", and AlsoAnaphor holds of another mention that is to be resolved.
    """
    reading, pairs = scene.reading, scene.pairs
    sentence_of, anaphors = reading.sentence_of, anaphor_mentions(pairs)
    here, lengths = sentence_of[anaphors], reading.chain_lengths[pairs.entity]
    is_subject = truths(phrase.role == "Subject" for phrase in reading.phrases)
    is_owner = truths(
        phrase.role == "Possessor" or preposition(reading, mention) == "of"
        for phrase, mention in zip(reading.phrases, scene.document.mentions, strict=True)
    )
    outermost = np.equal(nesting(reading), 0)
    anywhere = np.ones(len(sentence_of), dtype=bool)
    is_heading = headings(reading)
    last_heading = np.maximum.accumulate(np.where(is_heading, np.arange(len(is_heading)), -1))
    ends = np.array([(e.mentions[0], e.mentions[-1]) for e in scene.document.entities], dtype=int)
    first, last = ends.reshape(-1, 2)[pairs.entity].T
    cases = (
        pairs.rank == 0,
        first_of_each_anaphor(pairs, outermost[pairs.mention]),
        first_of_each_anaphor(pairs, is_subject[pairs.mention]),
        _has_mention(scene, is_subject, here),
        _has_mention(scene, is_subject, here - 1),
        _has_mention(scene, np.diff(sentence_of, prepend=-1) > 0, here - 1),
        _has_mention(scene, np.diff(sentence_of, append=-1) != 0, here - 1),
        _has_mention(scene, anywhere, np.r_[-1, last_heading][here]),
        title_entities(reading)[pairs.entity],
        sentence_of[first] <= 1,
        _is_highest(scene, lengths),
        _is_highest(scene, _segment_totals(scene)),
        lengths == 1,
        first == pairs.mention,
        _has_mention(scene, anywhere, here + 1) | _has_mention(scene, anywhere, here + 2),
        last < anaphors,
        _leads_its_type(scene, -pairs.rank),
        _leads_its_type(scene, _segment_totals(scene)),
        np.isin(pairs.entity, reading.entity_of[is_owner]),
        np.any([_has_mention(scene, is_owner, here - back) for back in range(3)], axis=0),
        np.isin(pairs.entity, reading.entity_of[pairs.anaphors]),
    )
    return of_cases(pairs, dict(zip(PROMINENCES, cases, strict=True)))
