"""What two anaphors have in common, as evidence that they share an antecedent."""

from collections.abc import Callable

import numpy as np

from mln_bridging.logic import Symbols
from mln_bridging.predicates.candidates import Mask
from mln_bridging.predicates.reading import Indices
from mln_bridging.predicates.registry import TREES, TYPES, WORDS, predicate
from mln_bridging.predicates.rich.anaphors import entity_fields
from mln_bridging.predicates.rich.forms import kind_of
from mln_bridging.predicates.rich.tables import codes_of
from mln_bridging.predicates.scene import Facts, Scene, per_scene

SIBLING_CUES = (
    *("Conjoined", "SameHead", "SharedModifier", "SameGovernor", "SameType", "SameField"),
    *("SameKind", "SameRole", "SameSentence", "NextSentence", "Nearby"),
)
_REACH = 3
"""How many of the anaphors before one are compared with it."""
_SENTENCES = 6


@per_scene
def neighbours(scene: Scene) -> tuple[Indices, Indices]:
    """Pairs of anaphors, the earlier first: close ones, and each with the last of its head.

    So few pairs keep exact inference fast, and transitivity joins longer runs of siblings.
    """
    reading, sentences = scene.reading, scene.reading.sentence_of[scene.pairs.anaphors]
    found, last_with = set(), dict[str, int]()
    for later, anaphor in enumerate(scene.anaphors):
        before = range(max(0, later - _REACH), later)
        found |= {(n, later) for n in before if sentences[later] - sentences[n] <= _SENTENCES}
        if (head := reading.phrases[anaphor].lemma) and head in last_with:
            found.add((last_with[head], later))
        last_with[head] = later
    first, second = np.array(sorted(found), dtype=np.intp).reshape(-1, 2).T
    return first, second


@predicate(
    "siblingCue(anaphor, anaphor, siblingKind)",
    "siblingCue(m, n, Conjoined) => hasSameAntecedent(m, n)",
    needs=(WORDS, TREES, TYPES),
    constants=SIBLING_CUES,
)
def sibling_cue(scene: Scene) -> Facts:
    """Each thing that two anaphors share, the earlier first. An anaphor is compared with the three
    before it, up to six sentences back, and with the last that has its head.
    """
    reading, document = scene.reading, scene.document
    first, second = neighbours(scene)

    def same(value: Callable[[int], object]) -> Mask:
        codes = codes_of(str(value(anaphor)) for anaphor in scene.anaphors)
        return np.asarray((codes[first] == codes[second]) & (codes[first] >= 0))

    def conjunct(anaphor: int) -> int:
        return reading.first_conjunct(document.mentions[anaphor].head)

    def governor(anaphor: int) -> object:
        word = document.words[conjunct(anaphor)].head
        return word if word >= 0 else ""

    sentences = reading.sentence_of[scene.pairs.anaphors]
    gaps = sentences[second] - sentences[first]
    modifiers = [set(reading.phrases[anaphor].modifiers) for anaphor in scene.anaphors]
    cases = (
        same(conjunct),
        same(lambda m: reading.phrases[m].lemma),
        [bool(modifiers[m] & modifiers[n]) for m, n in zip(first, second, strict=True)],
        same(governor),
        same(lambda m: document.entities[reading.entity_of[m]].type),
        same(lambda m: entity_fields(reading)[reading.entity_of[m]]),
        same(lambda m: kind_of(reading, m)),
        same(lambda m: reading.phrases[m].role),
        gaps == 0,
        gaps == 1,
        (gaps > 1) & (gaps <= _SENTENCES),
    )
    codes, rows = np.nonzero(np.array(cases, dtype=bool))
    return first[rows], second[rows], Symbols(SIBLING_CUES, codes)
