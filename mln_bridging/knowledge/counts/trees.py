"""Every pattern in text that has dependency trees."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mln_bridging.corpus.document import NO_HEAD, Document, Entity, Word
from mln_bridging.knowledge.counts.lexicon import Lexicon, open_lexicon
from mln_bridging.knowledge.counts.memory import MemoryCounts
from mln_bridging.knowledge.counts.patterns import (
    OBJECT,
    PREPOSITION_SPELLINGS,
    SUBJECT,
    Key,
    PatternCounts,
    name_key,
)
from mln_bridging.knowledge.counts.surface import surface_matches
from mln_bridging.knowledge.counts.text import text_matches
from mln_bridging.knowledge.wordnet import wordnet_folder

_NOUN_TAGS = {"NOUN": "N", "PROPN": "C"}
_ROLES = {"nsubj": SUBJECT, "obl:agent": SUBJECT, "obj": OBJECT, "nsubj:pass": OBJECT}
_NAME_PARTS = ("flat", "compound", "nmod:desc", "amod")


def document_counts(document: Document, wordnet: Path | None = None) -> PatternCounts:
    """The counts in a document's own text."""
    lexicon = open_lexicon(wordnet or wordnet_folder())
    return MemoryCounts(Counter(document_keys(document, lexicon)))


def document_keys(document: Document, lexicon: Lexicon) -> Iterator[Key]:
    """A sentence without a tree is read as plain text."""
    reader = _TreeReader(document, lexicon)
    starts = document.sentence_starts
    for start, end in zip(starts, (*starts[1:], len(document.words)), strict=False):
        words = document.words[start:end]
        forms = [word.form for word in words]
        if any(word.upos and word.deprel for word in words):
            yield from filter(None, map(reader.key_of_dependent, range(start, end)))
            tags = "".join([reader.surface_tag(word) for word in words])
            matches = surface_matches(forms, [reader.lemma(word) for word in words], tags)
        else:
            matches = text_matches(forms, lexicon)
        yield from (key for _, key in matches)


class _TreeReader:
    def __init__(self, document: Document, lexicon: Lexicon) -> None:
        self._words, self._children, self._lexicon = document.words, document.children, lexicon
        # Of the mentions with one head, the shortest comes last.
        self._entities = {
            mention.head: document.entities[mention.entity] for mention in document.mentions
        }

    def key_of_dependent(self, at: int) -> Key | None:
        """The pattern in which the word at `at` is the right-hand noun, if there is one."""
        word = self._words[at]
        is_year = word.upos == "NUM" and self._lexicon[word.form].tag == "Y"
        if word.head == NO_HEAD or not (word.upos in _NOUN_TAGS or is_year):
            return None
        governor = self._words[word.head]
        if governor.upos == "VERB":
            pattern = _ROLES.get(word.deprel)
        elif governor.upos in _NOUN_TAGS and word.deprel.startswith("nmod") and word.head < at:
            pattern = self._preposition(at)
        else:
            return None
        if pattern is None:
            return None
        return pattern, self.lemma(governor), name_key("date") if is_year else self._noun(at)

    def lemma(self, word: Word) -> str:
        if word.upos == "PROPN":  # As in plain text, so that "States" is one key everywhere.
            return self._lexicon[word.form].noun or word.form.lower()
        if word.lemma:
            return word.lemma.lower()
        return self._lexicon.morphology.lemma(word.form, "v" if word.upos == "VERB" else "n")

    def surface_tag(self, word: Word) -> str:
        if word.upos in _NOUN_TAGS:
            return _NOUN_TAGS[word.upos]
        if word.upos == "PART" and word.deprel == "case":
            return "S"
        tag = self._lexicon[word.form].tag
        return tag if tag in "OLF." else "x"

    def _preposition(self, at: int) -> str | None:
        markers = [self._words[child] for child in self._children[at]]
        forms = [word.form.lower() for word in markers if word.deprel == "case"]
        return PREPOSITION_SPELLINGS.get(forms[0]) if forms else None

    def _noun(self, at: int) -> str:
        if self._words[at].upos == "NOUN":
            return self.lemma(self._words[at])
        parts = [
            child
            for child in self._children[at]
            if self._words[child].deprel.startswith(_NAME_PARTS)
        ]
        name = [self._words[position].form for position in sorted([at, *parts])]
        entity = self._entities.get(at, Entity(()))
        return name_key(self._lexicon.gazetteer.kind(name, entity.type, entity.name_type))
