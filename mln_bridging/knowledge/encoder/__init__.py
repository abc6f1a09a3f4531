"""A frozen masked language model's view of mentions. Only a cache miss imports PyTorch."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from mln_bridging.cache import Cache, digest
from mln_bridging.corpus.document import Document
from mln_bridging.errors import SettingError
from mln_bridging.knowledge.encoder.impression import VERSION, VIEWS, Impression
from mln_bridging.knowledge.encoder.layout import Target

__all__ = ["VIEWS", "Impression", "impressions"]

_KIND = "encoder"


def impressions(
    document: Document, mentions: Sequence[int], encoder: str, cache: Cache
) -> list[Impression]:
    """One for each mention. Each is cached at once, so an interrupted run loses one window."""
    text = text_key(document, encoder)
    found = {mention: cache.get(_KIND, digest(text, mention)) for mention in mentions}
    missing = {mention for mention, impression in found.items() if impression is None}
    if missing:
        _require_libraries()
        from mln_bridging.knowledge.encoder.model import open_encoder

        # Each fold of a recognition run asks about a few more mentions: answer them all now.
        visits = cache.get(_KIND, text) or 0
        if visits >= 2:
            missing |= {entity.mentions[0] for entity in document.entities}
        forms = [word.form for word in document.words]
        for mention, read in open_encoder(encoder).read(forms, _targets(document), sorted(missing)):
            cache.put(_KIND, digest(text, mention), read)
            found[mention] = found.get(mention) or read
        cache.put(_KIND, text, visits + 1)
    return [found[mention] for mention in mentions]


def text_key(document: Document, encoder: str) -> str:
    """A digest of all that the encoder's output for a document rests on."""
    folder = Path(encoder)
    files = sorted(filter(Path.is_file, folder.iterdir())) if folder.is_dir() else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    forms = [word.form for word in document.words]
    return digest(VERSION, encoder, stamps, forms, list(map(tuple, _targets(document))))


def _targets(document: Document) -> list[Target]:
    return [Target.of(document, mention) for mention in document.mentions]


def _require_libraries() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise SettingError(
            "this model reads a language model, which needs PyTorch and transformers",
            'Install the neural extra: pip install ".[neural]" in the project\'s folder. '
            "The model rich needs neither.",
        )
