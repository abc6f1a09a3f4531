"""The count store: one SQLite file, and how it is read."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from mln_bridging.errors import Place, SettingError, accessing
from mln_bridging.knowledge.counts.patterns import ANY

FORMAT_VERSION = 1
APPLICATION_ID = 0x4D4C4E43  # "MLNC"
_REBUILD = "Make a store with: mln-bridging counts build FILE... --out STORE"
_MOST_FETCHED_AT_ONCE = 500
_REMEMBERED = 100_000


@contextmanager
def reporting_faults(path: Path, remedy: str = _REBUILD) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as fault:
        raise SettingError(
            f"cannot use the count store: {fault}", remedy, Place(str(path))
        ) from fault


def is_store(path: Path) -> bool:
    """Reads SQLite's header itself, so that a damaged store is still known for one."""
    if not path.is_file():
        return False
    with accessing(path, SettingError), path.open("rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


class StoredCounts:
    """`PatternCounts` from a finished store. Margins are rows too, so any count is one look-up."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        if not path.is_file():
            raise SettingError("there is no count store here", _REBUILD, Place(str(path)))
        if not is_store(path):
            raise SettingError("this file is not a count store", _REBUILD, Place(str(path)))
        with reporting_faults(path):
            address = f"{self.path.as_uri()}?mode=ro&immutable=1"
            self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
            self._check_version(Place(str(path)))
            about = dict(self._database.execute("SELECT name, value FROM about"))
        self.identity: str = about["identity"]
        self.words: int = about["words"]
        self._partners = lru_cache(_REMEMBERED)(self._fetch_partners)
        self._single = lru_cache(_REMEMBERED)(self._fetch_single)

    def __reduce__(self) -> tuple[type["StoredCounts"], tuple[Path]]:
        return StoredCounts, (self.path,)

    def count(self, pattern: str, left: str | None, right: str | None) -> int:
        if ANY in (left, right):
            return 0
        if left is not None and (partners := self._partners(pattern, left)) is not None:
            return partners.get(right or ANY, 0)
        return self._single(pattern, left or ANY, right or ANY)

    def _check_version(self, place: Place) -> None:
        version = self._database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            cause = f"the store has format {version}, and this release reads {FORMAT_VERSION}"
            raise SettingError(cause, "Upgrade mln-bridging.", place)

    def _fetch_partners(self, pattern: str, left: str) -> dict[str, int] | None:
        """All that follows `left`; None for a word with too many partners to keep in memory."""
        query = "SELECT second, count FROM counts WHERE pattern = ? AND first = ? LIMIT ?"
        with reporting_faults(self.path):
            partners = dict(self._database.execute(query, (pattern, left, _MOST_FETCHED_AT_ONCE)))
        return partners if len(partners) < _MOST_FETCHED_AT_ONCE else None

    def _fetch_single(self, pattern: str, left: str, right: str) -> int:
        query = "SELECT count FROM counts WHERE pattern = ? AND first = ? AND second = ?"
        with reporting_faults(self.path):
            row = self._database.execute(query, (pattern, left, right)).fetchone()
        return int(row[0]) if row else 0
