"""The words that may be a description's anchor (Beecher 2007, section 4.3)."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from mln_bridging.corpus.document import Document, Mention
from mln_bridging.knowledge.counts import Vocabulary

WINDOW = 10
"""How many noun phrases before a description supply its candidates."""

_NEED_A_NAME = ("company", "firm")
_NOMINAL_MODIFIERS = ("compound", "flat", "nmod:desc")
_LONGEST_NAME = 6

Span = tuple[int, int]


class Candidate(NamedTuple):
    key: str
    """The word or name as it is looked up in the counts."""
    start: int
    end: int
    mention: int
    """The smallest mention around it."""


class CandidateFinder:
    def __init__(self, document: Document, vocabulary: Vocabulary, window: int = WINDOW) -> None:
        self._document, self._vocabulary, self._window = document, vocabulary, window
        self._enclosing: list[list[int]] = [[] for _ in document.words]
        # Pronouns and bare numbers offer nothing to look up, and take no place in the window.
        self._phrases: dict[int, Mention] = {}
        for index, mention in enumerate(document.mentions):
            for position in range(mention.start, mention.end + 1):
                self._enclosing[position].append(index)
            if self._is_nominal(mention.head):
                self._phrases[mention.head] = mention  # Of those with one head, the shortest.
        self._heads = sorted(self._phrases)

    def head_key(self, description: int) -> str:
        head = self._document.mentions[description].head
        return self._key((head, head))

    def candidates(self, description: int) -> list[Candidate]:
        """The nearest noun phrase's first. Within one, its head or whole name leads."""
        mention = self._document.mentions[description]
        stop = bisect_left(self._heads, mention.start)
        heads = reversed(self._heads[max(0, stop - self._window) : stop])
        spans = dict.fromkeys(span for head in heads for span in self._spans(self._phrases[head]))
        found = [self._candidate(span) for span in spans if span[1] < mention.start]
        if self._document.words[mention.head].form.lower() in _NEED_A_NAME:
            return [candidate for candidate in found if self._is_name(candidate.start)]
        return found

    def _spans(self, phrase: Mention) -> Iterator[Span]:
        words = self._document.words
        nouns = [phrase.head]
        for noun in nouns:
            nouns += [
                child
                for child in self._document.children[noun]
                if words[child].deprel.startswith(_NOMINAL_MODIFIERS)
                and self._is_nominal(child)
                and phrase.start <= child <= phrase.end
            ]
        for noun in nouns:
            if self._is_name(noun):
                yield from self._name_and_parts(noun, phrase)
            yield noun, noun

    def _name_and_parts(self, position: int, phrase: Mention) -> list[Span]:
        """For "Bank of New England": itself, "Bank", "New England", "New" and "England"."""
        words = self._document.words
        start, end = self._name_around(position, phrase)
        parts = [(start, end)]
        if end + 2 <= phrase.end and words[end + 1].form == "of" and self._is_name(end + 2):
            parts.append(self._name_around(end + 2, phrase))
        singles = [(at, at) for first, last in parts for at in range(first, last + 1)]
        return [(start, parts[-1][1]), *parts, *singles]

    def _name_around(self, position: int, phrase: Mention) -> Span:
        start = end = position
        while start > max(phrase.start, position - _LONGEST_NAME) and self._is_name(start - 1):
            start -= 1
        while end < min(phrase.end, position + _LONGEST_NAME) and self._is_name(end + 1):
            end += 1
        return start, end

    def _candidate(self, span: Span) -> Candidate:
        start, end = span
        mentions = self._document.mentions
        around = [index for index in self._enclosing[start] if mentions[index].end >= end]
        smallest = min(around, key=lambda index: mentions[index].end - mentions[index].start)
        return Candidate(self._key(span), start, end, smallest)

    def _key(self, span: Span) -> str:
        words = self._document.words[span[0] : span[1] + 1]
        return self._vocabulary.search_key([word.form for word in words])

    def _is_name(self, position: int) -> bool:
        word = self._document.words[position]
        if not word.upos:
            return word.form[:1].isupper() and self._is_nominal(position)
        # Universal Dependencies calls the "New" of "New England" an adjective; Penn's tag does not.
        return word.upos == "PROPN" or word.xpos.startswith("NNP")

    def _is_nominal(self, position: int) -> bool:
        word = self._document.words[position]
        if not word.upos:
            return bool(self._vocabulary[word.form].noun)
        return word.upos == "NOUN" or self._is_name(position)
