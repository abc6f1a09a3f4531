"""Turning the forms that callers find natural into the ones that the package works with."""

import os
from collections.abc import Iterable
from pathlib import Path

from mln_bridging.errors import BridgingError, Place
from mln_bridging.evaluation.corpora import CorpusRequest, Source

Sources = Source | Iterable[Source]
Strings = str | Iterable[str]


def several(given: Sources) -> tuple[Source, ...]:
    return (given,) if isinstance(given, str | Path) else tuple(given)


def strings(given: Sources) -> tuple[str, ...]:
    return tuple(map(str, several(given)))


def corpus_request(
    corpus: Sources, trees: Sources, format: str | None, skip_broken: bool
) -> CorpusRequest:
    return CorpusRequest(several(corpus), several(trees), format, skip_broken)


def task_overrides(overrides: Strings, recognize: bool) -> tuple[str, ...]:
    return (*strings(overrides), *["recognition.enabled=true"] * recognize)


def output_folder(out: Source | None) -> Path | None:
    """Refuse a folder that cannot be written before the work, not after it."""
    if out is None:
        return None
    existing = next(path for path in (Path(out), *Path(out).parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        cause = "is not writable" if existing.is_dir() else "is a file, and a folder is needed"
        raise BridgingError(f"this {cause}", "Give another --out.", Place(str(existing)))
    return Path(out)
