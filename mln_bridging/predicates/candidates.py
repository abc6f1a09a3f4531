"""Choosing the entities that may be an anaphor's antecedent (Hou et al., sections 4.2 and 6.3)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mln_bridging.predicates import wordlists
from mln_bridging.predicates.classes import entity_classes, mention_class
from mln_bridging.predicates.reading import Indices, Reading, per_reading
from mln_bridging.settings import CandidateSettings

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Pairs:
    """A document's anaphors, and one row for each with each of its candidates, nearest first."""

    anaphors: Indices
    """Mention indices, ascending."""
    anaphor: Indices
    """The row's anaphor, as a position in `anaphors`."""
    entity: Indices
    mention: Indices
    """The entity's nearest mention that starts before the anaphor or encloses it."""
    rank: Indices
    """How many other entities are nearer."""
    is_local: Mask
    """False for a candidate that only the shared pool admits."""

    def __len__(self) -> int:
        return len(self.entity)

    @cached_property
    def pool(self) -> Indices:
        """Every entity that is some anaphor's candidate, ascending."""
        return np.unique(self.entity)

    @cached_property
    def blocks(self) -> list[slice]:
        """Each anaphor's rows."""
        bounds = np.searchsorted(self.anaphor, np.arange(len(self.anaphors) + 1))
        return [slice(start, end) for start, end in pairwise(bounds.tolist())]

    def mentions_and_entities(self) -> Iterator[tuple[int, int]]:
        return zip(self.anaphors[self.anaphor].tolist(), self.entity.tolist(), strict=True)

    def rows(self, anaphor: Indices, entity: Indices) -> Indices:
        """The row of each given pair, or -1 where it is no candidate."""
        if not len(self):
            return np.full(len(entity), -1, dtype=np.intp)
        keys = self.anaphor.astype(np.int64) << 32 | self.entity
        wanted = anaphor.astype(np.int64) << 32 | entity
        order = np.argsort(keys)
        found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        return np.where(keys[found] == wanted, found, -1)


def latest_mentions(reading: Reading, anaphors: Sequence[int]) -> Iterator[Indices]:
    """For each anaphor in turn, every other entity's latest mention before it, or -1."""
    latest = np.full(len(reading.document.entities), -1, dtype=np.intp)
    done = 0
    for anaphor in anaphors:
        np.maximum.at(latest, reading.entity_of[done:anaphor], np.arange(done, anaphor))
        done = anaphor
        others = latest.copy()
        others[reading.entity_of[anaphor]] = -1
        yield others


def select_candidates(
    reading: Reading, anaphors: Sequence[int], settings: CandidateSettings
) -> Pairs:
    salient = _salient(reading, settings)
    pool = np.zeros(len(reading.document.entities), dtype=bool)
    if settings.shared:
        for anaphor, earlier in _earlier(reading, anaphors):
            local = _local(reading, anaphor, earlier, salient, settings)
            pool[reading.entity_of[earlier[local]]] = True
    blocks = [np.zeros((4, 0), dtype=np.intp)]
    for position, (anaphor, earlier) in enumerate(_earlier(reading, anaphors)):
        local = _local(reading, anaphor, earlier, salient, settings)
        ranks = np.flatnonzero(local | pool[reading.entity_of[earlier]])
        blocks.append(
            np.stack([np.full_like(ranks, position), earlier[ranks], ranks, local[ranks]])
        )
    positions, mentions, ranks, is_local = np.concatenate(blocks, axis=1)
    indices = np.array(anaphors, dtype=np.intp)
    return Pairs(indices, positions, reading.entity_of[mentions], mentions, ranks, is_local > 0)


def why_not_local(reading: Reading, anaphor: int, entity: int, settings: CandidateSettings) -> str:
    """What keeps an entity from an anaphor's local candidates; empty if nothing does."""
    if entity == reading.entity_of[anaphor]:
        return "it is the anaphor's own entity"
    [(_, earlier)] = _earlier(reading, [anaphor])
    ours = reading.entity_of[earlier] == entity
    if not ours.any():
        return "it is not mentioned before the anaphor"
    salient = _salient(reading, settings)
    if not _in_reach(reading, anaphor, earlier, salient, settings)[ours].any():
        return "it is outside the window"
    if _local(reading, anaphor, earlier, salient, settings)[ours].any():
        return ""
    if is_set_anaphor(reading, anaphor) and not plural_entities(reading)[entity]:
        return "the plural filter for set anaphors drops it"
    return "the class filter for sequence adjectives drops it"


def is_set_anaphor(reading: Reading, anaphor: int) -> bool:
    phrase = reading.phrases[anaphor]
    return phrase.word_class in ("Pronoun", "Number") or phrase.lemma in wordlists.SET_PRONOUNS


def is_sequence_anaphor(reading: Reading, anaphor: int) -> bool:
    mention = reading.document.mentions[anaphor]
    return not wordlists.SEQUENCE_ADJECTIVES.isdisjoint(reading.forms[mention.start : mention.head])


@per_reading
def plural_entities(reading: Reading) -> Mask:
    is_plural = [phrase.is_plural for phrase in reading.phrases]
    return np.bincount(reading.entity_of, is_plural, len(reading.document.entities)) > 0


def _earlier(reading: Reading, anaphors: Sequence[int]) -> Iterator[tuple[int, Indices]]:
    """Each anaphor with the latest mention of every earlier entity, nearest first.

    The nearest ends last before the anaphor, and is the longest that does. Mentions that enclose
    the anaphor follow the others of its sentence.
    """
    document = reading.document
    ends = np.array([mention.end for mention in document.mentions], dtype=np.intp)
    for anaphor, latest in zip(anaphors, latest_mentions(reading, anaphors), strict=True):
        earlier = np.sort(latest[latest >= 0])
        encloses = ends[earlier] >= document.mentions[anaphor].start
        before_sentence = document.sentence_starts[reading.sentence_of[anaphor]] - 0.5
        places = np.where(encloses, before_sentence, ends[earlier])
        yield anaphor, earlier[np.argsort(-places, kind="stable")]


def _salient(reading: Reading, settings: CandidateSettings) -> Mask:
    lengths = reading.chain_lengths
    longest = np.argsort(-lengths, kind="stable")[: math.ceil(settings.salient * len(lengths))]
    return np.isin(np.arange(len(lengths)), longest[: settings.salient_limit])


def _in_reach(
    reading: Reading, anaphor: int, earlier: Indices, salient: Mask, settings: CandidateSettings
) -> Mask:
    distances = reading.sentence_of[anaphor] - reading.sentence_of[earlier]
    reach: Mask = distances <= (math.inf if settings.window is None else settings.window)
    reach[: settings.nearest] = True
    return reach | salient[reading.entity_of[earlier]]


def _local(
    reading: Reading, anaphor: int, earlier: Indices, salient: Mask, settings: CandidateSettings
) -> Mask:
    local = _in_reach(reading, anaphor, earlier, salient, settings)
    if not settings.filters:
        return local
    entities, kept = reading.entity_of[earlier], local.copy()
    if is_set_anaphor(reading, anaphor):
        kept &= plural_entities(reading)[entities]
    if is_sequence_anaphor(reading, anaphor):
        kept &= np.array(entity_classes(reading))[entities] == mention_class(reading, anaphor)
    # A filter that leaves nothing has misread the anaphor.
    return kept if kept.any() else local
