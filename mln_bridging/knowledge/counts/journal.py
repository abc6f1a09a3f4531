"""What an unfinished build has counted so far, kept so that it can resume after a kill."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from mln_bridging.errors import Place, SettingError
from mln_bridging.knowledge.counts.batches import Tally
from mln_bridging.knowledge.counts.patterns import Row

_APPLICATION_ID = 0x4D4C4E4A  # "MLNJ"
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS sources (
        id INTEGER PRIMARY KEY,
        fingerprint BLOB UNIQUE,
        batches INTEGER DEFAULT 0,
        words INTEGER DEFAULT 0,
        wanted INTEGER
    );
    CREATE TABLE IF NOT EXISTS tallies (source, pattern, first, second, count);
"""
_WANTED_TALLIES = "tallies WHERE source IN (SELECT id FROM sources WHERE wanted)"


class Journal:
    """Tallies are only appended, so a batch costs the same however many came before it.

    Each belongs to one state of one file. Mending or adding a file keeps the work on the others.
    """

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database = database
        # The lock lasts until the connection closes, and keeps a second build out.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        (tables,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
        (application,) = database.execute("PRAGMA application_id").fetchone()
        if tables and application != _APPLICATION_ID:
            cause = "the build keeps its unfinished work here, but this is some other file"
            raise SettingError(cause, "Move it, or choose another --out.", Place(str(path)))
        database.executescript(_SCHEMA)

    def choose(self, fingerprints: Sequence[bytes]) -> dict[bytes, int]:
        """Name this build's sources. Returns how many batches of each are already counted."""
        with self._database:
            self._database.execute("UPDATE sources SET wanted = 0")
            self._database.executemany(
                "INSERT INTO sources (fingerprint, wanted) VALUES (?, 1) "
                "ON CONFLICT (fingerprint) DO UPDATE SET wanted = 1",
                zip(fingerprints),
            )
        return dict(self._database.execute("SELECT fingerprint, batches FROM sources WHERE wanted"))

    def add(self, fingerprint: bytes, tally: Tally) -> None:
        """Record a source's next batch, wholly or not at all."""
        with self._database:
            query = "SELECT id FROM sources WHERE fingerprint = ?"
            (source,) = self._database.execute(query, (fingerprint,)).fetchone()
            self._database.executemany(
                f"INSERT INTO tallies VALUES ({source:d}, ?, ?, ?, ?)", tally.rows
            )
            self._database.execute(
                "UPDATE sources SET batches = batches + 1, words = words + ? WHERE id = ?",
                (tally.words, source),
            )

    def has_counts(self) -> bool:
        return bool(self._database.execute(f"SELECT 1 FROM {_WANTED_TALLIES} LIMIT 1").fetchall())

    def words(self) -> int:
        return sum(
            row[0] for row in self._database.execute("SELECT words FROM sources WHERE wanted")
        )

    def totals(self, threads: int) -> Iterator[Row]:
        """Each key's sum, in order. SQLite sorts on disk, in bounded memory."""
        self._database.execute(f"PRAGMA threads = {threads:d}")
        return self._database.execute(
            f"SELECT pattern, first, second, sum(count) FROM {_WANTED_TALLIES} "
            "GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"
        )
