"""How often two words stand in a pattern, such as "the windows of the center"."""

from mln_bridging.knowledge.counts.default import open_counts
from mln_bridging.knowledge.counts.memory import combine
from mln_bridging.knowledge.counts.names import open_gazetteer
from mln_bridging.knowledge.counts.patterns import (
    ADJACENT,
    GAPPED,
    LIKE,
    OBJECT,
    OR,
    POSSESSIVE,
    PREPOSITIONS,
    SUBJECT,
    WORD,
    PatternCounts,
    name_key,
)
from mln_bridging.knowledge.counts.trees import document_counts
from mln_bridging.knowledge.counts.vocabulary import Vocabulary, open_vocabulary

__all__ = [
    "ADJACENT",
    "GAPPED",
    "LIKE",
    "OBJECT",
    "OR",
    "POSSESSIVE",
    "PREPOSITIONS",
    "SUBJECT",
    "WORD",
    "PatternCounts",
    "Vocabulary",
    "combine",
    "document_counts",
    "name_key",
    "open_counts",
    "open_gazetteer",
    "open_vocabulary",
]
