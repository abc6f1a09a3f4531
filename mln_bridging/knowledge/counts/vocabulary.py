"""Word classes without a tagger. A class is one character, so that a text's classes are a string
that regular expressions can search.

    N noun             n noun, or else verb    v verb, or else noun    V verb
    C name             K name, or a capitalised common word            Y year      9 other number
    A adjective        a adjective, or else noun                       R adverb
    G -ing form        g -ing form, or else noun                       E -ed form
    D determiner       S possessive ending     U pronoun               W relative pronoun
    F of               T to                    P other preposition     L like
    B be               X other auxiliary       O or                    & and
    , comma            . end of a sentence     x anything else
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mln_bridging.knowledge.counts.names import open_gazetteer
from mln_bridging.knowledge.counts.patterns import PREPOSITION_SPELLINGS
from mln_bridging.knowledge.morphology import open_morphology

_CLOSED_CLASSES = {
    "P": " ".join(PREPOSITION_SPELLINGS) + " without above below onto via per despite beyond",
    "F": "of",
    "T": "to",
    "L": "like",
    "O": "or",
    "&": "and",
    ",": ",",
    ".": ". ! ? ; … <s> </s>",
    "S": "'s",
    "D": """the a an this these those my your his her its our their some any each every no another
        all both either neither such several many much few whose""",
    "U": """i you he she it we they me him us them one someone somebody something anyone anybody
        anything everyone everybody everything nobody nothing none itself himself herself
        themselves oneself myself yourself ourselves""",
    "W": "that which who",
    "B": "be is are was were been being am 're 'm isn't aren't wasn't weren't",
    "X": """have has had having do does did will would shall should can could may might must cannot
        ca wo 've 'd 'll don't doesn't didn't won't can't couldn't wouldn't haven't hasn't
        hadn't""",
    "R": "not n't never also very too just only often usually especially more most so",
    "x": """but nor as than if because while although though when where whether how why what whom
        there here then up down out off since until unless etc e.g. i.e. yes oh uh um na ta
        <unk>""",
}
_CLOSED = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}
_NAMES_LIKE_CLOSED_WORDS = {"US", "May", "WHO"}
_YEAR = re.compile(r"(1[0-9]|20)[0-9][0-9]s?")
_LONGEST_WORD = 40
_MOST_REMEMBERED = 300_000
# About this share of a verb's uses have the -s or the -ing form, which may also be a noun's.
_INFLECTED_SHARE = 0.15


def plain(text: str) -> str:
    """One spelling for each accented letter, and for the apostrophe."""
    return unicodedata.normalize("NFC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


class Entry(NamedTuple):
    tag: str
    noun: str = ""
    """The lemma as a noun or name; empty if the word can be neither."""
    verb: str = ""


class Vocabulary(dict[str, Entry]):
    """Maps any token to its entry. Only a bounded number of entries are remembered."""

    def __init__(self, wordnet: Path) -> None:
        self.morphology = open_morphology(wordnet)
        self.gazetteer = open_gazetteer(wordnet)

    def __missing__(self, token: str) -> Entry:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        entry = self[token] = self._classify(token)
        return entry

    def search_key(self, words: Sequence[str]) -> str:
        """How a noun, or a name of one word or more, is counted in Beecher's searches."""
        spelling = plain(" ".join(words))
        return (len(words) == 1 and self[spelling].noun) or spelling.lower()

    def _classify(self, token: str) -> Entry:
        word = token.lower()
        if word in _CLOSED and token not in _NAMES_LIKE_CLOSED_WORDS:
            return Entry(_CLOSED[word])
        if token[:1].isdigit():
            return Entry("Y" if _YEAR.fullmatch(token) else "9")
        if not token[:1].isalpha() or len(token) > _LONGEST_WORD:
            return Entry("x")
        if "'" in word and word.partition("'")[0] in _CLOSED:
            return Entry("U")
        entry = self._open_class(word)
        if not token[0].isupper():
            return entry or self._unknown(word)
        if entry and not self.gazetteer.is_mostly_name(word):
            return Entry("K", entry.noun or word)
        return Entry("C", word)

    def _open_class(self, word: str) -> Entry | None:
        lemmas = {pos: self.morphology.lemma(word, pos) for pos in "nvar"}
        weights = {pos: float(self.morphology.frequency(lemmas[pos], pos)) for pos in lemmas}
        if not any(weights.values()):
            return None
        noun, verb = (lemmas[pos] if weights[pos] else "" for pos in "nv")
        is_inflected = bool(verb) and verb != word
        if is_inflected and word.endswith(("s", "ing")):
            weights["v"] *= _INFLECTED_SHARE * (3 if word.endswith("s") else 1)
        likeliest = max("narv", key=weights.__getitem__)
        if likeliest == "n":
            tag = "n" if verb else "N"
        elif likeliest == "a":
            tag = "a" if noun else "A"
        elif likeliest == "r":
            tag = "R"
        elif is_inflected and word.endswith("ing"):
            tag = "g" if noun else "G"
        elif is_inflected and not word.endswith("s"):
            tag = "E"
        else:
            tag = "v" if noun else "V"
        return Entry(tag, noun, verb)

    def _unknown(self, word: str) -> Entry:
        if word.endswith("ly"):
            return Entry("R")
        if word.endswith(("ed", "ing", "al", "ic", "ous", "ive", "able", "like")):
            return Entry("A")
        return Entry("N", self.morphology.lemma(word, "n"))


@cache
def open_vocabulary(wordnet: Path) -> Vocabulary:
    return Vocabulary(wordnet)
