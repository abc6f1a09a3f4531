"""Evidence for deciding which mentions are bridging anaphors."""

from mln_bridging.predicates.recognition import newness, recogniser

__all__ = ["newness", "recogniser"]
