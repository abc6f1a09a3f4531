"""WordNet's classes of a noun, read straight from its files: nltk takes seconds to start."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from mln_bridging.errors import SettingError, accessing
from mln_bridging.knowledge.morphology import read_database
from mln_bridging.knowledge.wordnet import wordnet_folder

_PERSONS = "18"
_SEX = re.compile(
    rb"[^|]*\| (?:[\w()]+ ){0,4}?"
    rb"(?:(?P<female>woman|female|girl|wife|mother|daughter|sister|actress)"
    rb"|(?P<male>man|male|boy|husband|father|son|brother))\b"
)


class Sense(NamedTuple):
    field: str
    """The number of the lexicographer file, such as 06 for artifacts; with `!` for a name."""
    kinds: tuple[str, ...]
    """The offsets of the synset and of its hypernyms, from the nearest up."""
    sex: str
    """`female` or `male` if the gloss begins by saying so of a person, else empty."""


class Nouns:
    def __init__(self, wordnet: Path) -> None:
        self._index = dict(line.split(" ", 1) for line in read_database(wordnet, "index.noun"))
        with accessing(wordnet / "data.noun", SettingError):
            self._synsets = (wordnet / "data.noun").read_bytes()
        self.senses = lru_cache(maxsize=50_000)(self._senses)

    def _senses(self, lemma: str) -> tuple[Sense, ...]:
        """The senses of a lower-case lemma, the most frequent first."""
        entry = self._index.get(lemma, "").split()
        return tuple(map(self._sense, entry[-int(entry[1]) :])) if entry else ()

    def _sense(self, offset: str) -> Sense:
        fields = self._fields(offset)
        field = fields[1] + "!" * fields[4][0].isupper()
        gloss = _SEX.match(self._synsets, int(offset)) if field == _PERSONS else None
        kinds = [offset]
        while pointer := next((n for n, mark in enumerate(fields) if mark in ("@", "@i")), None):
            kinds.append(fields[pointer + 1])
            fields = self._fields(kinds[-1])
        return Sense(field, tuple(kinds), (gloss and gloss.lastgroup) or "")

    def _fields(self, offset: str) -> list[str]:
        start = int(offset)
        return self._synsets[start : self._synsets.index(b"|", start)].decode().split()


@cache
def open_nouns() -> Nouns:
    # Always the packaged WordNet 3.0: the trained scorers know synsets by its offsets.
    return Nouns(wordnet_folder())
