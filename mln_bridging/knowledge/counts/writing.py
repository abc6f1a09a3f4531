"""Writing a count store."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from mln_bridging.knowledge.counts.patterns import Row
from mln_bridging.knowledge.counts.store import APPLICATION_ID, FORMAT_VERSION

_SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE about (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE counts (
        pattern TEXT, first TEXT, second TEXT, count INTEGER, PRIMARY KEY (pattern, first, second)
    ) WITHOUT ROWID;
"""
# Sums over all right words, all left words, and both. An empty word stands for any.
_MARGINS = [
    "SELECT pattern, first, '', sum(count) FROM counts WHERE second != '' GROUP BY 1, 2",
    "SELECT pattern, '', second, sum(count) FROM counts WHERE second != '' GROUP BY 1, 3",
    "SELECT pattern, '', '', sum(count) FROM counts WHERE first != '' AND second = '' GROUP BY 1",
]


def write_store(path: Path, rows: Iterable[Row], words: int) -> None:
    """Write a new store. `rows` are sorted and distinct, and are never held in memory."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO counts VALUES (?, ?, ?, ?)", rows)
        about = {"identity": _digest(database), "words": words}
        database.executemany("INSERT INTO about VALUES (?, ?)", about.items())
        for margin in _MARGINS:
            database.execute(f"INSERT INTO counts {margin}")


def _digest(database: sqlite3.Connection) -> str:
    """Depends on the counts alone, whereas the file's bytes depend on SQLite's release."""
    digest = hashlib.sha256()
    line = "pattern || '|' || first || '|' || second || '|' || count || '|'"
    for (row,) in database.execute(f"SELECT CAST({line} AS BLOB) FROM counts"):
        digest.update(row)
    return digest.hexdigest()[:16]
