"""A lemmatiser that reads WordNet's word lists directly, which is far quicker than nltk's."""

from collections import Counter
from functools import cache
from pathlib import Path

from mln_bridging.errors import SettingError, accessing

__all__ = ["Morphology", "open_morphology", "read_database"]

_FILE_NAMES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_KEY_DIGITS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_ENDINGS = {
    "n": [
        ("ies", "y"),
        ("men", "man"),
        *[(stem + "es", stem) for stem in ("ss", "x", "zz", "ch", "sh")],
        ("s", ""),
        ("es", ""),
    ],
    "v": [
        ("ies", "y"),
        ("ied", "y"),
        ("s", ""),
        *[(ending, stem) for ending in ("es", "ed", "ing") for stem in ("e", "")],
    ],
    "a": [(ending, stem) for ending in ("er", "est") for stem in ("e", "")],
    "r": [],
}


def read_database(wordnet: Path, name: str) -> list[str]:
    """The lines of one of WordNet's files, without the licence at its top."""
    with accessing(wordnet / name, SettingError):
        lines = (wordnet / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and line[0] != " "]


class Morphology:
    """Lemmas and their frequencies. A part of speech is `n`, `v`, `a` or `r` (adverb)."""

    def __init__(self, wordnet: Path) -> None:
        self._frequencies: dict[str, dict[str, int]] = {}
        self._irregular: dict[str, dict[str, list[str]]] = {}
        for pos, name in _FILE_NAMES.items():
            index = read_database(wordnet, f"index.{name}")
            self._frequencies[pos] = {line[: line.index(" ")]: 1 for line in index}
            exceptions = map(str.split, read_database(wordnet, f"{name}.exc"))
            self._irregular[pos] = {form: lemmas for form, *lemmas in exceptions}
        tagged: Counter[tuple[str, str]] = Counter()
        for line in read_database(wordnet, "cntlist.rev"):
            lemma, _, sense = line.partition("%")
            tagged[_SENSE_KEY_DIGITS[sense[0]], lemma] += int(sense.rpartition(" ")[2])
        for (pos, lemma), count in tagged.items():
            if lemma in self._frequencies[pos]:
                self._frequencies[pos][lemma] += count

    def frequency(self, lemma: str, pos: str) -> int:
        """One more than the lemma's count in WordNet's tagged texts; 0 if WordNet lacks it."""
        return self._frequencies[pos].get(lemma, 0)

    def lemma(self, form: str, pos: str) -> str:
        """The most frequent lower-case lemma that `form` can have."""
        word = form.lower()
        guesses = [
            word[: -len(ending)] + stem
            for ending, stem in _ENDINGS[pos]
            if word.endswith(ending) and len(word) > len(ending) + 1 and not word.endswith("ss")
        ]
        # WordNet lists a word such as "archer" as its own exception to keep the rules off it.
        readings = [word, *self._irregular[pos].get(word, guesses)]
        best = max(readings, key=lambda lemma: self.frequency(lemma, pos))
        if self.frequency(best, pos):
            return best
        is_new_plural = pos == "n" and guesses and not word.endswith(("us", "is", "men"))
        return guesses[0] if is_new_plural else word


@cache
def open_morphology(wordnet: Path) -> Morphology:
    return Morphology(wordnet)
