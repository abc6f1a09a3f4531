"""Beecher's searches: two words side by side, or with one token between them.

Like a search engine's, they ignore word classes: any word that can be a noun or a name counts.
"""

import re
from collections.abc import Iterator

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
from mln_bridging.knowledge.counts.tokens import Tagged

# Expressions over the classes of `vocabulary`, for "New England" and for "Bank of New England".
_LONG_NAMES = re.compile(r"(?<!C)C{2,6}(?!C)"), re.compile(r"(?<!C)C{1,6}FC{1,6}(?!C)")
_ACROSS = {"O": (GAPPED, OR), "L": (GAPPED, LIKE), "S": (GAPPED, POSSESSIVE), ".": ()}
_ACROSS_OTHERS = (GAPPED,)


def surface_matches(text: Tagged) -> Iterator[Match]:
    """A name of several words is counted word by word, and whole."""
    tags = text.tags + ".."
    nouns = [entry.noun for entry in text.entries] + ["", ""]
    for at, noun in enumerate(nouns):
        if not noun:
            continue
        yield at, at, (WORD, noun, ANY)
        if nouns[at + 1]:
            yield at, at + 1, (ADJACENT, noun, nouns[at + 1])
        if nouns[at + 2]:
            for pattern in _ACROSS.get(tags[at + 1], _ACROSS_OTHERS):
                yield at, at + 2, (pattern, noun, nouns[at + 2])
    for expression in _LONG_NAMES:
        for found in expression.finditer(tags):
            first, last = found.start(), found.end() - 1
            name = " ".join(text.tokens[first : last + 1]).lower()
            yield from _around_name(name, first, last, nouns, tags)


def _around_name(name: str, first: int, last: int, nouns: list[str], tags: str) -> Iterator[Match]:
    """`nouns` ends in two blanks, which are also what lies before the text's first word."""
    yield first, last, (WORD, name, ANY)
    if nouns[first - 1]:
        yield first - 1, last, (ADJACENT, nouns[first - 1], name)
    if nouns[last + 1]:
        yield first, last + 1, (ADJACENT, name, nouns[last + 1])
    if nouns[first - 2]:
        for pattern in _ACROSS.get(tags[first - 1], _ACROSS_OTHERS):
            yield first - 2, last, (pattern, nouns[first - 2], name)
    if nouns[last + 2]:
        for pattern in _ACROSS.get(tags[last + 1], _ACROSS_OTHERS):
            yield first, last + 2, (pattern, name, nouns[last + 2])
