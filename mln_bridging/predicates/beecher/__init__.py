"""The heuristics of Beecher (2007), section 4."""

from mln_bridging.predicates.beecher.anchors import Evidence, Selection, select_anchor
from mln_bridging.predicates.beecher.candidates import Candidate, CandidateFinder
from mln_bridging.predicates.beecher.descriptions import (
    Classification,
    DescriptionClass,
    classify_descriptions,
    is_definite_description,
)
from mln_bridging.predicates.beecher.discourse_new import HEURISTICS, discourse_new_cues
from mln_bridging.predicates.beecher.same_head import same_head_antecedents

__all__ = [
    "HEURISTICS",
    "Candidate",
    "CandidateFinder",
    "Classification",
    "DescriptionClass",
    "Evidence",
    "Selection",
    "classify_descriptions",
    "discourse_new_cues",
    "is_definite_description",
    "same_head_antecedents",
    "select_anchor",
]
