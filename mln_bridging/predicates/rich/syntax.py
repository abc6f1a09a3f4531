"""How the anaphor and a candidate stand to each other in the tree, and what they have in common."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mln_bridging.corpus.document import NO_HEAD
from mln_bridging.predicates.reading import Reading, per_reading
from mln_bridging.predicates.registry import TREES, TYPES, WORDS, predicate
from mln_bridging.predicates.rich.anaphors import entity_fields
from mln_bridging.predicates.rich.forms import EXEMPLIFIERS, preposition
from mln_bridging.predicates.rich.tables import (
    anaphor_mentions,
    codes_of,
    first_of_each_anaphor,
    of_case_lists,
    of_cases,
)
from mln_bridging.predicates.scene import Facts, Scene

LINKS = (
    *("Encloses", "InsideAnaphor", "Governs", "GovernsAbove", "Conjunct", "Apposition"),
    *("ClauseSubject", "HigherSubject", "HigherObject", "SameClause", "LowerClause"),
    *("BesideGovernor", "Adjacent", "LaterInSentence", "AttachedElsewhere", "AttachedToNamesake"),
    *("Exemplified", "BeforeList", "SameVerbSubject", "MeetsAgain"),
)
_SHARED = (
    "Type",
    "Field",
    "Number",
    "WordClass",
    "Determiner",
    "Relation",
    "Governor",
    "Preposition",
)
PARALLELS = (*_SHARED, "Shape", "NearestOfType", "NearestOfHead", "NearestPluralOfType")
_HIGHEST = 6
_NEAR_WORDS = 10
_LATER_MENTIONS = 4
_NOUN_ATTACHMENTS = ("nmod", "nmod:poss", "compound", "appos")


def _ancestors(reading: Reading, word: int) -> list[int]:
    """The word and those above it, as far as links are followed."""
    path, words = [word], reading.document.words
    while len(path) <= _HIGHEST and words[path[-1]].head != NO_HEAD:
        path.append(words[path[-1]].head)
    return path


def _tree_link(reading: Reading, ours: list[int], theirs: list[int]) -> str | None:
    """Names the path between two heads, given each with its ancestors."""
    meeting = next((word for word in ours if word in theirs), None)
    if meeting is None:
        return None
    up, down, words = ours.index(meeting), theirs.index(meeting), reading.document.words
    first = reading.first_conjunct(ours[0])
    if first == reading.first_conjunct(theirs[0]):
        return "Conjunct"
    up -= ours.index(first) if first in ours[:up] else 0
    if down == 0:
        if words[first].deprel == "appos" and up == 1:
            return "Apposition"
        return "Governs" if up == 1 else "GovernsAbove"
    if down > 1:
        return "BesideGovernor" if down == 2 and up <= 1 else "LowerClause"
    if words[theirs[0]].deprel.startswith("nsubj"):
        return "ClauseSubject" if up <= 1 else "HigherSubject"
    return "SameClause" if up <= 1 else "HigherObject"


def _links_in_sentence(reading: Reading, anaphor: int, other: int) -> Iterator[str]:
    ours, theirs = reading.document.mentions[anaphor], reading.document.mentions[other]
    if other > anaphor:
        yield "InsideAnaphor" if theirs.end <= ours.end else "LaterInSentence"
        return
    if theirs.end >= ours.end:
        yield "Encloses"
    elif ours.start - theirs.end <= 2:
        yield "Adjacent"
    first = reading.first_conjunct(ours.head)
    between = reading.forms[theirs.head + 1 : first]
    if len(between) <= _NEAR_WORDS and EXEMPLIFIERS.intersection(between):
        yield "Exemplified"
    if first < ours.head and 0 < first - theirs.end <= _NEAR_WORDS // 2:
        yield "BeforeList"
    words = reading.document.words
    if words[theirs.head].deprel.startswith("nsubj") and words[first].head != NO_HEAD:
        verb = reading.first_conjunct(words[first].head)
        if words[theirs.head].head in (verb, words[verb].head):
            yield "SameVerbSubject"
    if link := _tree_link(
        reading, _ancestors(reading, ours.head), _ancestors(reading, theirs.head)
    ):
        yield link


@per_reading
def _attachments(reading: Reading) -> dict[int | str, set[int]]:
    """For each entity and each head, the entities attached to it, as in "its roof"."""
    document, found = reading.document, defaultdict[int | str, set[int]](set)
    at_head = {mention.head: index for index, mention in enumerate(document.mentions)}
    for mention in document.mentions:
        word = document.words[mention.head]
        if word.deprel in _NOUN_ATTACHMENTS and word.head in at_head:
            owner = at_head[word.head]
            found[document.mentions[owner].entity].add(mention.entity)
            found[reading.phrases[owner].lemma].add(mention.entity)
    found.pop("", None)
    return dict(found)


def _links(reading: Reading, anaphor: int) -> dict[int, set[str]]:
    """The anaphor's links with each entity that has any."""
    found, sentence = defaultdict[int, set[str]](set), reading.sentence_of[anaphor]
    start, end = np.searchsorted(reading.sentence_of, [sentence, sentence + 1]).tolist()
    # A text without sentence breaks must not cost the square of its length.
    for other in range(max(start, anaphor - 40), min(end, anaphor + 40)):
        if other != anaphor:
            entity = reading.document.mentions[other].entity
            found[entity].update(_links_in_sentence(reading, anaphor, other))
    chain = reading.document.entities[reading.entity_of[anaphor]].mentions
    for again in [mention for mention in chain if mention > anaphor][:_LATER_MENTIONS]:
        for entity in reading.entity_of[max(0, again - 3) : again + 3].tolist():
            found[entity].add("MeetsAgain")
    attached = _attachments(reading)
    for entity in attached.get(reading.document.mentions[anaphor].entity, ()):
        found[entity].add("AttachedElsewhere")
    for entity in attached.get(reading.phrases[anaphor].lemma, ()):
        found[entity].add("AttachedToNamesake")
    return found


@predicate(
    "syntacticLink(anaphor, entity, link)",
    "syntacticLink(m, e, HigherSubject) => isBridging(m, e)",
    needs=(TREES,),
    constants=LINKS,
)
def syntactic_link(scene: Scene) -> Facts:
    """Each way in which a mention of the entity is tied to the anaphor in its sentence. The
    Attached links hold if somewhere the entity modifies the anaphor's entity, or its head word,
    and MeetsAgain if it stands near a later mention of the anaphor's entity.
    """
    links = {anaphor: _links(scene.reading, anaphor) for anaphor in scene.anaphors}
    lists = (sorted(links[anaphor].get(entity, ())) for anaphor, entity, _ in scene.each_pair())
    return of_case_lists(scene.pairs, LINKS, lists)


def _properties(reading: Reading, index: int) -> tuple[str, ...]:
    """One for each of `_SHARED`, then the head's shape."""
    document, phrase = reading.document, reading.phrases[index]
    mention = document.mentions[index]
    word = document.words[reading.first_conjunct(mention.head)]
    return (
        document.entities[mention.entity].type,
        entity_fields(reading)[mention.entity],
        str(phrase.is_plural),
        phrase.word_class,
        phrase.determiner,
        word.deprel,
        reading.lemma(word.head) if word.head != NO_HEAD else "",
        preposition(reading, mention),
        " ".join(w.xpos for w in document.words[mention.start : mention.end + 1][:6]).strip(),
    )


@predicate(
    "parallel(anaphor, entity, likeness)",
    "anaphorKind(m, Comparative) ^ parallel(m, e, Type) => isBridging(m, e)",
    needs=(WORDS, TREES, TYPES),
    constants=PARALLELS,
)
def parallel(scene: Scene) -> Facts:
    """Each property that the entity's nearest mention shares with the anaphor. Shape is the
    sequence of tags, and the Nearest cases hold of only one candidate each.
    """
    reading, pairs = scene.reading, scene.pairs
    rows = [_properties(reading, index) for index in range(len(scene.document.mentions))]
    anaphors, cases = anaphor_mentions(pairs), {}
    for column, name in enumerate((*_SHARED, "Shape")):
        codes = codes_of(row[column] for row in rows)
        cases[name] = (codes[anaphors] == codes[pairs.mention]) & (codes[anaphors] >= 0)
    heads = codes_of(phrase.lemma for phrase in reading.phrases)
    is_plural = np.array([phrase.is_plural for phrase in reading.phrases], dtype=bool)
    same_head = (heads[anaphors] == heads[pairs.mention]) & (heads[anaphors] >= 0)
    nearest = cases["Type"], same_head, cases["Type"] & is_plural[pairs.mention]
    for name, holds in zip(PARALLELS[-3:], nearest, strict=True):
        cases[name] = first_of_each_anaphor(pairs, holds)
    return of_cases(pairs, cases)
