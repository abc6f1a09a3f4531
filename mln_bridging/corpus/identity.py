"""Telling whether two documents have the same text, by their words and never by their names."""

import base64
import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from mln_bridging.corpus.document import Document, Layer
from mln_bridging.corpus.lines import letters

SHARED_TRIGRAMS = 0.8
"""The share of a text's word trigrams that another must have, for it to be a copy of that one."""
LEAST_TRIGRAMS = 20
"""A shorter text, such as a stock phrase, is a copy only of one with all the same words."""
SKETCH_PATTERN = r"^[0-9a-f]{16}:[0-9]{1,10}:([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?$"

_LEAST_SENTENCES = 10
_SKETCH_SIZE, _SKETCH_SHARE, _LEAST_SAMPLE, _NO_CUT = 128, 8, 8, 2**32


def plain_words(document: Document) -> list[str]:
    """There are none if the words are hidden."""
    words = document.words if Layer.WORDS in document.layers else ()
    return [plain for word in words if (plain := letters(word.form))]


def text_key(document: Document) -> str:
    """Equal for equal texts, however they are cut into words. Hidden text has only its shape."""
    content = "".join(plain_words(document))
    if not content:
        is_long = len(document.sentence_starts) >= _LEAST_SENTENCES
        shape = document.sentence_starts if is_long else (document.words, document.mentions)
        content = ascii((len(document.words), shape))
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def trigram_hashes(document: Document) -> NDArray[np.uint32]:
    """Sorted, and the same on every machine."""
    words = plain_words(document)
    trigrams = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return np.unique(np.fromiter((zlib.crc32(each.encode()) for each in trigrams), np.uint32))


def text_sketch(document: Document) -> str:
    """Enough to recognise a text or a copy of it: its key, and the trigram hashes below a cut."""
    hashes = trigram_hashes(document)
    size = max(_SKETCH_SIZE, len(hashes) // _SKETCH_SHARE)
    cut = int(hashes[size]) if size < len(hashes) else _NO_CUT
    packed = base64.b64encode(hashes[:size].astype("<u4").tobytes()).decode()
    return f"{text_key(document)}:{cut}:{packed}"


class KnownTexts:
    """Texts of which only the sketches are left, such as those that a model was trained on."""

    def __init__(self, sketches: Iterable[str]) -> None:
        self._keys: set[str] = set()
        self._samples: list[tuple[int, int]] = []
        self._holders: dict[int, list[int]] = defaultdict(list)
        for number, sketch in enumerate(sketches):
            key, cut, packed = sketch.split(":")
            data = base64.b64decode(packed)
            hashes: Sequence[int] = np.frombuffer(data, "<u4", len(data) // 4).tolist()
            self._keys.add(key)
            self._samples.append((int(cut), len(hashes)))
            for each in hashes:
                self._holders[each].append(number)

    def __contains__(self, document: Document) -> bool:
        """Whether it is one of them, a copy or an excerpt of one, or has one within it."""
        if text_key(document) in self._keys:
            return True
        hashes = trigram_hashes(document)
        shared = Counter(n for each in hashes.tolist() for n in self._holders.get(each, ()))
        for number, count in shared.items():
            cut, theirs = self._samples[number]
            ours = int(np.searchsorted(hashes, cut)) if len(hashes) >= LEAST_TRIGRAMS else 0
            if theirs >= LEAST_TRIGRAMS and count >= SHARED_TRIGRAMS * theirs:
                return True
            if ours >= _LEAST_SAMPLE and count >= SHARED_TRIGRAMS * ours:
                return True
        return False
