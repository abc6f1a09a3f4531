"""Writing a count store. Batches are appended as they come and summed by one external sort."""

import hashlib
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from mln_bridging.knowledge.counts.patterns import Key
from mln_bridging.knowledge.counts.store import APPLICATION_ID, FORMAT_VERSION

_SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    PRAGMA journal_mode = OFF;
    CREATE TABLE about (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE counts (
        pattern TEXT, first TEXT, second TEXT, count INTEGER, PRIMARY KEY (pattern, first, second)
    ) WITHOUT ROWID;
"""


def write_store(path: Path, pairs: Mapping[Key, int], words: int) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        rows = sorted((*key, count) for key, count in pairs.items())
        database.executemany("INSERT INTO counts VALUES (?, ?, ?, ?)", rows)
        for first, second, where in [
            ("first", "''", "second != ''"),
            ("''", "second", "second != ''"),
            ("''", "''", "first != '' AND second = ''"),
        ]:
            database.execute(
                f"INSERT INTO counts SELECT pattern, {first}, {second}, sum(count) FROM counts "
                f"WHERE {where} GROUP BY 1, 2, 3"
            )
        identity = hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]
        database.executemany(
            "INSERT INTO about VALUES (?, ?)", [("identity", identity), ("words", words)]
        )
