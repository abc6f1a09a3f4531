"""Evidence beyond the paper's that needs no language model."""

from mln_bridging.predicates.rich import anaphors, lexical, ranking, salience, siblings, syntax

__all__ = ["anaphors", "lexical", "ranking", "salience", "siblings", "syntax"]
