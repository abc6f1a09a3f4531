"""Reading located files into documents."""

import gc
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mln_bridging.corpus.building import Draft
from mln_bridging.corpus.document import AnnotatedDocument
from mln_bridging.corpus.formats import CorpusFile, Format
from mln_bridging.corpus.passage import Passage
from mln_bridging.corpus.readers import (
    corefud,
    isnotes,
    jsonlines,
    ontonotes,
    universal_anaphora,
    webanno,
)
from mln_bridging.corpus.readers.projects import Project
from mln_bridging.corpus.trees import TreeLender
from mln_bridging.errors import CorpusError

log = logging.getLogger(__name__)

# Each format is read in two steps, so that one broken document does not take its file with it.
READERS: dict[Format, tuple[Callable[[Passage], Iterable[Passage]], Callable[[Passage], Draft]]] = {
    Format.COREFUD: (corefud.split, corefud.parse),
    Format.WEBANNO: (webanno.split, webanno.parse),
    Format.UA: (universal_anaphora.split, universal_anaphora.parse),
    Format.JSONL: (jsonlines.split, jsonlines.parse),
    Format.CONLL2012: (ontonotes.split_conll, ontonotes.parse_conll),
    Format.ONF: (ontonotes.split_onf, ontonotes.parse_onf),
}
_MOST_MESSAGES = 20


@dataclass(frozen=True)
class Corpus:
    """Documents with unique names, and what was amiss in their files."""

    documents: tuple[AnnotatedDocument, ...]
    skipped: tuple[str, ...] = ()
    """The place and the fault of each document that was skipped as broken."""
    warnings: tuple[str, ...] = ()

    def log_warnings(self) -> None:
        for messages in (self.warnings, [f"skipped {fault}" for fault in self.skipped]):
            for message in messages[:_MOST_MESSAGES]:
                log.warning("%s", message)
            if more := messages[_MOST_MESSAGES:]:
                log.warning("and %d more, which `stats --json` lists", len(more))
        if self.skipped:
            total = len(self.skipped) + len(self.documents)
            log.warning("skipped %d of %d documents as broken", len(self.skipped), total)


def read_files(
    files: Iterable[CorpusFile | Project],
    trees: Sequence[Path],
    skip_broken: bool,
    keep_source: bool,
) -> Corpus:
    documents: list[AnnotatedDocument] = []
    skipped: list[str] = []
    warnings: list[str] = []
    lender, names = TreeLender(trees), _Names()

    @contextmanager
    def unless_broken() -> Iterator[None]:
        try:
            yield
        except CorpusError as error:
            if not skip_broken:
                raise
            skipped.append(f"{error.place}: {error.cause}")

    with _collector_paused():
        for file in files:
            with unless_broken():
                for parse in _parsers(file):
                    with unless_broken():
                        draft = parse()
                        if not draft.words:
                            warnings.append(f"{draft.place}: {draft.name} has no words")
                            continue
                        lender.lend(draft)
                        draft.name = names.unique(draft.name)
                        draft.source = draft.source if keep_source else None
                        documents.append(draft.build())
                        warnings += draft.warnings
    summaries = (*lender.warnings(), *names.warnings())
    return Corpus(tuple(documents), tuple(skipped), (*summaries, *dict.fromkeys(warnings)))


def _parsers(file: CorpusFile | Project) -> Iterable[Callable[[], Draft]]:
    """One call for each document of the file."""
    if isinstance(file, Project):
        return [partial(isnotes.parse, file)]
    split, parse = READERS[file.format]
    return (partial(parse, passage) for passage in split(Passage.of_file(file.path)))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Readers make millions of tuples and no cycles, so collecting would only cost time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # This moves them to the oldest generation without a visit to each.
            gc.freeze()
            gc.unfreeze()
        if was_on:
            gc.enable()


class _Names:
    """The second document called NAME becomes NAME~2, the third NAME~3."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()
        self._renamed: list[str] = []

    def unique(self, name: str) -> str:
        chosen = name
        while self._uses[chosen]:
            self._uses[name] += 1
            chosen = f"{name}~{self._uses[name]}"
        self._uses[chosen] = 1
        if chosen != name:
            self._renamed.append(chosen)
        return chosen

    def warnings(self) -> list[str]:
        if not self._renamed:
            return []
        count, first = len(self._renamed), self._renamed[0]
        return [f"document names repeat, so {count} got a number, as in {first}"]
