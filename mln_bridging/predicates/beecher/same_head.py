"""Same-head anaphora, as in "a red car ... the car" (Beecher 2007, section 4.2)."""

from collections import defaultdict

from mln_bridging.corpus.document import Document

_MODIFIERS = ("amod", "compound", "nummod")


def same_head_antecedents(document: Document) -> dict[int, int]:
    """Maps each mention to the nearest earlier one with its head and no exclusive modifiers.

    Two noun phrases exclude each other if each has a premodifier that the other lacks (5.2).
    """
    # For each head, the last mention with each set of modifiers, from the earliest to the latest.
    seen: defaultdict[str, dict[frozenset[str], int]] = defaultdict(dict)
    by_head = defaultdict(list)  # "The car and a van" shares its head with "the car".
    for index, mention in enumerate(document.mentions):
        by_head[mention.head].append(index)
    antecedents: dict[int, int] = {}
    for head, phrases in sorted(by_head.items()):
        form = document.words[head].form.lower()
        if not form.strip("_"):  # The corpus withholds this word.
            continue
        earlier = seen[form]
        modifiers = _premodifiers(document, head)
        for others, antecedent in reversed(earlier.items()):
            if modifiers <= others or others <= modifiers:
                antecedents |= dict.fromkeys(phrases, antecedent)
                break
        earlier.pop(modifiers, None)
        earlier[modifiers] = phrases[-1]
    return antecedents


def _premodifiers(document: Document, head: int) -> frozenset[str]:
    words = [document.words[child] for child in document.children[head] if child < head]
    return frozenset(word.form.lower() for word in words if word.deprel in _MODIFIERS)
