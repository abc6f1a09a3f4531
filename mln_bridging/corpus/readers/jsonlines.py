"""Reading JSON lines as dali-bridging writes them: one document a line."""

import json
import re
from collections.abc import Iterator
from operator import eq
from typing import Any

from mln_bridging.corpus.building import RawDocument, Span
from mln_bridging.corpus.document import Link, Word
from mln_bridging.corpus.layout import TextLayout, Turn, turns_of
from mln_bridging.corpus.lines import LineBlock, quote
from mln_bridging.errors import CorpusError, Place

COMPARISON = "comparison"
"""The relation of a pair that `bridging_pairs_no_comparative` leaves out."""
NO_SPEAKER = "-"

_PIECE = re.compile(r"(?:##|\u2581)\w+|\u0120[A-Za-z]+")


def split(file: LineBlock) -> Iterator[LineBlock]:
    return (file.part(row, row + 1, file.name) for row, line in enumerate(file.lines) if line)


def parse(block: LineBlock) -> RawDocument:
    record = _load(block)
    name = _text(block, record.get("doc_key") or block.name, "doc_key")
    # Our writer puts a genre before a name that has none, and keeps the name beside the key.
    if name.removeprefix("nw/") == record.get("name"):
        name = record["name"]
    raw = RawDocument(name, Place(str(block.path), block.first_line))
    for sentence in _items(block, record["sentences"], "sentences"):
        if forms := _items(block, sentence, "each sentence"):
            raw.sentence_starts.append(len(raw.words))
            raw.words += [Word(_text(block, form, "each word")) for form in forms]
    if _has_word_pieces([word.form for word in raw.words], record.get("subtoken_map")):
        cause = "the sentences hold a language model's word pieces, and not words"
        raise block.error(0, cause, "Give the file as it was before it was cut into pieces.")
    raw.layout = TextLayout(turns=_turns(record.get("speakers") or [], raw))
    for entity, cluster in enumerate(_items(block, record.get("clusters", []), "clusters")):
        for span in _items(block, cluster, "each cluster"):
            raw.spans.append(Span(*_span(block, span, len(raw.words)), entity))
    pairs = _pairs(block, record, "bridging_pairs", raw)
    plain = set(pairs)
    if "bridging_pairs_no_comparative" in record:
        plain = set(_pairs(block, record, "bridging_pairs_no_comparative", raw))
    for anaphor, antecedent in pairs:
        relation = "" if (anaphor, antecedent) in plain else COMPARISON
        raw.link(Link(anaphor, antecedent, relation, raw.spans[antecedent][:2]), raw.place)
    return raw


def _has_word_pieces(forms: list[str], word_of_piece: object) -> bool:
    is_framed = forms[:1] + forms[-1:] in (["[CLS]", "[SEP]"], ["<s>", "</s>"])
    is_mapped = isinstance(word_of_piece, list) and any(map(eq, word_of_piece, word_of_piece[1:]))
    marked = sum(bool(_PIECE.fullmatch(form)) for form in forms)
    return is_framed or is_mapped or marked > max(1, len(forms) / 50)


def _turns(speakers: Any, raw: RawDocument) -> tuple[Turn, ...]:
    is_nested = isinstance(speakers, list) and all(isinstance(each, list) for each in speakers)
    names = [name for sentence in speakers for name in sentence] if is_nested else [None]
    if names and (len(names) != len(raw.words) or not all(isinstance(n, str | int) for n in names)):
        raw.remark("ignored `speakers`, which must be shaped like `sentences`, with a name a word")
        return ()
    spoken = ("" if name in (NO_SPEAKER, "_") else _storable(str(name)) for name in names)
    return turns_of(enumerate(spoken))


def _storable(text: str) -> str:
    # JSON can spell half a surrogate pair, which no file could hold afterwards.
    return text.encode(errors="replace").decode()


def _load(block: LineBlock) -> dict[str, Any]:
    remedy = "Write each document as one JSON object, on a line of its own."
    try:
        record = json.loads(block.lines[0])
    except json.JSONDecodeError as fault:
        place = Place(str(block.path), block.first_line, fault.colno, block.lines[0])
        raise CorpusError(f"this is not JSON: {fault.msg.lower()}", remedy, place) from None
    except (RecursionError, ValueError):
        cause = "the JSON is nested too deeply or has an overlong number"
        raise block.error(0, cause, remedy) from None
    if not isinstance(record, dict) or "sentences" not in record:
        raise block.error(0, "this is not an object with the key `sentences`", remedy)
    return record


def _shown(value: object) -> str:
    is_flat = isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)
    if isinstance(value, list | dict) and not is_flat:
        return "a nested list" if isinstance(value, list) else "an object"
    return quote(json.dumps(value))[1:-1]


def _items(block: LineBlock, value: object, what: str) -> list[object]:
    if not isinstance(value, list):
        raise block.error(0, f"{what} must be a list, not {_shown(value)}", "Put it in [ ].")
    return value


def _text(block: LineBlock, value: object, what: str) -> str:
    if not isinstance(value, str) or _storable(value) != value:
        cause = f"{what} must be a string of Unicode text, not {_shown(value)}"
        raise block.error(0, cause, "Correct or remove it.")
    return value


def _span(block: LineBlock, value: object, length: int) -> tuple[int, int]:
    match value:
        case [int(first), int(last)] if 0 <= first <= last < length:
            return int(first), int(last)
    cause = f"{_shown(value)} is not a span within the document's {length} words"
    raise block.error(0, cause, "Write [first, last], from 0, with both ends included.")


def _pairs(
    block: LineBlock, record: dict[str, Any], key: str, raw: RawDocument
) -> list[tuple[int, int]]:
    index = {span[:2]: n for n, span in reversed(list(enumerate(raw.spans)))}
    pairs = []
    for pair in _items(block, record.get(key, []), key):
        ends = [_span(block, end, len(raw.words)) for end in _items(block, pair, "a pair")]
        if len(ends) != 2:
            cause = f"a pair in {key} has {len(ends)} spans"
            raise block.error(0, cause, "Write [anaphor, antecedent].")
        if missing := [list(end) for end in ends if end not in index]:
            cause = f"{missing[0]} is in {key} but in no cluster"
            raise block.error(0, cause, "List every mention in clusters, singletons too.")
        pairs.append((index[ends[0]], index[ends[1]]))
    return pairs
