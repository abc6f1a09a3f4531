"""Compare the patterns that the chunker finds in plain text with those in a corpus's trees.

python experiments/counts_chunker.py gum
"""

import argparse
from collections import Counter
from dataclasses import replace

from mln_bridging.corpus import Word, read_corpus
from mln_bridging.knowledge.counts import OBJECT, PREPOSITIONS, SUBJECT, open_vocabulary
from mln_bridging.knowledge.counts.trees import document_keys
from mln_bridging.knowledge.wordnet import wordnet_folder

GROUPS = {
    "*of*": ("of",),
    "Other prepositions": PREPOSITIONS[1:],
    "Subject": (SUBJECT,),
    "Object": (OBJECT,),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", nargs="+")
    vocabulary = open_vocabulary(wordnet_folder())
    in_trees, in_text, in_both = Counter(), Counter(), Counter()
    for annotated in read_corpus(parser.parse_args().corpus).documents:
        parsed = annotated.document
        plain = replace(parsed, words=tuple(Word(word.form) for word in parsed.words))
        trees, text = (Counter(document_keys(each, vocabulary)) for each in (parsed, plain))
        for total, keys in ((in_trees, trees), (in_text, text), (in_both, trees & text)):
            total.update(pattern for pattern, _, _ in keys.elements())
    print("| Pattern | In the trees | Precision | Recall |\n|---|--:|--:|--:|")
    for name, patterns in GROUPS.items():
        trees, text, both = (
            sum(total[p] for p in patterns) for total in (in_trees, in_text, in_both)
        )
        print(f"| {name} | {trees:,} | {both / text:.0%} | {both / trees:.0%} |")


if __name__ == "__main__":
    main()
