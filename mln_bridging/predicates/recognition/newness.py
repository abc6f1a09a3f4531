"""Whether a mention stands on its own or leans on the text before it."""

from collections.abc import Iterator

from mln_bridging.predicates.beecher import HEURISTICS, discourse_new_cues, same_head_antecedents
from mln_bridging.predicates.reading import Reading, per_reading
from mln_bridging.predicates.registry import TREES, WORDS, predicate, register
from mln_bridging.predicates.rich.forms import of_share
from mln_bridging.predicates.scene import Facts, Scene, numbers, of_anaphors, of_lists

_CUE_NAMES = {name: name.title().replace("_", "") for name in HEURISTICS}
SETTINGS = (
    *("HeadBefore", "HeadJustBefore", "HeadWasModifier", "ModifierWasHead", "ModifierBefore"),
    *("HoldsOldEntity", "HoldsNewEntity", "InsideOldEntity", "AfterOldSubject", "Opening"),
    *("Negated", "InQuestion", "InQuotes", "Capitalised", "OftenRepeated", "Clausal"),
)
_RECENT_SENTENCES = 3

register(
    "isAnaphor(anaphor)",
    "The mention is a bridging anaphor. With --recognize, these atoms are part of the answer.",
    "isAnaphor(m) <=> EXIST e isBridging(m, e).",
)


@predicate("anaphorBonus(anaphor, real)", "[1 * b]: anaphorBonus(m, b) => isAnaphor(m)")
def anaphor_bonus(scene: Scene) -> Facts:
    """0 in training. When a model decides, it is recognition.bias plus the log-odds that the
    mention's other links add to its best one. Every recognising model gets the example's formula.
    """
    return of_anaphors(scene.pairs, numbers(0 for _ in scene.anaphors))


@predicate(
    "newnessCue(anaphor, heuristic)",
    "[-w]: newnessCue(m, RelativeClause) => isAnaphor(m)",
    needs=(WORDS, TREES),
    constants=(*_CUE_NAMES.values(), "SameHead"),
)
def newness_cue(scene: Scene) -> Facts:
    """Each of Beecher's discourse-new heuristics that fires for the mention, and his same-head
    rule.
    """
    repeats = same_head_antecedents(scene.document)
    cues = (
        [_CUE_NAMES[cue] for cue in discourse_new_cues(scene.document, mention)]
        + ["SameHead"] * (mention in repeats)
        for mention in scene.anaphors
    )
    return of_lists(range(len(scene.anaphors)), cues)


@predicate("ofShare(anaphor, real)", "[+w * s]: ofShare(m, s) => isAnaphor(m)", needs=(WORDS,))
def relational_head(scene: Scene) -> Facts:
    """How often "of" follows the head in the count store, from 0 to 1: high for "roof"."""
    heads = (scene.reading.phrases[mention].lemma for mention in scene.anaphors)
    shares = numbers(of_share(scene.reading, head) if head else 0 for head in heads)
    return of_anaphors(scene.pairs, shares.clip(max=1))


@predicate(
    "anaphorSetting(anaphor, setting)",
    "[-w]: anaphorSetting(m, HoldsOldEntity) => isAnaphor(m)",
    needs=(WORDS, TREES),
    constants=SETTINGS,
)
def anaphor_setting(scene: Scene) -> Facts:
    """How the mention stands to the text around it. An Old entity has been mentioned before, so
    "its roof" HoldsOldEntity. Opening means the first three sentences.
    """
    settings = _settings(scene.reading)
    return of_lists(range(len(scene.anaphors)), (settings[m] for m in scene.anaphors))


@per_reading
def _settings(reading: Reading) -> list[list[str]]:
    rows = zip(_echoes(reading), _neighbours(reading), _sentence_marks(reading), strict=True)
    return [
        [name for name, holds in zip(SETTINGS, (*echoes, *near, *marks), strict=True) if holds]
        for echoes, near, marks in rows
    ]


def _echoes(reading: Reading) -> Iterator[tuple[object, ...]]:
    heads, modifiers = dict[str, int](), set[str]()
    for phrase, sentence in zip(reading.phrases, reading.sentence_of.tolist(), strict=True):
        yield (
            phrase.lemma in heads,
            phrase.lemma in heads and sentence - heads[phrase.lemma] <= _RECENT_SENTENCES,
            phrase.lemma in modifiers,
            heads.keys() & phrase.modifiers,
            modifiers.intersection(phrase.modifiers),
        )
        if phrase.lemma:
            heads[phrase.lemma] = sentence
        modifiers.update(phrase.modifiers)


def _neighbours(reading: Reading) -> Iterator[tuple[object, ...]]:
    mentions, entities = reading.document.mentions, reading.document.entities
    is_old = [entities[m.entity].mentions[0] != index for index, m in enumerate(mentions)]
    old_until, old_subject_in = -1, -1
    for index, (mention, sentence) in enumerate(zip(mentions, reading.sentence_of, strict=True)):
        following = range(index + 1, min(len(mentions), index + 8))
        inside = [is_old[other] for other in following if mentions[other].end <= mention.end]
        yield any(inside), not all(inside), mention.end <= old_until, old_subject_in == sentence
        if is_old[index]:
            old_until = max(old_until, mention.end)
            old_subject_in = (
                sentence if reading.phrases[index].role == "Subject" else old_subject_in
            )


def _sentence_marks(reading: Reading) -> Iterator[tuple[object, ...]]:
    document, forms = reading.document, reading.forms
    ends = (*document.sentence_starts[1:], len(forms))
    for mention, sentence in zip(document.mentions, reading.sentence_of.tolist(), strict=True):
        before, head = forms[max(0, mention.start - 4) : mention.start + 1], mention.head
        yield (
            sentence < _RECENT_SENTENCES,
            {"no", "not", "n't", "n\u2019t", "never", "without"}.intersection(before),
            forms[ends[sentence] - 1] == "?",
            {'"', "\u201c"}.intersection(before[-2:]),
            forms[head] and document.words[head].form[0].isupper(),
            len(document.entities[mention.entity].mentions) > 3,
            document.words[head].upos in ("VERB", "AUX"),
        )
