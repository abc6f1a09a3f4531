"""Which leaves ISNotes' word numbers count. Nothing in its files says, so the fit must tell."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mln_bridging.corpus.building import Span, join_parts
from mln_bridging.corpus.readers.treebank import Treebank, Untracing

TRACE_SPELLING = re.compile(r"(\*|\*[A-Z]*\*|\*\?\*)(-\d+)?")
LEAST_SHARE = 0.8
"""Of mentions that must be a noun phrase or a pronoun. ISNotes' lowest document has 91%."""
RUN, LEAST_IN_RUN = 15, 6
"""So many mentions in a row must have so many that fit, or part of the text is shifted."""


class Numbering(NamedTuple):
    """The leaves that `word_1`, `word_2` and so on stand for."""

    leaves: Sequence[int]
    untracing: Untracing
    counts_traces: bool = False

    def on_words(self, span: Span) -> Span | None:
        """A span of numbers as a span of words; None if it has none, or runs past the end."""
        if span.end >= len(self.leaves):
            return None
        parts = span.parts or [span[:2]]
        found = [self.untracing.stretch(self.leaves[a], self.leaves[b]) for a, b in parts]
        return join_parts(filter(None, found), span.entity) if any(found) else None


def numberings(treebank: Treebank) -> list[Numbering]:
    """The numberings that the file allows. Only `.onf` files have the traces."""
    untracing, leaves = Untracing(treebank.is_word), range(len(treebank.forms))
    # ISNotes' converter knows traces by their spelling, so it drops the numeral 0 too.
    spelled = [n for n, form in enumerate(treebank.forms) if not _looks_like_trace(form)]
    words = [n for n in leaves if treebank.is_word[n]]
    found = [Numbering(spelled, untracing)]
    if words != spelled:
        found.append(Numbering(words, untracing))
    if len(words) < len(leaves):
        found.append(Numbering(leaves, untracing, counts_traces=True))
    return found


def _looks_like_trace(form: str) -> bool:
    return form == "0" or bool(TRACE_SPELLING.fullmatch(form))


def numbering_by_spelling(forms: Sequence[str]) -> Numbering:
    """The numbering of an MMAX2 words file that comes without trees."""
    has_traces = any(map(TRACE_SPELLING.fullmatch, forms))
    is_word = [
        not (has_traces and _looks_like_trace(form)) or (form == "0" and before == "$")
        for before, form in zip(["", *forms], forms, strict=False)
    ]
    return Numbering(range(len(forms)), Untracing(is_word), has_traces)


class Fit(NamedTuple):
    """How well a numbering puts the mentions, in text order, on noun phrases."""

    numbering: Numbering
    spans: list[Span | None]
    matches: list[bool]

    @classmethod
    def of(
        cls, numbering: Numbering, mentions: Sequence[Span], phrases: set[tuple[int, int]]
    ) -> "Fit":
        spans = [numbering.on_words(mention) for mention in mentions]
        # A discontinuous mention is no constituent, so it says nothing against the numbering.
        matches = [span is not None and (bool(span.parts) or span[:2] in phrases) for span in spans]
        return cls(numbering, spans, matches)

    def first_misfit(self) -> int | None:
        """The mention from which the numbering is evidently wrong, if there is one."""
        matches = self.matches
        for start in range(len(matches) - RUN + 1):
            if sum(matches[start : start + RUN]) < LEAST_IN_RUN:
                return matches.index(False, start)
        return matches.index(False) if sum(matches) < LEAST_SHARE * len(matches) else None
