"""Beecher's searches: nouns and names side by side, or with one token between them."""

import re
from collections.abc import Iterator, Sequence

from mln_bridging.knowledge.counts.patterns import (
    ADJACENT,
    ANY,
    GAPPED,
    LIKE,
    OR,
    POSSESSIVE,
    WORD,
    Match,
)

# Expressions over the classes of `lexicon`.
_NOUN = re.compile(r"[NC]")
_SIDE_BY_SIDE = re.compile(r"[NC](?=[NC])")
_ONE_APART = re.compile(r"[NC](?=[^.][NC])")
_LONG_NAME = re.compile(r"(?<!C)C{1,6}FC{1,6}(?!C)|(?<!C)C{2,6}(?!C)")
_BETWEEN = {"O": OR, "L": LIKE, "S": POSSESSIVE}


def surface_matches(tokens: Sequence[str], nouns: Sequence[str], tags: str) -> Iterator[Match]:
    """A name of several words is counted word by word, and whole."""
    for found in _NOUN.finditer(tags):
        at = found.start()
        yield at, (WORD, nouns[at], ANY)
    for found in _SIDE_BY_SIDE.finditer(tags):
        at = found.start()
        yield at, (ADJACENT, nouns[at], nouns[at + 1])
    for found in _ONE_APART.finditer(tags):
        at = found.start()
        yield at, (GAPPED, nouns[at], nouns[at + 2])
        if tags[at + 1] in _BETWEEN:
            yield at, (_BETWEEN[tags[at + 1]], nouns[at], nouns[at + 2])
    for found in _LONG_NAME.finditer(tags):
        start, end = found.span()
        yield from _around_name(" ".join(tokens[start:end]).lower(), start, end, nouns, tags)


def _around_name(
    name: str, start: int, end: int, nouns: Sequence[str], tags: str
) -> Iterator[Match]:
    yield start, (WORD, name, ANY)
    for distance in (1, 2):
        before, after = start - distance, end - 1 + distance
        if before >= 0 and tags[before] == "N":
            for pattern in _patterns_across(tags[before + 1 : start]):
                yield before, (pattern, nouns[before], name)
        if tags[after : after + 1] == "N":
            for pattern in _patterns_across(tags[end:after]):
                yield start, (pattern, name, nouns[after])


def _patterns_across(gap: str) -> tuple[str, ...]:
    if gap in _BETWEEN:
        return GAPPED, _BETWEEN[gap]
    return {"": (ADJACENT,), ".": ()}.get(gap, (GAPPED,))
