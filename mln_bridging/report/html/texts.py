"""The documents and their links, in the form that the page's scripts read.

Whatever a user names travels as a list of pairs: a script's objects put numeric keys first.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mln_bridging.corpus import AnnotatedDocument, nearest_mention
from mln_bridging.evaluation.scores import Anaphor, anaphor_groups

Json = dict[str, Any]
Groups = dict[Anaphor, dict[str, list[str]]]


def documents_data(documents: Sequence[AnnotatedDocument], judged: bool) -> list[Json]:
    """Unless they are `judged`, the documents' own links are left out."""
    groups = _groups_by_anaphor(documents) if judged else {}
    return [_document(annotated, groups) for annotated in documents]


def _groups_by_anaphor(documents: Sequence[AnnotatedDocument]) -> Groups:
    found: Groups = defaultdict(dict)
    for kind, groups in anaphor_groups(documents).items():
        for name, members in groups.items():
            for anaphor in members:
                found[anaphor].setdefault(kind, []).append(name)
    return found


def _document(annotated: AnnotatedDocument, groups: Groups) -> Json:
    document = annotated.document
    mentions: list[Sequence[int | None]] = [mention[:4] for mention in document.mentions]
    gold = []
    for anaphor, links in annotated.links_of.items() if groups else ():
        targets = []
        for link in links:
            target = None
            if link.antecedent is not None:
                target = nearest_mention(document, anaphor, link.antecedent)
            elif link.span is not None:
                # A verb or a clause is shown like a mention that belongs to no entity.
                target = len(mentions)
                mentions.append((*link.span, link.span[1], None))
            targets.append((target, link.relation))
        gold.append((anaphor, targets, groups[document.name, anaphor]))
    return {
        "name": document.name,
        "title": document.title,
        "genre": document.genre,
        "words": [word.form for word in document.words],
        "sentenceStarts": document.sentence_starts,
        "mentions": mentions,
        "gold": gold,
    }
