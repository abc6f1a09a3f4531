"""Reading WebAnno TSV 3, as GUMBridge and GUM use it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mln_bridging.corpus.building import Draft, Span
from mln_bridging.corpus.document import Link, Word
from mln_bridging.corpus.passage import Passage, quote

_TOKEN = re.compile(r"(\d{1,9})-(\d{1,9})")
_TARGET = re.compile(r"(\d+-\d+)(?:\[(\d+)_(\d+)\])?")
_BAR = re.compile(r"(?<!\\)\|")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*]|->)")
_COREFERENCE = frozenset({"coref", "ana", "cata", "appos", "pred", "disc"})
_SPLIT_ANTECEDENT = frozenset({"bridge", "bridge:aggr"})


class _Columns(NamedTuple):
    width: int
    entity: int
    edge_type: int | None
    edge_target: int | None


class _Edge(NamedTuple):
    """An edge from the earlier mention, on whose row it is written, to the later one."""

    row: int
    kind: str
    earlier: str
    later: str


def split(file: Passage) -> Iterator[Passage]:
    yield file


def parse(passage: Passage) -> Draft:
    draft = Draft(passage.name, passage.place(0), warnings=passage.warnings)
    if genre := re.match(r"(?:GUM|GENTLE)_([a-z]+)_", passage.name):
        draft.genre = genre[1]
    columns = _columns(passage)
    spans: dict[str, Span] = {}
    edges: list[_Edge] = []
    for row, cells in _word_rows(passage, columns, draft):
        position = len(draft.words) - 1
        for kind, key in _mentions(cells[columns.entity], cells[0]):
            span = spans.get(key) or Span(position, position, key, kind)
            if span.end < position - 1:
                cause = f"mention {key} starts again after a gap"
                raise passage.error(row, cause, "Give each mention a number of its own.", key)
            spans[key] = Span(span.start, position, key, span.type)
        edges += _edges(passage, row, cells, columns)
    _connect(passage, draft, spans, edges)
    return draft


def _columns(passage: Passage) -> _Columns:
    """Find the columns by the names that the `#T_SP` and `#T_RL` lines give them."""
    count, entity, edge_type, edge_target = 3, None, None, None
    for line in passage.lines:
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            features = line.split("|")[1:]
            if line.startswith("#T_SP=") and entity is None and "entity" in features:
                entity = count + features.index("entity")
            elif line.startswith("#T_RL=") and edge_type is None and "type" in features:
                edge_type, edge_target = count + features.index("type"), count + len(features) - 1
            count += len(features)
    if entity is None:
        cause = "no `#T_SP=` line declares a span layer with the feature `entity`"
        remedy = "GUMBridge files have `#T_SP=webanno.custom.Referent|entity|...` as line 2."
        raise passage.error(0, cause, remedy)
    return _Columns(count, entity, edge_type, edge_target)


def _word_rows(
    passage: Passage, columns: _Columns, draft: Draft
) -> Iterator[tuple[int, list[str]]]:
    """Add each word to the draft, and give its row and cells."""
    last = (0, 0)
    for row, line in enumerate(passage.lines):
        if not line or line[0] == "#":
            continue
        cells = line.split("\t")
        # Some published files end the rows outside mentions with one empty cell too many.
        if len(cells) < columns.width or cells[columns.width :] not in ([], ["_"]):
            cause = f"this row has {len(cells)} columns, and the header declares {columns.width}"
            raise passage.error(row, cause, "Separate them with tabs, and write _ in an empty one.")
        token = _TOKEN.fullmatch(cells[0])
        number = (int(token[1]), int(token[2])) if token else (0, 0)
        if number[1] == 1 and number[0] > last[0]:
            draft.sentence_starts.append(len(draft.words))
        elif number != (last[0], last[1] + 1) or not draft.words:
            cause = f"the token {quote(cells[0])} is out of sequence"
            remedy = "Number tokens as SENTENCE-TOKEN, both from 1."
            raise passage.error(row, cause, remedy)
        last = number
        draft.words.append(Word(_unescape(cells[2].strip()) or "_"))
        draft.word_rows.append(row)
        yield row, cells


def _unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def _mentions(cell: str, token: str) -> Iterator[tuple[str, str]]:
    """The type and key of each mention on a word. A one-word mention may have no number."""
    if cell != "_":
        for item in _BAR.split(cell):
            kind, bracket, number = item.removesuffix("]").rpartition("[")
            yield (kind, number) if bracket else (item, token)


def _edges(passage: Passage, row: int, cells: list[str], columns: _Columns) -> Iterator[_Edge]:
    if columns.edge_type is None or columns.edge_target is None:
        return
    kinds, targets = cells[columns.edge_type], cells[columns.edge_target]
    if kinds == targets == "_":
        return
    if len(_BAR.split(kinds)) != len(targets.split("|")):
        cause = "the edge types and the edge targets differ in number"
        raise passage.error(row, cause, "Give each edge one type and one target.", targets)
    for kind, target in zip(_BAR.split(kinds), targets.split("|"), strict=True):
        if not (found := _TARGET.fullmatch(target)):
            cause = f"{quote(target)} is not the target of an edge"
            remedy = "Write SENTENCE-TOKEN[LATER_EARLIER], as in 2-1[7_3]."
            raise passage.error(row, cause, remedy, target)
        token, later, earlier = found.groups("0")
        earlier, later = cells[0] if earlier == "0" else earlier, token if later == "0" else later
        yield _Edge(row, _unescape(kind), earlier, later)


def _connect(passage: Passage, draft: Draft, spans: dict[str, Span], edges: list[_Edge]) -> None:
    """Make entities of the coreference edges, and links of the bridging edges."""
    parent = {key: key for key in spans}

    def root(key: str) -> str:
        while parent[key] != key:
            parent[key] = parent[parent[key]]
            key = parent[key]
        return key

    for edge in edges:
        for key in (edge.earlier, edge.later):
            if key not in spans:
                cause = f"an edge names mention {quote(key)}, which no word carries"
                raise passage.error(edge.row, cause, "Correct the number, or remove the edge.")
        if edge.kind in _COREFERENCE:
            parent[root(edge.later)] = root(edge.earlier)
    draft.spans = [Span(span.start, span.end, root(key), span.type) for key, span in spans.items()]
    index = {key: n for n, key in enumerate(spans)}
    for row, kind, earlier, later in edges:
        if kind in _SPLIT_ANTECEDENT:
            draft.split_antecedents.append((index[later], index[earlier]))
        elif kind.startswith("bridge:"):
            meant = spans[earlier].start, spans[earlier].end
            link = Link(index[later], index[earlier], kind.removeprefix("bridge:"), meant)
            draft.link(link, passage.place(row))
        elif kind not in _COREFERENCE:
            passage.warn(row, f"ignored an edge of the unknown type {quote(kind)}")
