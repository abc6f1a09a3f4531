"""Noticing a table of links that counts positions otherwise than we do."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from mln_bridging.corpus.document import Document
from mln_bridging.corpus.link_tables import POSITIONS, UNNUMBERED, LinkRow, mentions_by_extent
from mln_bridging.errors import CorpusError, Place

_SHIFTS = [(start, start + longer) for start, longer in product(range(-3, 4), (0, 1, -1))]
_LEAST_SPANS, _MANY_SPANS, _FEW_MATCHES = 4, 12, 0.2
_USUAL = {
    (0, 1): "its ends are exclusive: each is 1 too high",
    (1, 1): "it counts words from 1: each position is 1 too high",
}


def check_positions(
    source: str, rows: Mapping[str | None, Sequence[LinkRow]], documents: Iterable[Document]
) -> None:
    """Refuse the table if its spans, or one document's, fit far better when they are shifted."""
    tallies = {d.name: _matches(rows[d.name], d) for d in documents if d.name in rows}
    total = [sum(column) for column in zip(*tallies.values(), strict=True)]
    parts = {f"in {name}, ": tally for name, tally in tallies.items() if tally[0] >= _MANY_SPANS}
    for where, (spans, *matches) in ({"": total} | parts).items() if total else ():
        ours, most = matches[_SHIFTS.index((0, 0))], max(matches)
        cause = f"{where}{ours:,} of the table's {spans:,} spans are mentions"
        if spans >= _LEAST_SPANS and most > max(spans / 2, 1.5 * ours):
            start, end = shift = _SHIFTS[matches.index(most)]
            offset = f"its starts have an offset of {start:+}, and its ends of {end:+}"
            cause += f", since {_USUAL.get(shift, offset)}. Without that offset, {most:,} are"
            raise CorpusError(cause, POSITIONS, Place(source))
        if not where and spans >= _MANY_SPANS and ours < _FEW_MATCHES * spans:
            cause += ". Do its positions count characters, or start again in each sentence?"
            raise CorpusError(cause, POSITIONS, Place(source))


def _matches(rows: Sequence[LinkRow], document: Document) -> list[int]:
    """How many spans there are, and how many of them are mentions under each shift."""
    mentions, typed = mentions_by_extent(document), (r for r in rows if r.number != UNNUMBERED)
    spans = {span for row in typed for span in (row.anaphor, row.antecedent) if span}
    found = [sum((a - start, b - end) in mentions for a, b in spans) for start, end in _SHIFTS]
    return [len(spans), *found]
