"""The knowledge that a run's settings name. Each source is opened when it is first needed."""

from functools import cached_property
from pathlib import Path

from mln_bridging.cache import digest
from mln_bridging.errors import accessing
from mln_bridging.knowledge.counts import PatternCounts, open_counts
from mln_bridging.knowledge.lexicon import Lexicon, open_lexicon
from mln_bridging.knowledge.morphology import Morphology, open_morphology
from mln_bridging.knowledge.wordnet import wordnet_folder
from mln_bridging.settings import KnowledgeSettings


class Knowledge:
    def __init__(self, settings: KnowledgeSettings) -> None:
        self.settings = settings

    @cached_property
    def wordnet(self) -> Path:
        return wordnet_folder(self.settings.wordnet)

    @cached_property
    def lexicon(self) -> Lexicon:
        return open_lexicon(self.wordnet)

    @cached_property
    def morphology(self) -> Morphology:
        return open_morphology(self.wordnet)

    @cached_property
    def counts(self) -> PatternCounts:
        return open_counts(self.settings.counts, self.wordnet)

    @cached_property
    def counts_identity(self) -> str:
        return "default" if self.settings.counts is None else self.counts.identity

    @cached_property
    def identity(self) -> str:
        """A digest of the sources' content, for cache keys."""
        nouns = b""
        if self.settings.wordnet is not None:
            with accessing(self.wordnet):
                nouns = (self.wordnet / "data.noun").read_bytes()
        encoder = Path(self.settings.encoder)
        files = sorted(encoder.iterdir()) if encoder.is_dir() else []
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return digest(nouns, self.counts_identity, self.settings.encoder, stamps)
