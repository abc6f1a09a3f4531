"""The XML files of an MMAX2 project. No DTD is loaded, and no entity may be declared."""

from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

from mln_bridging.corpus.formats import ENTITY_LEVEL
from mln_bridging.corpus.passage import MAX_NESTING, check_size
from mln_bridging.errors import CorpusError, Place, accessing

_LEVELS = ("entity", "sentence", "coref")


@dataclass(slots=True)
class Element:
    """An XML element under its local name, with the text that follows its start tag."""

    name: str
    attributes: dict[str, str]
    place: Place
    text: str = ""


def read_elements(path: Path) -> list[Element]:
    """All the elements of a file, in order."""
    check_size(path)
    with accessing(path, CorpusError):
        saved = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    data = saved.lstrip()
    lines_before = saved.count(b"\n", 0, len(saved) - len(data))
    parser = expat.ParserCreate()
    elements: list[Element] = []
    open_elements: list[tuple[Element, list[str]]] = []

    def here() -> Place:
        return Place(str(path), lines_before + parser.CurrentLineNumber)

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(open_elements) >= MAX_NESTING:
            cause = f"the elements are nested deeper than the limit of {MAX_NESTING}"
            raise CorpusError(cause, "Close each element before the next.", here())
        elements.append(Element(name.rpartition(":")[2], attributes, here()))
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


def elements_named(path: Path, name: str) -> dict[str, Element]:
    """The `word` or `markable` elements of a file, by id."""
    root, *elements = read_elements(path)
    if root.name != name + "s":
        cause = f"the outermost element is <{root.name[:60]}>, where MMAX2 has <{name}s>"
        raise CorpusError(cause, "Check that this is the right file.", root.place)
    found: dict[str, Element] = {}
    for element in elements:
        if element.name == name:
            key = element.attributes.get("id", "")
            if not key or key in found:
                cause = f"the id {key[:60]!r} is used twice" if key else f"this {name} has no id"
                raise CorpusError(cause, f"Give each {name} an id of its own.", element.place)
            found[key] = element
    return found


@dataclass(frozen=True)
class Levels:
    """The files of one document. A release of ISNotes has only the entity level."""

    entity: Path
    words: Path | None = None
    sentence: Path | None = None
    coref: Path | None = None

    def paths(self) -> list[Path]:
        return [path for path in (self.entity, self.words, self.sentence, self.coref) if path]


def document_name(path: Path) -> str:
    is_level = path.name.endswith(ENTITY_LEVEL)
    return path.name.removesuffix(ENTITY_LEVEL) if is_level else path.stem


def find_levels(path: Path) -> Levels:
    """The files that go with a `.mmax` file or an entity level."""
    name = document_name(path)
    with accessing(path, CorpusError):
        if path.suffix == ".mmax":
            return _project_levels(path)
        folder = path.parent / ".." if path.parent.name in ("", "..") else path.parent.parent
        project = folder / f"{name}.mmax"
        if project.is_file() and (levels := _project_levels(project)).entity.samefile(path):
            return levels
        words = folder / "Basedata" / f"{name}_words.xml"
        sentence, coref = (path.parent / f"{name}_{level}_level.xml" for level in _LEVELS[1:])
        return Levels(
            path, *(file if file.is_file() else None for file in (words, sentence, coref))
        )


def _project_levels(project: Path) -> Levels:
    folder, name = project.parent, project.stem
    settings = {"basedata_path": "Basedata", "markable_path": "markables", "words": ""}
    patterns = {level: f"$_{level}_level.xml" for level in _LEVELS}
    common_paths = folder / "common_paths.xml"
    shared = read_elements(common_paths) if common_paths.is_file() else []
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
        if not path.is_file():
            remedy = "Restore it, or correct its folder in common_paths.xml."
            raise CorpusError(f"the {what} {path} is missing", remedy, Place(str(project)))
    return Levels(entity, words, *(file if file.is_file() else None for file in (sentence, coref)))
