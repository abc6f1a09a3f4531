"""Reading JSON lines as dali-bridging writes them: one document a line."""

import json
from collections.abc import Iterator
from typing import Any

from mln_bridging.corpus.building import Draft, Span
from mln_bridging.corpus.document import Link, Word
from mln_bridging.corpus.passage import Passage, quote
from mln_bridging.errors import CorpusError, Place

COMPARISON = "comparison"
"""The relation of a pair that `bridging_pairs_no_comparative` leaves out."""


def split(file: Passage) -> Iterator[Passage]:
    return (file.part(row, row + 1, file.name) for row, line in enumerate(file.lines) if line)


def parse(passage: Passage) -> Draft:
    record = _load(passage)
    name = _text(passage, record.get("doc_key") or passage.name, "doc_key")
    # Our writer puts a genre before a name that has none, and keeps the name beside the key.
    if name.removeprefix("nw/") == record.get("name"):
        name = record["name"]
    draft = Draft(name, Place(str(passage.path), passage.first_line))
    for sentence in _items(passage, record["sentences"], "sentences"):
        if forms := _items(passage, sentence, "each sentence"):
            draft.sentence_starts.append(len(draft.words))
            draft.words += [Word(_text(passage, form, "each word")) for form in forms]
    for entity, cluster in enumerate(_items(passage, record.get("clusters", []), "clusters")):
        for span in _items(passage, cluster, "each cluster"):
            draft.spans.append(Span(*_span(passage, span, len(draft.words)), entity))
    pairs = _pairs(passage, record, "bridging_pairs", draft)
    plain = set(pairs)
    if "bridging_pairs_no_comparative" in record:
        plain = set(_pairs(passage, record, "bridging_pairs_no_comparative", draft))
    for anaphor, antecedent in pairs:
        relation = "" if (anaphor, antecedent) in plain else COMPARISON
        draft.link(Link(anaphor, antecedent, relation, draft.spans[antecedent][:2]), draft.place)
    return draft


def _load(passage: Passage) -> dict[str, Any]:
    remedy = "Write each document as one JSON object, on a line of its own."
    try:
        record = json.loads(passage.lines[0])
    except json.JSONDecodeError as fault:
        place = Place(str(passage.path), passage.first_line, fault.colno, passage.lines[0])
        raise CorpusError(f"this is not JSON: {fault.msg.lower()}", remedy, place) from None
    except (RecursionError, ValueError):
        cause = "the JSON is nested too deeply or has an overlong number"
        raise passage.error(0, cause, remedy) from None
    if not isinstance(record, dict) or "sentences" not in record:
        raise passage.error(0, "this is not an object with the key `sentences`", remedy)
    return record


def _shown(value: object) -> str:
    is_flat = isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)
    if isinstance(value, list | dict) and not is_flat:
        return "a nested list" if isinstance(value, list) else "an object"
    return quote(json.dumps(value))[1:-1]


def _items(passage: Passage, value: object, what: str) -> list[object]:
    if not isinstance(value, list):
        raise passage.error(0, f"{what} must be a list, not {_shown(value)}", "Put it in [ ].")
    return value


def _text(passage: Passage, value: object, what: str) -> str:
    # JSON can spell half a surrogate pair, which no file could hold afterwards.
    if not isinstance(value, str) or value.encode(errors="replace").decode() != value:
        cause = f"{what} must be a string of Unicode text, not {_shown(value)}"
        raise passage.error(0, cause, "Correct or remove it.")
    return value


def _span(passage: Passage, value: object, length: int) -> tuple[int, int]:
    match value:
        case [int(first), int(last)] if 0 <= first <= last < length:
            return int(first), int(last)
    cause = f"{_shown(value)} is not a span within the document's {length} words"
    raise passage.error(0, cause, "Write [first, last], from 0, with both ends included.")


def _pairs(
    passage: Passage, record: dict[str, Any], key: str, draft: Draft
) -> list[tuple[int, int]]:
    index = {span[:2]: n for n, span in reversed(list(enumerate(draft.spans)))}
    pairs = []
    for pair in _items(passage, record.get(key, []), key):
        ends = [_span(passage, end, len(draft.words)) for end in _items(passage, pair, "a pair")]
        if len(ends) != 2:
            cause = f"a pair in {key} has {len(ends)} spans"
            raise passage.error(0, cause, "Write [anaphor, antecedent].")
        if missing := [list(end) for end in ends if end not in index]:
            cause = f"{missing[0]} is in {key} but in no cluster"
            raise passage.error(0, cause, "List every mention in clusters, singletons too.")
        pairs.append((index[ends[0]], index[ends[1]]))
    return pairs
