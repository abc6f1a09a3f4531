"""Joining chains, and the links that several corpora give for the same text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mln_bridging.corpus.document import AnnotatedDocument, Entity
from mln_bridging.corpus.identity import text_key


def with_joined_chains(
    annotated: AnnotatedDocument, joined: Mapping[int, int]
) -> AnnotatedDocument:
    """`joined` gives some entities an earlier one, whose chain they continue."""
    document, numbers, chains = annotated.document, list[int](), list[Entity]()
    for number, entity in enumerate(document.entities):
        numbers.append(new := numbers[joined[number]] if number in joined else len(chains))
        if new == len(chains):
            chains.append(entity)
        else:
            both = sorted(chains[new].mentions + entity.mentions)
            chains[new] = chains[new]._replace(mentions=tuple(both))
    mentions = tuple(each._replace(entity=numbers[each.entity]) for each in document.mentions)
    links = tuple(
        link if link.antecedent is None else link._replace(antecedent=numbers[link.antecedent])
        for link in annotated.links
    )
    document = replace(document, mentions=mentions, entities=tuple(chains))
    return replace(annotated, document=document, links=links)


def with_further_links(
    documents: Sequence[AnnotatedDocument], others: Sequence[AnnotatedDocument]
) -> list[AnnotatedDocument]:
    """Each document, with the anaphors that only another annotation of its text has.

    A link is taken over if both its ends are mentions here too. It loses its type, since each
    corpus has its own.
    """
    by_text = {text_key(other.document): other for other in others}
    return [
        _merged(each, by_text[key]) if (key := text_key(each.document)) in by_text else each
        for each in documents
    ]


def _merged(annotated: AnnotatedDocument, other: AnnotatedDocument) -> AnnotatedDocument:
    document, theirs = annotated.document, other.document
    if [word.form for word in document.words] != [word.form for word in theirs.words]:
        return annotated
    ours = {mention[:2]: number for number, mention in enumerate(document.mentions)}
    links = list(annotated.links)
    for link in other.links:
        anaphor = ours.get(theirs.mentions[link.anaphor][:2])
        if anaphor is None or anaphor in document.anaphors or link.antecedent is None:
            continue
        chain = theirs.entities[link.antecedent].mentions
        shared = [ours.get(theirs.mentions[n][:2], anaphor) for n in chain]
        if earlier := [mention for mention in shared if mention < anaphor]:
            entity = document.mentions[earlier[-1]].entity
            if entity != document.mentions[anaphor].entity:
                links.append(link._replace(anaphor=anaphor, antecedent=entity, relation=""))
    links.sort(key=lambda link: link.anaphor)
    anaphors = tuple(sorted({*document.anaphors, *(link.anaphor for link in links)}))
    return replace(annotated, document=replace(document, anaphors=anaphors), links=tuple(links))
