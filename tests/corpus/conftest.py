import shutil
from pathlib import Path

import pytest

from mln_bridging.corpus import read_corpus
from mln_bridging.errors import CorpusError


@pytest.fixture
def files(tmp_path):
    """A private copy of the small corpus files, under a path with an accent and a space."""
    return Path(shutil.copytree(Path(__file__).parent / "files", tmp_path / "données brutes"))


@pytest.fixture
def edited(files):
    """Replaces some text in one of the files, and gives its path."""

    def edit(name, old, new):
        text = (files / name).read_text(encoding="utf-8")
        assert old in text
        (files / name).write_text(text.replace(old, new), encoding="utf-8")
        return files / name

    return edit


@pytest.fixture
def read():
    """The first document of a corpus."""
    return lambda *sources, **options: read_corpus(sources, **options).documents[0]


@pytest.fixture
def refusal():
    """The error that reading a corpus raises."""

    def refuse(*sources, **options):
        with pytest.raises(CorpusError) as caught:
            read_corpus(sources, **options)
        return caught.value

    return refuse


@pytest.fixture
def mention_texts():
    return lambda document: [document.text(each.start, each.end) for each in document.mentions]
