"""Every pattern in text that has no tags."""

from collections.abc import Iterator, Sequence
from itertools import chain

from mln_bridging.knowledge.counts.chunks import chunk_matches
from mln_bridging.knowledge.counts.patterns import Match
from mln_bridging.knowledge.counts.surface import surface_matches
from mln_bridging.knowledge.counts.tokens import tag
from mln_bridging.knowledge.counts.vocabulary import Vocabulary


def text_matches(tokens: Sequence[str], vocabulary: Vocabulary) -> Iterator[Match]:
    text = tag(tokens, vocabulary)
    return chain(chunk_matches(text, vocabulary.gazetteer), surface_matches(text))
