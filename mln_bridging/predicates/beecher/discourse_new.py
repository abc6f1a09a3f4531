"""The heuristics by which Beecher (2007, section 4.1) finds discourse-new descriptions."""

from collections.abc import Callable

from mln_bridging.corpus.document import NO_HEAD, Document, Mention, Word

_TIME_WORDS = """second minute hour time day week month year morning afternoon evening season past
    present future age period decade century span monday tuesday wednesday thursday friday saturday
    sunday january february march april may june july august september october november december
    spring summer winter fall sec min hr wk mo yr"""
# These count only with their capital, since "the sun" is no Sunday.
_CALENDAR_ABBREVIATIONS = """Mon Tue Tues Wed Thu Thur Thurs Fri Sat Sun
    Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec"""
_TIMES = {
    *(word + ending for word in _TIME_WORDS.split() for ending in ("", "s")),
    "centuries",
    *_CALENDAR_ABBREVIATIONS.split(),
}
_LINKING_VERBS = {"be", "seem", "become"}
_NOMINAL = {"NOUN", "PROPN", "PRON", "NUM"}


def _words(document: Document, mention: Mention) -> tuple[Word, ...]:
    return document.words[mention.start : mention.end + 1]


def _dependents(document: Document, position: int, *relations: str) -> list[int]:
    children = document.children[position]
    return [child for child in children if document.words[child].deprel in relations]


def _in_first_sentence(document: Document, mention: Mention) -> bool:
    return document.sentence_of[mention.start] == 0


def _has_time_reference(document: Document, mention: Mention) -> bool:
    words = _words(document, mention)
    forms = [word.form.rstrip(".") for word in words if word.upos not in ("VERB", "AUX")]
    return any(form in _TIMES or form.lower() in _TIMES for form in forms)


def _is_predicate_noun(document: Document, position: int) -> bool:
    """Whether the word heads the noun phrase in "is the mayor" or "became the mayor"."""
    word = document.words[position]
    if word.upos not in _NOMINAL or _dependents(document, position, "case"):
        return False
    if word.deprel in ("xcomp", "obj") and word.head != NO_HEAD:
        return document.words[word.head].lemma.lower() in _LINKING_VERBS
    return bool(_dependents(document, position, "cop"))


def _is_copular_complement(document: Document, mention: Mention) -> bool:
    # In Universal Dependencies the copula depends on its complement, outside the mention.
    return _is_predicate_noun(document, mention.head)


def _is_copular_subject(document: Document, mention: Mention) -> bool:
    head = document.words[mention.head]
    if head.deprel != "nsubj" or head.head == NO_HEAD:
        return False
    complements = [head.head, *_dependents(document, head.head, "xcomp", "obj")]
    return any(_is_predicate_noun(document, position) for position in complements)


def _is_or_has_appositive(document: Document, mention: Mention) -> bool:
    # Some corpora end a mention before its appositive, and others after it.
    inside = any(word.deprel == "appos" for word in _words(document, mention))
    return inside or bool(_dependents(document, mention.head, "appos"))


def _has_proper_noun(document: Document, mention: Mention) -> bool:
    return any(word.upos == "PROPN" for word in _words(document, mention))


def _has_numeric(document: Document, mention: Mention) -> bool:
    return any(
        word.upos == "NUM" or "NumType=Ord" in word.feats or word.form[:1].isdigit()
        for word in _words(document, mention)
    )


def _has_possessive(document: Document, mention: Mention) -> bool:
    return any((word.upos, word.deprel) == ("PART", "case") for word in _words(document, mention))


def _postmodifiers(document: Document, mention: Mention, relation: str) -> list[int]:
    found = _dependents(document, mention.head, relation)
    return [position for position in found if position > mention.head]


def _has_relative_clause(document: Document, mention: Mention) -> bool:
    return bool(_postmodifiers(document, mention, "acl:relcl"))


def _has_nonfinite_clause(document: Document, mention: Mention) -> bool:
    def is_finite(verb: int) -> bool:
        has_subject = _dependents(document, verb, "nsubj", "nsubj:pass", "expl")
        marks = _dependents(document, verb, "mark")
        return bool(has_subject) and all(document.words[at].form.lower() != "to" for at in marks)

    return not all(map(is_finite, _postmodifiers(document, mention, "acl")))


def _has_prepositional_phrase(document: Document, mention: Mention) -> bool:
    nouns = _postmodifiers(document, mention, "nmod")
    return any(_dependents(document, noun, "case") for noun in nouns)


_TESTS: dict[str, Callable[[Document, Mention], bool]] = {
    "first_sentence": _in_first_sentence,
    "time_reference": _has_time_reference,
    "copular_complement": _is_copular_complement,
    "copular_subject": _is_copular_subject,
    "appositive": _is_or_has_appositive,
    "proper_noun": _has_proper_noun,
    "numeric": _has_numeric,
    "possessive": _has_possessive,
    "relative_clause": _has_relative_clause,
    "nonfinite_clause": _has_nonfinite_clause,
    "prepositional_phrase": _has_prepositional_phrase,
}
HEURISTICS = tuple(_TESTS)


def discourse_new_cues(document: Document, mention: int) -> tuple[str, ...]:
    """The names of the heuristics that fire for a mention, whether it is definite or not."""
    phrase = document.mentions[mention]
    return tuple(name for name, fires in _TESTS.items() if fires(document, phrase))
