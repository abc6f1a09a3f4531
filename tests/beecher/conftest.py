import re

import pytest

from mln_bridging.corpus import NO_HEAD, Span, Word, build_document

SHORT_TAGS = {"N": "NOUN", "P": "PROPN", "V": "VERB", "A": "ADJ", "D": "DET"}
TOKEN = re.compile(r"(\[*)([^/\]]+)(?:/(\w+)/(\d+)/([\w:]+))?(\]*)")
LEMMAS = {"became": "become", "seems": "seem"}


@pytest.fixture(scope="session")
def parse():
    """Makes a document from sentences of `form/TAG/head/relation`, with mentions in brackets."""

    def run(*sentences):
        words, starts, spans, opened = [], [], [], []
        for sentence in sentences:
            starts.append(len(words))
            for token in sentence.split():
                opens, form, tag, head, relation, closes = TOKEN.fullmatch(token).groups("")
                opened += [len(words)] * len(opens)
                spans += [Span(opened.pop(), len(words)) for _ in closes]
                governor = starts[-1] + int(head) - 1 if int(head or 0) else NO_HEAD
                lemma, upos = LEMMAS.get(form, form), SHORT_TAGS.get(tag, tag)
                words.append(Word(form, lemma, upos, head=governor, deprel=relation))
        return build_document("test", words, starts, spans).document

    return run
