"""Lending the syntax of CoNLL-U files to documents that have none (`--trees`)."""

from collections.abc import Sequence
from pathlib import Path

from mln_bridging.corpus.building import Draft, has_trees
from mln_bridging.corpus.passage import Passage, quote
from mln_bridging.corpus.readers import corefud
from mln_bridging.corpus.readers.conllu_rows import read_rows


class TreeLender:
    """Finds a document's trees by its name, and lends them only if every word is the same."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._passages: dict[str, list[Passage]] = {}
        self._unmatched: list[str] = []
        for path in files:
            for passage in corefud.split(Passage.of_file(path)):
                for key in {passage.name, path.stem}:
                    self._passages.setdefault(key, []).append(passage)

    def lend(self, draft: Draft) -> None:
        if not self._passages or has_trees(draft.words):
            return
        forms = [word.form for word in draft.words]
        difference = ""
        for passage in self._named(draft.name):
            rows = read_rows(passage)
            theirs = [word.form for word in rows.words]
            if theirs != forms:
                difference = f"its words differ from those in {passage.path.name}"
                difference += f" ({_first_difference(forms, theirs)})"
            elif has_trees(rows.words):
                draft.words, draft.sentence_starts = rows.words, rows.sentence_starts
                draft.title = draft.title or rows.meta.get("title", "")
                draft.genre = draft.genre or rows.meta.get("genre", "")
                return
        if difference:
            draft.warnings.append(f"{draft.name} is read without trees: {difference}")
        else:
            self._unmatched.append(draft.name)

    def warnings(self) -> list[str]:
        if not self._unmatched:
            return []
        names = ", ".join(self._unmatched)
        return [f"no trees were found for {len(self._unmatched)} of the documents: {names}"]

    def _named(self, name: str) -> list[Passage]:
        # JSON lines put a genre before the name, as in nw/wsj_1004.
        return self._passages.get(name) or self._passages.get(name.rpartition("/")[2], [])


def _first_difference(ours: list[str], theirs: list[str]) -> str:
    for number, (our, their) in enumerate(zip(ours, theirs, strict=False), 1):
        if our != their:
            return f"word {number} is {quote(our)} here and {quote(their)} there"
    return f"{len(ours)} words here and {len(theirs)} there"
