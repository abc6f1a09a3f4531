"""The preposition and verb patterns in text without trees, found by a shallow chunker."""

import re
from collections.abc import Iterator

from mln_bridging.knowledge.counts.names import Gazetteer
from mln_bridging.knowledge.counts.patterns import (
    OBJECT,
    PREPOSITION_SPELLINGS,
    SUBJECT,
    Match,
    name_key,
)
from mln_bridging.knowledge.counts.tokens import Tagged

# Expressions over the classes of `vocabulary`. Every repetition is bounded, so time stays linear.
_MODIFIERS = r"D{0,2}(?:R?A[,&O]?(?=R?A)|R?A|[9Y]|[NC]S?){0,8}"
_PHRASE = rf"{_MODIFIERS}([NC]|Y(?![NCA]))"
_PREPOSITION = re.compile(rf"[NC](?=[PFT]{_PHRASE})")
_OBJECT = re.compile(rf"[VGE](?={_PHRASE})")
# The subject of "the windows of the center shook" is not the noun next to the verb. An -ed form
# before a preposition is more often a participle, as in "weapons made of stone".
_SUBJECT = re.compile(
    rf"[NC](?:F{_MODIFIERS}[NC])?(?=W?[XR]{{0,3}}(?:(V|E(?![PF]))|BR?(G)|BR?(E)))"
)
_PASSIVE_GROUP = 3
_LONGEST_NAME = 6


def chunk_matches(text: Tagged, gazetteer: Gazetteer) -> Iterator[Match]:
    tokens, entries, tags = text

    def head(at: int) -> str:
        if tags[at] == "N":
            return entries[at].noun
        if tags[at] == "Y":
            return name_key("date")
        start = at
        while start > max(0, at - _LONGEST_NAME) and tags[start - 1] == "C":
            start -= 1
        return name_key(gazetteer.kind(tokens[start : at + 1]))

    for found in _PREPOSITION.finditer(tags):
        at, last = found.start(), found.start(1)
        if preposition := PREPOSITION_SPELLINGS.get(tokens[at + 1].lower()):
            yield at, last, (preposition, entries[at].noun, head(last))
    for found in _OBJECT.finditer(tags):
        at, last = found.start(), found.start(1)
        yield at, last, (OBJECT, entries[at].verb, head(last))
    for found in _SUBJECT.finditer(tags):
        at, group = found.start(), found.lastindex or 0
        pattern = OBJECT if group == _PASSIVE_GROUP else SUBJECT
        verb = found.start(group)
        yield at, verb, (pattern, entries[verb].verb, head(at))
