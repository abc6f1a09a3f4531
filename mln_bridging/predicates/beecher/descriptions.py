"""Beecher's three classes of definite description."""

from enum import StrEnum
from typing import NamedTuple

from mln_bridging.corpus.document import Document
from mln_bridging.predicates.beecher.discourse_new import discourse_new_cues
from mln_bridging.predicates.beecher.same_head import same_head_antecedents


class DescriptionClass(StrEnum):
    DISCOURSE_NEW = "discourse-new"
    SAME_HEAD = "same-head"
    BRIDGING = "bridging"


class Classification(NamedTuple):
    kind: DescriptionClass
    cues: tuple[str, ...] = ()
    """The heuristics that found a description discourse-new."""
    antecedent: int | None = None
    """The mention whose head a same-head description repeats."""


def is_definite_description(document: Document, mention: int) -> bool:
    """Whether the mention begins with the definite article (Beecher's footnote 1)."""
    start, end, *_ = document.mentions[mention]
    return start < end and document.words[start].form.lower() == "the"


def classify_descriptions(document: Document) -> dict[int, Classification]:
    """The class of each definite description. What no heuristic claims is bridging (4.3)."""
    antecedents = same_head_antecedents(document)

    def classify(mention: int) -> Classification:
        if cues := discourse_new_cues(document, mention):
            return Classification(DescriptionClass.DISCOURSE_NEW, cues)
        if mention in antecedents:
            return Classification(DescriptionClass.SAME_HEAD, antecedent=antecedents[mention])
        return Classification(DescriptionClass.BRIDGING)

    return {
        mention: classify(mention)
        for mention in range(len(document.mentions))
        if is_definite_description(document, mention)
    }
