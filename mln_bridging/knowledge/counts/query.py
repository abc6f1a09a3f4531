"""Everything that a store knows about a pair of words."""

from typing import NamedTuple

from mln_bridging.knowledge.counts.lexicon import Lexicon
from mln_bridging.knowledge.counts.patterns import (
    NAME_KINDS,
    OBJECT,
    PREPOSITIONS,
    SEARCHES,
    SUBJECT,
    PatternCounts,
    name_key,
)


class Finding(NamedTuple):
    pattern: str
    left: str
    right: str
    together: int
    left_with_any: int
    any_with_right: int


def find_pair(counts: PatternCounts, lexicon: Lexicon, one: str, other: str) -> list[Finding]:
    """Each pattern in which two words, as a user types them, were seen in either order."""
    keys = []
    for left, right in ((one, other), (other, one)):
        noun, verb = lexicon.search_key(left.split()), lexicon.morphology.lemma(left, "v")
        dependent = _dependent_key(right, lexicon)
        keys += [(pattern, noun, dependent) for pattern in PREPOSITIONS]
        keys += [(pattern, verb, dependent) for pattern in (SUBJECT, OBJECT)]
        keys += [(pattern, noun, lexicon.search_key(right.split())) for pattern in SEARCHES]
    return [
        Finding(
            pattern,
            left,
            right,
            together,
            counts.count(pattern, left, None),
            counts.count(pattern, None, right),
        )
        for pattern, left, right in dict.fromkeys(keys)
        if (together := counts.count(pattern, left, right))
    ]


def _dependent_key(word: str, lexicon: Lexicon) -> str:
    if word in map(name_key, NAME_KINDS):
        return word
    if lexicon[word].tag == "Y":
        return name_key("date")
    if word[:1].isupper():
        return name_key(lexicon.gazetteer.kind(word.split()))
    return lexicon.search_key(word.split()[-1:])
