"""Every pattern in text that has no tags."""

from collections.abc import Iterator, Sequence
from itertools import chain

from mln_bridging.knowledge.counts.chunks import chunk_matches
from mln_bridging.knowledge.counts.lexicon import Lexicon
from mln_bridging.knowledge.counts.patterns import Match
from mln_bridging.knowledge.counts.surface import surface_matches
from mln_bridging.knowledge.counts.tokens import tag


def text_matches(tokens: Sequence[str], lexicon: Lexicon) -> Iterator[Match]:
    text = tag(tokens, lexicon)
    return chain(chunk_matches(text, lexicon.gazetteer), surface_matches(text))
