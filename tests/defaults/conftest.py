import json

import pytest

from mln_bridging.corpus.locating import SAMPLE


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def written(name, text, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return written


@pytest.fixture
def renamed(write):
    """Copies some of the sample's documents into a folder, as doc1, doc2 and so on."""

    def copy(folder, part):
        for number, path in enumerate(sorted(SAMPLE.glob("*.conllu"))[part], 1):
            text = path.read_text("utf-8").replace(f"id = {path.stem}", f"id = doc{number}")
            write(f"{folder}/doc{number}.conllu", text)
        return folder

    return copy


@pytest.fixture
def quick():
    return ["folds=2", "parallel.jobs=1"]


@pytest.fixture
def summary(tmp_path):
    return lambda folder="results": json.loads((tmp_path / folder / "results.json").read_bytes())


@pytest.fixture(params=["utf-8-sig", "utf-16", "cp1252", "crlf", "decomposed"])
def saved(request, write):
    """Writes a file in each way in which people save one."""
    from unicodedata import normalize

    def save(name, text):
        if request.param == "crlf":
            return write(name, text.replace("\n", "\r\n"))
        if request.param == "decomposed":
            return write(name, normalize("NFD", text))
        return write(name, text, request.param)

    return save
