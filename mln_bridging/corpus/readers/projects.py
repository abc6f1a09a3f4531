"""Putting together the files of each ISNotes document: its annotation and its OntoNotes text."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from mln_bridging.corpus.formats import ONTONOTES, CorpusFile, Format
from mln_bridging.corpus.passage import Passage
from mln_bridging.corpus.readers import mmax, ontonotes
from mln_bridging.corpus.readers.treebank import Treebank
from mln_bridging.errors import CorpusError, accessing


class OntoNotesCopy:
    """Finds the wanted documents among the user's OntoNotes files, and opens no others."""

    def __init__(self, files: Sequence[CorpusFile], wanted: Collection[str]) -> None:
        self.is_empty = not files
        self._holders: dict[str, list[CorpusFile]] = {name: [] for name in wanted}
        self._passages: dict[Path, dict[str, Passage]] = {}
        for file in files:
            self._holders.get(ontonotes.name_in(file.path.name), []).append(file)
        # The CoNLL-2012 files are often joined into one for each split.
        if unnamed := {name for name, holders in self._holders.items() if not holders}:
            for file in files:
                for name in _documents_in(file) & unnamed:
                    self._holders[name].append(file)
        for holders in self._holders.values():
            if gold := [file for file in holders if "auto_" not in file.path.suffix]:
                holders[:] = sorted(gold, key=lambda file: file.path.name.endswith("_skel"))

    def paths(self, name: str) -> list[Path]:
        return [file.path for file in self._holders[name]]

    def treebanks(self, name: str) -> Iterator[Treebank]:
        """Each version of a document, those with words first."""
        for path, format in self._holders[name]:
            if format == Format.ONF:
                yield from map(ontonotes.read_onf, ontonotes.split_onf(Passage.of_file(path)))
                continue
            if path not in self._passages:
                passages = list(ontonotes.split_conll(Passage.of_file(path)))
                wanted = {each.name: each for each in passages if each.name in self._holders}
                self._passages[path] = wanted or {name: passages[0]}
            if name in self._passages[path]:
                yield ontonotes.read_conll(self._passages[path][name])


def _documents_in(file: CorpusFile) -> set[str]:
    if file.format != Format.CONLL2012:
        return set()
    names = set()
    with accessing(file.path, CorpusError), file.path.open(encoding="utf-8-sig") as lines:
        for begin in filter(None, map(ontonotes.BEGIN.match, lines)):
            names.add(ontonotes.name_in(begin[1]))
            if names == {ontonotes.name_in(file.path.name)}:
                break
    return names


@dataclass(frozen=True)
class Project:
    """One ISNotes document. The release has two versions of it, one in each numbering."""

    format: ClassVar[Format] = Format.MMAX
    name: str
    versions: tuple[mmax.Levels, ...]
    ontonotes: OntoNotesCopy
    fault: CorpusError | None = None
    """Why its files could not be found. It is raised on reading, where it can be skipped."""

    def paths(self) -> list[Path]:
        own = [path for levels in self.versions for path in levels.paths()]
        return own + self.ontonotes.paths(self.name)


def gather_projects(files: Sequence[CorpusFile]) -> tuple[CorpusFile | Project, ...]:
    """Join the MMAX2 files into projects. Beside those, OntoNotes is no corpus of its own."""
    versions: dict[str, dict[Path, mmax.Levels]] = {}
    faults: dict[str, CorpusError] = {}
    for path in (file.path for file in files if file.format == Format.MMAX):
        name = mmax.document_name(path)
        found = versions.setdefault(name, {})
        try:
            levels = mmax.find_levels(path)
            found.setdefault(levels.entity.resolve(), levels)
        except CorpusError as error:
            faults[name] = error
    if not versions:
        return tuple(files)
    copy = OntoNotesCopy([file for file in files if file.format in ONTONOTES], versions)
    projects = [
        Project(name, tuple(found.values()), copy, faults.get(name))
        for name, found in versions.items()
    ]
    return (*projects, *(file for file in files if file.format not in (Format.MMAX, *ONTONOTES)))
