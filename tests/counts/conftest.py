import sqlite3
from contextlib import closing

import pytest

from mln_bridging.knowledge.counts import open_vocabulary
from mln_bridging.knowledge.counts.building import build_store
from mln_bridging.knowledge.wordnet import wordnet_folder


@pytest.fixture(scope="session")
def wordnet(private_cache):
    return wordnet_folder()


@pytest.fixture(scope="session")
def vocabulary(wordnet):
    return open_vocabulary(wordnet)


@pytest.fixture
def build(tmp_path, wordnet):
    """Writes files, given as names and contents, and counts them into a new store."""

    def run(files, **options):
        folder = tmp_path / f"run {len(list(tmp_path.iterdir()))} é"
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        paths = [folder / name for name in files]
        return build_store(paths, folder / "store", wordnet, **{"jobs": 1, **options})

    return run


@pytest.fixture(scope="session")
def stored():
    """Reads the counts of one pattern out of a store's file."""

    def read(path, pattern):
        query = "SELECT first, second, count FROM counts WHERE pattern = ? AND first != ''"
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute(query, [pattern]).fetchall()
        return {(left, right): count for left, right, count in rows if right or pattern == "word"}

    return read
