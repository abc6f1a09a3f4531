"""The input of `resolve` and `explain`: corpus files, or plain text that is parsed here."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mln_bridging.cache import digest
from mln_bridging.corpus import AnnotatedDocument
from mln_bridging.errors import CorpusError, accessing
from mln_bridging.evaluation.corpora import CorpusRequest, LoadedCorpus, PlainText, Source
from mln_bridging.progress import track
from mln_bridging.settings import Settings

TEXT_FORMAT = "text"

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown")
_NOT_PROSE = ("readme", "license", "licence")
# Editors add .txt to any file, so a corpus can arrive under that name.
_CORPUS_LINE = re.compile(
    rb"^\W*(# *newdoc|# *global\.|#FORMAT=|#begin document|\{\"doc_key)", re.M
)
_SNIFFED_BYTES = 4096


def text_files(request: CorpusRequest) -> list[Path]:
    """The plain texts that the request names; none if it names a corpus."""
    found = [_texts_in(source, request.format) for source in request.sources]
    if any(found) and not all(found):
        remedy = "Resolve the plain texts and the other input in two commands."
        other = request.sources[found.index([])]
        with accessing(other, CorpusError):
            Path(other).stat()
        raise CorpusError(f"plain text is mixed with {other}, which is not", remedy)
    return list(dict.fromkeys(path for paths in found for path in paths))


def load_texts(
    paths: Sequence[Path], request: CorpusRequest, settings: Settings, brackets: bool
) -> LoadedCorpus:
    from mln_bridging.text import parse_text

    documents, texts, stems = [], {}, Counter[str]()
    for path in track(paths, "Parsing"):
        # Offsets must count the file's own characters, so line ends stay as they are.
        with accessing(path, CorpusError), path.open(encoding="utf-8-sig", newline="") as file:
            text = file.read()
        parsed = parse_text(
            text, name=str(path), pipeline=settings.corpus.pipeline, brackets=brackets
        )
        stems[path.stem] += 1
        name = path.stem if stems[path.stem] == 1 else f"{path.stem}~{stems[path.stem]}"
        documents.append(AnnotatedDocument(replace(parsed.document, name=name), ()))
        texts[name] = PlainText(text, parsed.offsets)
    checksum = digest([(name, plain.text) for name, plain in texts.items()])
    return LoadedCorpus(request, tuple(documents), checksum, texts=texts)


def _texts_in(source: Source, format: str | None) -> list[Path]:
    path = Path(source)
    if format not in (None, TEXT_FORMAT):
        return []
    if not path.is_dir():
        return [path] if format or _is_text(path) else []
    files = [file for file in sorted(path.rglob("[!.]*")) if file.is_file()]
    files = [file for file in files if not file.name.lower().startswith(_NOT_PROSE)]
    texts = [file for file in files if _is_text(file)]
    return texts if format or len(texts) == len(files) else []


def _is_text(path: Path) -> bool:
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        return False
    with accessing(path, CorpusError), path.open("rb") as file:
        return not _CORPUS_LINE.search(file.read(_SNIFFED_BYTES))
