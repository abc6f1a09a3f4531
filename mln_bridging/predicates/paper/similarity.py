"""Formula f10's classifier, which predicts whether two anaphors with different heads are alike."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mln_bridging.predicates.candidates import Pairs
from mln_bridging.predicates.reading import Indices
from mln_bridging.predicates.registry import WORDS, Lesson, Scorer, State, register
from mln_bridging.predicates.scene import Facts, Scene, of_anaphor_pairs

_FEATURES = 4


class Comparisons(NamedTuple):
    first: Indices
    second: Indices
    features: NDArray[np.float64]


class Similarity(Scorer[Comparisons]):
    """A linear SVM over WordNet similarities and sentence distance, trained to find siblings."""

    name = "similarity"

    def prepare(self, scene: Scene) -> Comparisons:
        lexicon = scene.knowledge.lexicon
        heads = [scene.reading.phrases[anaphor].lemma for anaphor in scene.anaphors]
        sentences = scene.reading.sentence_of[scene.pairs.anaphors].tolist()
        compared = [
            (m, n)
            for m, n in combinations(range(len(heads)), 2)
            if heads[m] != heads[n] or not heads[m]
        ]
        features = [
            (
                lexicon.closeness(heads[m], heads[n]),
                lexicon.similarity(heads[m], heads[n]),
                1 / (1 + sentences[n] - sentences[m]),
                np.log1p(sentences[n] - sentences[m]),
            )
            for m, n in compared
        ]
        first, second = np.array(compared, dtype=np.intp).reshape(-1, 2).T
        return Comparisons(first, second, np.array(features).reshape(-1, _FEATURES))

    def fit(self, lessons: Sequence[Lesson[Comparisons]], seed: int) -> State:
        from sklearn.svm import LinearSVC

        labels = [label for lesson in lessons for label in _are_siblings(lesson)]
        if len(set(labels)) < 2:
            return {"weights": np.zeros(_FEATURES), "bias": np.zeros(1)}
        features = np.concatenate([lesson.inputs.features for lesson in lessons])
        svm = LinearSVC(dual=False, random_state=seed).fit(features, labels)
        return {"weights": svm.coef_[0], "bias": svm.intercept_}

    def score(self, state: State, inputs: Comparisons, pairs: Pairs) -> dict[str, Facts]:
        is_similar = inputs.features @ state["weights"] + state["bias"] > 0
        return {"similarTo": of_anaphor_pairs(inputs.first, inputs.second, is_similar)}


def _are_siblings(lesson: Lesson[Comparisons]) -> list[bool]:
    gold = [lesson.antecedents.get(m, frozenset()) for m in lesson.pairs.anaphors.tolist()]
    compared = zip(lesson.inputs.first.tolist(), lesson.inputs.second.tolist(), strict=True)
    return [not gold[m].isdisjoint(gold[n]) for m, n in compared]


register(
    "similarTo(anaphor, anaphor)",
    """The two anaphors, the earlier first, have different heads, and an SVM over WordNet
    similarity and sentence distance takes them for siblings.""",
    "similarTo(m, n) => hasSameAntecedent(m, n)",
    Similarity(),
    needs=(WORDS,),
)
