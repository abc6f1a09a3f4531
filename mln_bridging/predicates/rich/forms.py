"""What a mention's own words and its place in the tree say about it."""

from mln_bridging.corpus.document import NO_HEAD, Mention
from mln_bridging.knowledge.counts.patterns import WORD
from mln_bridging.predicates import wordlists
from mln_bridging.predicates.reading import Reading, per_reading
from mln_bridging.predicates.rich.tables import words

KINDS = (
    *("Comparative", "Ordered", "Time", "Partitive", "Pronoun", "Name", "Possessed"),
    *("Definite", "Indefinite", "Bare"),
)
TRAITS = (
    *("Other", "Degree", "Superlative", "Sequence", "Counted", "Quantified", "Adjective"),
    *("Compound", "NameInside", "OfPhrase", "OtherPhrase", "Clause", "Coordination", "Conjunct"),
    *("Example", "Apposition", "Nested", "Heading", "OpensSentence", "OneWord", "Long"),
    *("Speaker", "Hearer", "Elliptic", "Relational", "AlsoNearby"),
    *("First", "Repeated", "HeadSeen", "Parenthetical", "Digits"),
)

_OTHER = words("""
    other others another else different similar same such additional further extra alternative
    comparable equivalent opposite separate remaining rest latter former new original
""")
_DEGREE = words("more less fewer better worse greater larger smaller higher lower older younger")
_SEQUENCE = wordlists.SEQUENCE_ADJECTIVES | words("""
    first second third fourth fifth last final initial ago before after past future early late
""")
_QUANTIFIERS = wordlists.SET_PRONOUNS | words("every various multiple numerous lot couple")
EXEMPLIFIERS = words("as like including include especially e.g. namely particularly : ( \u2014")
_FOCUS = words("also too either even instead however but while whereas")
_SPEAKER = words("i me my mine myself we us our ours ourselves")
_HEARER = words("you your yours yourself yourselves")
_OFTEN_WITH_OF = 0.12


@per_reading
def headings(reading: Reading) -> list[bool]:
    """For each sentence, whether it is short and lacks final punctuation, as a heading does."""
    starts, forms = reading.document.sentence_starts, reading.forms
    ends = (*starts[1:], len(forms))
    return [
        end - start <= 10 and (forms[end - 1][-1:].isalnum() or forms[end - 1] == ":")
        for start, end in zip(starts, ends, strict=False)
    ]


@per_reading
def nesting(reading: Reading) -> list[int]:
    """For each mention, how many others enclose it."""
    depths, open_ends = [], list[int]()
    for mention in reading.document.mentions:
        open_ends = [end for end in open_ends if end >= mention.start]
        depths.append(sum(end >= mention.end for end in open_ends))
        open_ends.append(mention.end)
    return depths


def preposition(reading: Reading, mention: Mention) -> str:
    """The preposition that introduces the mention, if any."""
    document = reading.document
    head = reading.first_conjunct(mention.head)
    cases = (child for child in document.children[head] if document.words[child].deprel == "case")
    return next((reading.forms[child] for child in cases if child < head), "")


def of_share(reading: Reading, noun: str) -> float:
    """How often "of" follows the noun in the count store: high for roof, low for cabin."""
    counts = reading.knowledge.counts
    return counts.count("of", noun, None) / (counts.count(WORD, noun, None) + 5)


@per_reading
def traits(reading: Reading) -> list[tuple[str, ...]]:
    """For each mention, those of `TRAITS` that it has."""
    found, heads = [], set[str]()
    for index in range(len(reading.document.mentions)):
        tests = _word_traits(reading, index) | _tree_traits(reading, index)
        chain = reading.document.entities[reading.entity_of[index]].mentions
        lemma = reading.phrases[index].lemma
        tests |= {"First": chain[0] == index, "Repeated": chain[1:], "HeadSeen": lemma in heads}
        heads |= {lemma} - {""}
        found.append(tuple(name for name in TRAITS if tests[name]))
    return found


def _word_traits(reading: Reading, index: int) -> dict[str, object]:
    document, phrase = reading.document, reading.phrases[index]
    mention, sentence = document.mentions[index], reading.sentence_of[index]
    # The core runs to the head, and takes in the word after it for "someone else" or "a day later".
    core = slice(max(mention.start, mention.head - 5), min(mention.end, mention.head + 1) + 1)
    forms, tags = set(reading.forms[core]), {word.xpos for word in document.words[core]}
    head, opening = reading.forms[mention.head], document.sentence_starts[sentence]
    before = reading.forms[max(0, mention.start - 4) : mention.start]
    return {
        "Other": forms & _OTHER,
        "Degree": forms & _DEGREE or tags & {"JJR", "RBR"},
        "Superlative": tags & {"JJS", "RBS"},
        "Sequence": forms & _SEQUENCE,
        "Counted": "CD" in tags or forms & wordlists.NUMBERS,
        "Quantified": forms & _QUANTIFIERS,
        "NameInside": phrase.word_class != "Name" and tags & {"NNP", "NNPS"},
        "Example": before and before[-1] in EXEMPLIFIERS,
        "AlsoNearby": _FOCUS.intersection(
            before + reading.forms[mention.end + 1 : mention.end + 4]
        ),
        "Nested": nesting(reading)[index],
        "Heading": headings(reading)[sentence],
        "OpensSentence": mention.start == opening,
        "OneWord": mention.start == mention.end,
        "Long": mention.end - mention.start >= 7,
        "Parenthetical": {"(", "["}.intersection(before),
        "Digits": head[:1].isdigit(),
        "Speaker": head in _SPEAKER,
        "Hearer": head in _HEARER,
        "Elliptic": head in wordlists.SET_PRONOUNS or document.words[mention.head].upos == "ADJ",
        "Relational": phrase.lemma and of_share(reading, phrase.lemma) > _OFTEN_WITH_OF,
    }


def _tree_traits(reading: Reading, index: int) -> dict[str, object]:
    document = reading.document
    mention = document.mentions[index]
    inside = [at for at in document.children[mention.head] if mention.start <= at <= mention.end]
    relations = {document.words[child].deprel for child in inside}
    prepositions = {
        reading.forms[grandchild]
        for child in inside
        for grandchild in document.children[child]
        if child > mention.head and document.words[grandchild].deprel == "case"
    }
    head = document.words[mention.head]
    if head.head == NO_HEAD and not head.deprel and mention.head < mention.end:
        prepositions = {reading.forms[mention.head + 1]}
    return {
        "Adjective": "amod" in relations,
        "Compound": "compound" in relations,
        "OfPhrase": "of" in prepositions,
        "OtherPhrase": prepositions - {"of"},
        "Clause": relations & {"acl", "acl:relcl"},
        "Coordination": "conj" in relations,
        "Conjunct": head.deprel == "conj",
        "Apposition": document.words[reading.first_conjunct(mention.head)].deprel == "appos",
    }


def kind_of(reading: Reading, index: int) -> str:
    """The first of `KINDS` that fits the mention."""
    phrase, own = reading.phrases[index], traits(reading)[index]
    is_name = phrase.word_class == "Name"
    fits = (
        not is_name and ("Other" in own or "Degree" in own),
        not is_name and ("Sequence" in own or "Superlative" in own),
        reading.document.entities[reading.entity_of[index]].type == "time",
        "Elliptic" in own or phrase.word_class == "Number",
        phrase.word_class == "Pronoun",
        is_name,
        phrase.determiner == "Possessive",
        phrase.determiner in ("Definite", "Demonstrative"),
        phrase.determiner != "Bare" or "Counted" in own or "Quantified" in own,
        True,
    )
    return KINDS[fits.index(True)]
