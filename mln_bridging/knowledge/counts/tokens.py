"""Cutting untagged text into tokens, and giving each one word class."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mln_bridging.knowledge.counts.vocabulary import Entry, Vocabulary, plain

_TOKEN = re.compile(
    r"""[a-z]+(?=[ ,])                                   # most words, quickly
      | (?:Mrs?|Ms|Dr|Prof|St|Mt|Gen|Sen|Gov|Rev)\.
      | (?:[^\W\d]\.){2,}                                # U.S., e.g.
      | [A-Z]\.(?=\ [A-Z])                               # an initial
      | \d+(?:[.,]\d+)+
      | \w+(?:[-&]\w+|'(?![sS]\b)\w+)*
      | '[sS]\b
      | \S""",
    re.VERBOSE,
)
_PLURAL_POSSESSIVE = re.compile(r"(?<=[a-z]s)'(?= \w)")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_SENTENCE_OPENER = re.compile(r"(?<![^.])x?(K)(?![KC])")

# Each rule gives one class to the words that it matches, in this order.
_RULES = [
    (re.compile(context), tag)
    for context, tag in [
        (r"(?<=[UWx])S", "B"),
        (r"(?<=[DSAa9PF])[nv]|v(?=[FB])|(?<=[DSAa])[ga](?![AaNnKC,&O])|[ga](?=F)", "N"),
        (r"(?<=[UXW])[nv]|(?<=[UXW]R)[nv]|n(?=[DU])|v", "V"),
        (r"n", "N"),
        (r"(?<=[DSAaF])[GgE](?=[AaNKC])|a", "A"),
        (r"g", "G"),
        (r"K", "C"),
    ]
]


class Tagged(NamedTuple):
    """A text as parallel sequences. `tags` holds only upper-case classes and punctuation."""

    tokens: Sequence[str]
    entries: Sequence[Entry]
    tags: str


def tokenize(text: str) -> list[str]:
    """Words and punctuation. A blank line ends a sentence.

    >>> tokenize("Mr. Hahn's well-known cup\\n\\nThe students' cups")
    ['Mr.', 'Hahn', "'s", 'well-known', 'cup', '.', 'The', 'students', "'s", 'cups']
    """
    return _TOKEN.findall(_PLURAL_POSSESSIVE.sub("'s", _BLANK_LINE.sub(" . ", plain(text))))


def tag(tokens: Sequence[str], vocabulary: Vocabulary) -> Tagged:
    entries = [vocabulary[token] for token in tokens]
    for opener in _SENTENCE_OPENER.finditer("".join([entry.tag for entry in entries])):
        entries[opener.start(1)] = vocabulary[tokens[opener.start(1)].lower()]
    tags = "".join([entry.tag for entry in entries])
    for context, chosen in _RULES:
        tags = context.sub(chosen, tags)
    return Tagged(tokens, entries, tags)
