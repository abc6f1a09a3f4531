"""Penn Treebank tags in the terms of Universal Dependencies."""

from mln_bridging.corpus.document import Word

_TAGS = {
    "NN": ("NOUN", "Number=Sing"),
    "NNS": ("NOUN", "Number=Plur"),
    "NNP": ("PROPN", "Number=Sing"),
    "NNPS": ("PROPN", "Number=Plur"),
    "JJ": ("ADJ", "Degree=Pos"),
    "JJR": ("ADJ", "Degree=Cmp"),
    "JJS": ("ADJ", "Degree=Sup"),
    "RBR": ("ADV", "Degree=Cmp"),
    "RBS": ("ADV", "Degree=Sup"),
    "PRP": ("PRON", "PronType=Prs"),
    "PRP$": ("PRON", "Poss=Yes|PronType=Prs"),
    "WP$": ("PRON", "Poss=Yes"),
    "CD": ("NUM", "NumType=Card"),
    "VB": ("VERB", "VerbForm=Inf"),
    "VBG": ("VERB", "Tense=Pres|VerbForm=Part"),
    "VBN": ("VERB", "Tense=Past|VerbForm=Part"),
    "VBD": ("VERB", "Tense=Past|VerbForm=Fin"),
    "MD": ("AUX", "VerbForm=Fin"),
    **dict.fromkeys(("VBP", "VBZ"), ("VERB", "Tense=Pres|VerbForm=Fin")),
    **dict.fromkeys(("RB", "WRB"), ("ADV", "")),
    **dict.fromkeys(("DT", "PDT", "WDT"), ("DET", "")),
    **dict.fromkeys(("WP", "EX"), ("PRON", "")),
    **dict.fromkeys(("IN", "RP"), ("ADP", "")),
    **dict.fromkeys(("TO", "POS"), ("PART", "")),
    **dict.fromkeys(("$", "#", "SYM"), ("SYM", "")),
    **dict.fromkeys((".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"), ("PUNCT", "")),
    "AFX": ("ADJ", ""),
    "CC": ("CCONJ", ""),
    "UH": ("INTJ", ""),
}
_SINGULAR = "i me my mine myself he him his himself she her hers herself it its itself"
_PLURAL = "we us our ours ourselves they them their theirs themselves"
_PRONOUN_NUMBER = {
    **dict.fromkeys(_SINGULAR.split(), "Number=Sing|"),
    **dict.fromkeys(_PLURAL.split(), "Number=Plur|"),
}
_DETERMINERS = {
    "the": "Definite=Def|PronType=Art",
    **dict.fromkeys(("a", "an"), "Definite=Ind|PronType=Art"),
    **dict.fromkeys(("this", "that"), "Number=Sing|PronType=Dem"),
    **dict.fromkeys(("these", "those"), "Number=Plur|PronType=Dem"),
}


def tagged_word(form: str, lemma: str, tag: str) -> Word:
    """A word with the part of speech and the features that its tag and form show.

    >>> tagged_word("Their", "", "PRP$").feats
    'Number=Plur|Poss=Yes|PronType=Prs'
    """
    upos, feats = _TAGS.get(tag, ("X", ""))
    if tag in ("PRP", "PRP$"):
        feats = _PRONOUN_NUMBER.get(form.lower(), "") + feats
    elif tag == "DT":
        feats = _DETERMINERS.get(form.lower(), "")
    return Word(form, lemma, upos, tag, feats)
