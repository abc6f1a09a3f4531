"""Evidence beyond the paper's that needs no language model."""

from mln_bridging.predicates.rich import anaphors, lexical, salience, syntax

__all__ = ["anaphors", "lexical", "salience", "syntax"]
