"""The default counts, which need no download: those of WordNet's definitions and examples."""

import hashlib
import logging
import tempfile
from functools import cache
from pathlib import Path

from mln_bridging.errors import accessing
from mln_bridging.files import cache_directory
from mln_bridging.knowledge.counts.batches import RECIPE
from mln_bridging.knowledge.counts.glosses import DATA_FILES, count_glosses
from mln_bridging.knowledge.counts.patterns import PatternCounts
from mln_bridging.knowledge.counts.store import StoredCounts, reporting_faults
from mln_bridging.knowledge.counts.writing import write_store

_log = logging.getLogger(__name__)


def open_counts(store: str | None, wordnet: Path) -> PatternCounts:
    """The user's store, or else the default counts, which are built on first use."""
    if store is not None:
        return StoredCounts(Path(store))
    return _default_counts(wordnet, cache_directory())


@cache
def _default_counts(wordnet: Path, cache_folder: Path) -> StoredCounts:
    source = "-".join(_checksum(wordnet / name)[:4] for name in DATA_FILES)
    folder = cache_folder / "counts" / f"wordnet-{RECIPE}-{source}"
    # A file is named by its checksum, so damage shows, and two builders write the same file.
    for path in sorted(folder.glob("*.sqlite")):
        if path.stem == _checksum(path):
            return StoredCounts(path)
    _log.info("Counting patterns in WordNet's glosses. This is done once.")
    tally = count_glosses(wordnet)
    with accessing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch) / "draft"
            with reporting_faults(folder, "Check that the disk has room."):
                write_store(draft, sorted(tally.rows), tally.words)
            return StoredCounts(draft.replace(folder / f"{_checksum(draft)}.sqlite"))


def _checksum(path: Path) -> str:
    with accessing(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
