"""Finds mentions as GUM marks them.

Three scorers decide whether a word heads a mention, where that starts and where it ends. An edge
may differ from the tree's, which mends some of the parser's wrong attachments.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mln_bridging.corpus.document import NO_HEAD
from mln_bridging.progress import track
from mln_bridging.text.phrases import Phrase, Phrases
from mln_bridging.text.scorer import Features, bucket, load_scorer

_HEAD_CLASSES = {"NOUN", "PROPN", "PRON", "NUM", "SYM", "X"}
_NOMINAL_RELATIONS = {"nsubj", "nsubj:pass", "obj", "iobj", "obl", "nmod", "appos", "compound"}
_DEICTIC_ADVERBS = {"here", "there", "now", "then", "home", "ago", "later", "today", "elsewhere"}
_PREMODIFIERS = {"det", "det:predet", "amod", "compound", "nummod", "nmod:poss", "nmod:desc"}
_POSTMODIFIERS = {"nmod", "nmod:unmarked", "acl", "acl:relcl", "flat", "nummod", "amod", "case"}
_CLOSERS = {")", "]", '"', "'", "\N{RIGHT DOUBLE QUOTATION MARK}", "%", "."}
_FARTHEST_START, _FARTHEST_END = 12, 60
# In log-odds. A missed mention can never be resolved, and a spurious one is seldom chosen.
_LEAST_SCORE = -0.8


class Site(NamedTuple):
    """A word that may head a mention: by itself, or as the first of several conjuncts."""

    head: int
    coordinated: bool


def find_mentions(phrases: Phrases, marked: Sequence[Phrase] = ()) -> list[Phrase]:
    """The `marked` mentions and those found around them, in text order. No two cross."""
    by_sentence: list[list[Phrase]] = [[] for _ in phrases.sentences]
    for mention in marked:
        by_sentence[phrases.sentence_of[mention.start]].append(mention)
    for n in track(range(len(by_sentence)), "Finding mentions"):
        _add_mentions(phrases, phrases.sentences[n], by_sentence[n])
    found = (mention for mentions in by_sentence for mention in mentions)
    return sorted(found, key=lambda mention: (mention.start, -mention.end))


def _add_mentions(phrases: Phrases, sentence: range, mentions: list[Phrase]) -> None:
    taken = {site_of(phrases, mention) for mention in mentions}
    free = [site for site in sites(phrases, sentence) if site not in taken]
    scores = load_scorer("head").scores([head_features(phrases, site) for site in free])[:, 0]
    for score, site in sorted(zip(scores, free, strict=True), reverse=True):
        if score < _LEAST_SCORE:
            break
        spans = (span for span in _likeliest_spans(phrases, site) if _fits(span, mentions))
        if (span := next(spans, None)) is not None:
            mentions.append(span)


def _likeliest_spans(phrases: Phrases, site: Site) -> list[Phrase]:
    starts = _best_edges("start", start_options(phrases, site))
    ends = _best_edges("end", end_options(phrases, site))
    pairs = [(one + other, start, end) for one, start in starts for other, end in ends]
    return [Phrase(start, end, site.head) for _, start, end in sorted(pairs, reverse=True)]


def _best_edges(scorer: str, options: dict[int, Features]) -> list[tuple[float, int]]:
    scores = load_scorer(scorer).scores(list(options.values()))[:, 0].tolist()
    return sorted(zip(scores, options, strict=True), reverse=True)[:3]


def _fits(span: Phrase, mentions: list[Phrase]) -> bool:
    return not any(
        span[:2] == other[:2]
        or span.start < other.start <= span.end < other.end
        or other.start < span.start <= other.end < span.end
        for other in mentions
    )


def sites(phrases: Phrases, sentence: range) -> Iterator[Site]:
    for position in sentence:
        word = phrases.words[position]
        if (
            word.upos in _HEAD_CLASSES
            or (word.deprel in _NOMINAL_RELATIONS and word.upos not in {"PUNCT", "ADP"})
            or phrases.forms[position] in _DEICTIC_ADVERBS
            or phrases.dependents(position, "det", "nmod:poss")
        ):
            yield Site(position, False)
            if phrases.dependents(position, "conj"):
                yield Site(position, True)


def site_of(phrases: Phrases, mention: Phrase) -> Site:
    conjuncts = phrases.dependents(mention.head, "conj")
    return Site(mention.head, any(mention.head < other <= mention.end for other in conjuncts))


def head_features(phrases: Phrases, site: Site) -> Features:
    head = site.head
    word, governor = phrases.words[head], phrases.governor(head)
    features = [*phrases.word_features(head), f"governor relation={governor.deprel}"]
    features += [f"has={phrases.words[child].deprel}" for child in phrases.children[head][:12]]
    for step in (-2, -1, 1, 2):
        near = phrases.near(head, step)
        features.append(f"{step} tag={near.xpos}")
        if abs(step) == 1:
            features += [f"{step} form={near.form}", f"{step} relation={near.deprel}"]
    features += [
        f"same name as governor={_in_one_name(phrases, head, word.head)}",
        f"starts name={phrases.name_starts[head]}",
        f"ends name={not _in_one_name(phrases, head, head + 1)}",
        f"times used={bucket(phrases.uses[phrases.lemmas[head]])}",
        f"used alone={bucket(phrases.uses_alone[phrases.lemmas[head]])}",
        f"sentence length={bucket(len(phrases.sentence(head)))}",
    ]
    if word.head != NO_HEAD:
        features.append(f"governor name={phrases.name_types[word.head]}")
        features += [f"beside={phrases.words[c].deprel}" for c in phrases.children[word.head][:12]]
    conjuncts = phrases.dependents(head, "conj")
    features.append(f"coordination={site.coordinated} {min(len(conjuncts), 2)}")
    if conjuncts:
        last = conjuncts[-1]
        features += [
            f"conjunct tag={site.coordinated} {phrases.words[last].xpos}",
            f"conjunction={site.coordinated} {phrases.marker(last, 'cc')}",
            f"conjunct in name={site.coordinated} {_in_one_name(phrases, head, last)}",
            f"shares determiner={site.coordinated} {_determiners(phrases, head, last)}",
            f"conjunct has case={site.coordinated} {bool(phrases.marker(last, 'case', 'cop'))}",
        ]
    return features


def _determiners(phrases: Phrases, *heads: int) -> list[bool]:
    return [bool(phrases.dependents(head, "det", "nmod:poss")) for head in heads]


def _in_one_name(phrases: Phrases, one: int, other: int) -> bool:
    first, last = sorted((one, other))
    return (
        first >= 0
        and last < len(phrases.words)
        and last - first < 12
        and all(phrases.name_types[first : last + 1])
        and not any(phrases.name_starts[first + 1 : last + 1])
    )


def start_options(phrases: Phrases, site: Site) -> dict[int, Features]:
    head = site.head
    modifiers = phrases.dependents(head, *_PREMODIFIERS)
    usual = min([head, *(phrases.first[child] for child in modifiers)])
    earliest = max(phrases.sentence(head).start, min(usual - 3, head), head - _FARTHEST_START)
    starts = sorted({*range(earliest, head + 1), usual})
    return {start: _edge_features(phrases, site, start, -1, usual) for start in starts}


def end_options(phrases: Phrases, site: Site) -> dict[int, Features]:
    head = site.head
    relations = _POSTMODIFIERS | {"conj"} if site.coordinated else _POSTMODIFIERS
    usual = max([head, *(phrases.last[child] for child in phrases.dependents(head, *relations))])
    conjuncts = [other for other in phrases.dependents(head, "conj") if other > head]
    stop = min(phrases.sentence(head).stop, head + _FARTHEST_END)
    allowed = range(head, stop)
    if conjuncts:
        allowed = range(conjuncts[0], stop) if site.coordinated else range(head, conjuncts[0])
    ends = [
        end
        for end in allowed[:_FARTHEST_END]
        if end <= head + 2 or end == usual or _ends_phrase(phrases, end)
    ]
    reach = sum(end <= max(usual, phrases.last[head]) for end in ends) + 4
    return {end: _edge_features(phrases, site, end, 1, usual) for end in ends[:reach]}


def _ends_phrase(phrases: Phrases, position: int) -> bool:
    word = phrases.words[position]
    if word.deprel == "punct":
        return word.form in _CLOSERS and word.xpos != "."
    return word.head < position or phrases.near(position, 1).deprel in {"punct", "<>"}


def _edge_features(phrases: Phrases, site: Site, edge: int, step: int, usual: int) -> Features:
    """Describe a cut after `edge`, going away from the head in the direction of `step`."""
    head, word = site.head, phrases.words[site.head]
    inner, outer = phrases.near(edge, 0), phrases.near(edge, step)
    covered = phrases.forms[min(head, edge) : max(head, edge) + 1]
    beyond = (edge - usual) * step
    neighbour = phrases.near(head, step)
    features = [
        "bias",
        f"head={word.xpos}",
        f"head relation={word.deprel}",
        f"head field={phrases.field(head)}",
        f"head case={phrases.marker(head, 'case')}",
        f"determiner={phrases.marker(head, 'det', 'nmod:poss')}",
        f"governor tag={phrases.governor(head).xpos}",
        f"coordinated={site.coordinated}",
        f"beyond usual={bucket(abs(beyond)) * (1 if beyond > 0 else -1)}",
        f"length={bucket(len(covered))}",
        f"inner={inner.form}",
        f"inner tag={inner.xpos}",
        f"inner relation={inner.deprel}",
        f"outer={outer.form}",
        f"outer tag={outer.xpos}",
        f"outer relation={outer.deprel}",
        f"next outer={phrases.near(edge, 2 * step).xpos}",
        f"splits name={_in_one_name(phrases, edge, edge + step)}",
        f"open bracket={covered.count('(') != covered.count(')')}",
        f"leaves quotation={phrases.quotations[edge] != phrases.quotations[head]}",
        f"commas={min(covered.count(','), 2)}",
        *_describe_path(phrases, "inner", head, edge),
    ]
    if edge == head:
        features += [f"bare={phrases.lemmas[head]}", f"bare before={neighbour.form}"]
        features.append(f"bare pair={phrases.lemmas[head]} {neighbour.form}")
        features.append(f"bare under={phrases.governor(head).lemma} {neighbour.form}")
        features.append(f"bare field={phrases.field(head)} {neighbour.form}")
    outside = edge + step
    if outer.deprel == "punct" and outside + step in phrases.sentence(head):
        outside += step
    if outside in phrases.sentence(head):
        features += _describe_path(phrases, "outer", head, outside)
    return features


def _describe_path(phrases: Phrases, side: str, head: int, position: int) -> Features:
    """How the phrase that holds `position` is attached, seen from `head`."""
    if position == head:
        return [f"{side} is head"]
    path = [position]
    above = {head: "head"}
    governor = phrases.words[head].head
    for name in ("governor", "grandparent"):
        if governor != NO_HEAD:
            above[governor] = name
            governor = phrases.words[governor].head
    while path[-1] not in above and phrases.words[path[-1]].head != NO_HEAD and len(path) < 12:
        path.append(phrases.words[path[-1]].head)
    anchor = above.get(path[-1], "elsewhere")
    if len(path) == 1:
        return [f"{side} is {anchor}"]
    top = path[-2]
    relation, marker = phrases.words[top].deprel, phrases.marker(top, "case", "mark")
    whole = position == (phrases.last if position > head else phrases.first)[top]
    opens = position == (phrases.first if position > head else phrases.last)[top]
    return [
        f"{side} under={anchor} {relation}",
        f"{side} marked={anchor} {marker}",
        f"{side} phrase={anchor} {opens} {whole}",
        f"{side} phrase field={phrases.field(top)}",
        f"{side} phrase determiner={phrases.marker(top, 'det')}",
        f"{side} phrase tag={phrases.words[top].xpos}",
        f"{side} phrase name={phrases.name_types[top]}",
    ]
