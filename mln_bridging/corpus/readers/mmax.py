"""MMAX2 projects: their XML, and which files, OntoNotes among them, make up each document."""

import codecs
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from xml.parsers import expat

from mln_bridging.corpus.formats import ENTITY_LEVEL, ONTONOTES, CorpusFile, Format
from mln_bridging.corpus.lines import MAX_NESTING, LineBlock, read_bytes, read_start, uncompressed
from mln_bridging.corpus.readers import ontonotes
from mln_bridging.corpus.readers.treebank import Treebank
from mln_bridging.errors import CorpusError, Place, accessing

_SKELETON = ("_skel", "_skel.gz")
_LEVELS = ("entity", "sentence", "coref")


@dataclass(slots=True)
class XmlElement:
    """An XML element under its local name, with the text that follows its start tag."""

    name: str
    attributes: dict[str, str]
    place: Place
    text: str = ""


def read_elements(path: Path) -> list[XmlElement]:
    """All the elements of a file, in order. No DTD is loaded, and no entity may be declared."""
    saved = read_bytes(path)
    data = saved.removeprefix(codecs.BOM_UTF8).lstrip()
    lines_before = saved.count(b"\n", 0, len(saved) - len(data))
    parser = expat.ParserCreate()
    elements: list[XmlElement] = []
    open_elements: list[tuple[XmlElement, list[str]]] = []

    def here() -> Place:
        return Place(str(path), lines_before + parser.CurrentLineNumber)

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(open_elements) >= MAX_NESTING:
            cause = f"the elements are nested deeper than the limit of {MAX_NESTING}"
            raise CorpusError(cause, "Close each element before the next.", here())
        elements.append(XmlElement(name.rpartition(":")[2], attributes, here()))
        open_elements.append((elements[-1], []))

    def end(name: str) -> None:
        element, pieces = open_elements.pop()
        element.text = "".join(pieces).strip()

    def refuse_entity(name: str, *details: object) -> None:
        cause = f"the XML entity {name[:60]!r} is not supported"
        raise CorpusError(cause, "Write out its text, and remove any declaration of it.", here())

    parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: open_elements[-1][1].append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as fault:
        reason = expat.ErrorString(fault.code) if isinstance(fault, expat.ExpatError) else fault
        cause = f"this is not well-formed XML: {str(reason)[:100]}"
        raise CorpusError(cause, "Mend the file, or export it again.", here()) from None
    return elements


def elements_named(path: Path, name: str) -> dict[str, XmlElement]:
    """The `word` or `markable` elements of a file, by id."""
    root, *elements = read_elements(path)
    if root.name != name + "s":
        cause = f"the outermost element is <{root.name[:60]}>, where MMAX2 has <{name}s>"
        raise CorpusError(cause, "Check that this is the right file.", root.place)
    found: dict[str, XmlElement] = {}
    for element in elements:
        if element.name == name:
            key = element.attributes.get("id", "")
            if not key or key in found:
                cause = f"the id {key[:60]!r} is used twice" if key else f"this {name} has no id"
                raise CorpusError(cause, f"Give each {name} an id of its own.", element.place)
            found[key] = element
    return found


@dataclass(frozen=True)
class LevelFiles:
    """The files of one document. A release of ISNotes has only the entity level."""

    entity: Path
    words: Path | None = None
    sentence: Path | None = None
    coref: Path | None = None

    def paths(self) -> list[Path]:
        return [path for path in (self.entity, self.words, self.sentence, self.coref) if path]


def document_name(path: Path) -> str:
    path = uncompressed(path)
    is_level = path.name.endswith(ENTITY_LEVEL)
    return path.name.removesuffix(ENTITY_LEVEL) if is_level else path.stem


def find_levels(path: Path) -> LevelFiles:
    """The files that go with a `.mmax` file or an entity level."""
    name = document_name(path)
    with accessing(path, CorpusError):
        if uncompressed(path).suffix == ".mmax":
            return _project_levels(path)
        folder = path.parent / ".." if path.parent.name in ("", "..") else path.parent.parent
        project = _if_present(folder / f"{name}.mmax")
        if project and (levels := _project_levels(project)).entity.samefile(path):
            return levels
        words = folder / "Basedata" / f"{name}_words.xml"
        sentence, coref = (path.parent / f"{name}_{level}_level.xml" for level in _LEVELS[1:])
        return LevelFiles(path, *map(_if_present, (words, sentence, coref)))


def _project_levels(project: Path) -> LevelFiles:
    folder, name = project.parent, document_name(project)
    settings = {"basedata_path": "Basedata", "markable_path": "markables", "words": ""}
    patterns = {level: f"$_{level}_level.xml" for level in _LEVELS}
    common_paths = _if_present(folder / "common_paths.xml")
    shared = read_elements(common_paths) if common_paths else []
    for element in (*shared, *read_elements(project)):
        if element.name in settings:
            settings[element.name] = element.text.replace("\\", "/")
        elif element.name == "level" and element.attributes.get("name") in patterns:
            patterns[element.attributes["name"]] = element.text
    words = folder / settings["basedata_path"] / (settings["words"] or f"{name}_words.xml")
    entity, sentence, coref = (
        folder / settings["markable_path"] / patterns[level].replace("$", name) for level in _LEVELS
    )
    for what, path in (("words file", words), ("entity level", entity)):
        if not _if_present(path):
            remedy = "Restore it, or correct its folder in common_paths.xml."
            raise CorpusError(f"the {what} {path} is missing", remedy, Place(str(project)))
    return LevelFiles(_if_present(entity) or entity, *map(_if_present, (words, sentence, coref)))


def _if_present(path: Path) -> Path | None:
    return next(filter(Path.is_file, (path, Path(f"{path}.gz"))), None)


class OntoNotesIndex:
    """Finds the wanted documents among the user's OntoNotes files, and opens no others."""

    def __init__(self, files: Sequence[CorpusFile], wanted: Collection[str]) -> None:
        self.is_empty = not files
        self._holders: dict[str, list[CorpusFile]] = {name: [] for name in wanted}
        self._blocks: dict[Path, dict[str, LineBlock]] = {}
        for file in files:
            self._holders.get(ontonotes.name_in(file.path.name), []).append(file)
        # The CoNLL-2012 files are often joined into one for each split.
        if unnamed := {name for name, holders in self._holders.items() if not holders}:
            for file in files:
                for name in _documents_in(file) & unnamed:
                    self._holders[name].append(file)
        for holders in self._holders.values():
            if gold := [file for file in holders if "auto_" not in uncompressed(file.path).suffix]:
                holders[:] = sorted(gold, key=lambda file: file.path.name.endswith(_SKELETON))

    def paths(self, name: str) -> list[Path]:
        return [file.path for file in self._holders[name]]

    def treebanks(self, name: str) -> Iterator[Treebank]:
        """Each version of a document, those with words first."""
        for path, format in self._holders[name]:
            if format == Format.ONF:
                yield from map(ontonotes.read_onf, ontonotes.split_onf(LineBlock.of_file(path)))
                continue
            if path not in self._blocks:
                blocks = list(ontonotes.split_conll(LineBlock.of_file(path)))
                wanted = {each.name: each for each in blocks if each.name in self._holders}
                self._blocks[path] = wanted or {name: blocks[0]}
            if name in self._blocks[path]:
                yield ontonotes.read_conll(self._blocks[path][name])


def _documents_in(file: CorpusFile) -> set[str]:
    if file.format != Format.CONLL2012:
        return set()
    start = read_start(file.path, 1024).lstrip()
    own = ontonotes.name_in(file.path.name)
    if (begin := ontonotes.BEGIN.match(start)) and ontonotes.name_in(begin[1]) == own:
        return {own}
    begins = map(ontonotes.BEGIN.match, LineBlock.of_file(file.path).lines)
    return {ontonotes.name_in(begin[1]) for begin in begins if begin}


@dataclass(frozen=True)
class MmaxProject:
    """One ISNotes document. The release has two versions of it, one in each numbering."""

    format: ClassVar[Format] = Format.MMAX
    name: str
    versions: tuple[LevelFiles, ...]
    ontonotes: OntoNotesIndex
    fault: CorpusError | None = None
    """Why its files could not be found. It is raised on reading, where it can be skipped."""

    def paths(self) -> list[Path]:
        own = [path for levels in self.versions for path in levels.paths()]
        return own + self.ontonotes.paths(self.name)


def gather_projects(files: Sequence[CorpusFile]) -> tuple[CorpusFile | MmaxProject, ...]:
    """Join the MMAX2 files into projects. Beside those, OntoNotes is no corpus of its own."""
    versions: dict[str, dict[Path, LevelFiles]] = {}
    faults: dict[str, CorpusError] = {}
    for path in (file.path for file in files if file.format == Format.MMAX):
        name = document_name(path)
        found = versions.setdefault(name, {})
        try:
            levels = find_levels(path)
            found.setdefault(levels.entity.resolve(), levels)
        except CorpusError as error:
            faults[name] = error
    if not versions:
        return tuple(files)
    copy = OntoNotesIndex([file for file in files if file.format in ONTONOTES], versions)
    projects = [
        MmaxProject(name, tuple(found.values()), copy, faults.get(name))
        for name, found in versions.items()
    ]
    return (*projects, *(file for file in files if file.format not in (Format.MMAX, *ONTONOTES)))
