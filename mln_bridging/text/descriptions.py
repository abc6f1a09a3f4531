"""The features of a mention, and of a pair of mentions, that bear on coreference."""

from dataclasses import dataclass

from mln_bridging.text.entity_types import TYPES, TypeScores
from mln_bridging.text.phrases import Phrase, Phrases
from mln_bridging.text.scorer import Features, bucket

_PRONOUN_FORMS = (
    "i me my mine myself",
    "we us our ours ourselves 's",
    "you your yours yourself yourselves",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves em",
    "this that",
    "these those",
    "here there",
)
_PRONOUNS = {form: forms.split()[0] for forms in _PRONOUN_FORMS for form in forms.split()}
_CONTENT = {"NOUN", "PROPN", "ADJ", "NUM", "VERB", "X"}
_COMPARATIVES = {"other", "another", "next", "different", "new", "second", "similar", "more"}
_SEXES = {
    **dict.fromkeys(("he", "mr", "mr.", "sir", "lord", "king", "uncle"), "male"),
    **dict.fromkeys(("she", "mrs", "mrs.", "ms", "ms.", "miss", "lady", "queen", "aunt"), "female"),
}
_MOST_WORDS = 12


@dataclass(frozen=True)
class Description:
    phrase: Phrase
    pronoun: str
    """The subject form, such as `she` for "herself"; empty for anything but a pronoun."""
    form: str
    """Such as `name`, `the +` (with that determiner) or `bare`."""
    lemma: str
    text: str
    words: frozenset[str]
    """The lemmas of the content words."""
    premodifiers: frozenset[str]
    initials: str
    plural: bool
    sex: str
    type: str
    senses: frozenset[str]
    kinds: frozenset[str]
    """The nearer hypernyms in WordNet."""
    keys: frozenset[str]
    """Mentions that share a key are candidates however far apart they are."""
    as_new: Features
    as_anaphor: Features
    as_antecedent: Features


def describe(phrases: Phrases, mention: Phrase, type_scores: TypeScores) -> Description:
    head, word = mention.head, phrases.words[mention.head]
    span = range(mention.start, mention.end + 1)
    content = [n for n in span if phrases.words[n].upos in _CONTENT][:_MOST_WORDS]
    is_pronoun = len(span) == 1 and word.upos != "PROPN"
    pronoun = _PRONOUNS.get(phrases.forms[head], "") if is_pronoun else ""
    form, lemma = pronoun or _form(phrases, mention), pronoun or phrases.lemmas[head]
    coordinated = any(other in span for other in phrases.dependents(head, "conj"))
    plural = coordinated or "Number=Plur" in word.feats
    entity_type = TYPES[int(type_scores.argmax())]
    capitals = [phrases.forms[n] for n in content if phrases.words[n].form[0].isupper()]
    initials = "".join(name[0] for name in capitals) if len(capitals) > 1 else ""
    text = " ".join(phrases.forms[n] for n in span if phrases.words[n].xpos != "POS")
    senses = phrases.senses(head)[:3]
    keys = {lemma, text, initials, *capitals[:4]} - {""}
    if form in {"name", "the +", "this +", "he", "she"} and entity_type != "abstract":
        keys.add(f"<{entity_type} {plural}>")
    traits = [
        f"form={form}",
        f"tag={word.xpos}",
        f"type={entity_type}",
        f"plural={plural} {coordinated}",
        f"relation={word.deprel}",
        f"length={bucket(len(span))}",
        f"modified={any(n in span for n in phrases.dependents(head, 'nmod', 'acl', 'acl:relcl'))}",
    ]
    own = [*traits, f"lemma={phrases.forms[head] if pronoun else lemma}"]
    context = [
        f"governor={phrases.governor(head).lemma if pronoun else ''}",
        f"case={phrases.marker(head, 'case')}",
        f"first={phrases.forms[mention.start]}",
        f"next={phrases.near(mention.end, 1).form}",
        f"comparative={any(phrases.forms[n] in _COMPARATIVES for n in span[:3])}",
        f"copula={bool(phrases.dependents(head, 'cop'))}",
        f"place in text={bucket(phrases.sentence_of[head])}",
        f"field={senses[0].field if senses else ''}",
    ]
    if pronoun == "it" and word.head >= 0:
        context += [f"beside={phrases.words[n].deprel}" for n in phrases.children[word.head][:10]]
    return Description(
        mention,
        pronoun,
        form,
        lemma,
        text,
        words=frozenset(phrases.lemmas[n] for n in content),
        premodifiers=frozenset(phrases.lemmas[n] for n in content if n < head),
        initials=initials,
        plural=plural,
        sex=_SEXES.get(pronoun or phrases.forms[mention.start], senses[0].sex if senses else ""),
        type=entity_type,
        senses=frozenset(sense.kinds[0] for sense in senses),
        kinds=frozenset(kind for sense in senses for kind in sense.kinds[1:5]),
        keys=frozenset(keys),
        as_new=[f"new {feature}" for feature in own + context],
        as_anaphor=[f"anaphor {feature}" for feature in traits],
        as_antecedent=[f"antecedent {feature}" for feature in traits],
    )


def _form(phrases: Phrases, mention: Phrase) -> str:
    word = phrases.words[mention.head]
    if word.upos == "PROPN":
        return "name"
    for child in phrases.dependents(mention.head, "det", "nmod:poss", "nummod"):
        if child >= mention.start:
            relation = phrases.words[child].deprel
            return f"{phrases.lemmas[child]} +" if relation == "det" else relation
    return "bare" if word.upos == "NOUN" else word.upos


def compare(phrases: Phrases, mention: Description, earlier: Description) -> Features:
    head, other = mention.phrase.head, earlier.phrase.head
    distance = phrases.sentence_of[head] - phrases.sentence_of[other]
    quoted = phrases.quotations[head], phrases.quotations[other]
    features = [
        f"sentences between={bucket(distance)}",
        f"forms={mention.form} {earlier.form}",
        f"same type={mention.type == earlier.type}",
        f"same number={mention.plural == earlier.plural}",
        f"quoted={quoted[0] >= 0} {quoted[1] >= 0} {quoted[0] == quoted[1]}",
    ]
    if distance == 0:
        features += _syntax_features(phrases, mention.phrase, earlier.phrase)
    if phrases.governor(head).lemma == phrases.governor(other).lemma:
        features.append("governors alike")
    if mention.pronoun:
        features.append(f"pronoun for={mention.pronoun} {earlier.type} {earlier.plural}")
        if earlier.type == "person" and not earlier.pronoun:
            features.append(f"pronoun for word={mention.pronoun} {earlier.lemma}")
            features.append(f"pronoun for ending={mention.pronoun} {earlier.lemma[-1:]}")
        features.append(f"pronoun for role={mention.pronoun} {phrases.words[other].deprel}")
    elif not earlier.pronoun:
        features += _word_features(mention, earlier)
    return features


def _syntax_features(phrases: Phrases, mention: Phrase, earlier: Phrase) -> Features:
    word, other = phrases.words[mention.head], phrases.words[earlier.head]
    if mention.start <= earlier.end:
        features = [f"inside={word.deprel} {mention.head == earlier.head}"]
    elif mention.start - earlier.end <= 3:
        features = ["between=" + " ".join(phrases.forms[earlier.end + 1 : mention.start])]
        features.append(f"after={phrases.near(mention.end, 1).form}")
    else:
        features = []
    if word.head == earlier.head:
        features.append(f"depends as={word.deprel}")
    elif other.head == mention.head:
        features.append(f"governs as={other.deprel}")
    elif word.head == other.head:
        is_reflexive = "Reflex=Yes" in word.feats
        features.append(f"sisters={other.deprel} {word.deprel} {is_reflexive}")
    return features


def _word_features(mention: Description, earlier: Description) -> Features:
    same_head = mention.lemma == earlier.lemma
    flags = {
        "same text": mention.text == earlier.text,
        "same head": same_head,
        "head among words": not same_head and mention.lemma in earlier.words,
        "earlier head among words": not same_head and earlier.lemma in mention.words,
        "initials": mention.lemma == earlier.initials or earlier.lemma == mention.initials,
        "synonym": not same_head and bool(mention.senses & earlier.senses),
        "hypernym": bool(mention.senses & earlier.kinds),
        "hyponym": bool(mention.kinds & earlier.senses),
    }
    features = [name for name, holds in flags.items() if holds]
    if shared := mention.words & earlier.words:
        features += [
            f"shared words={bucket(len(shared))}",
            f"added words={same_head} {bucket(len(mention.words - shared))}",
            f"dropped words={same_head} {bucket(len(earlier.words - shared))}",
            f"added premodifier={same_head} {bool(mention.premodifiers - shared)}",
            f"dropped premodifier={same_head} {bool(earlier.premodifiers - shared)}",
        ]
    if same_head:
        features.append(f"repeats={mention.lemma}")
    elif mention.type == earlier.type:
        features.append(f"renames as={mention.lemma}")
    return features
