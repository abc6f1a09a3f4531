"""The evidence of Hou, Markert and Strube (2013)."""

from mln_bridging.predicates.paper import discourse, distance, local, patterns, poesio, similarity

__all__ = ["discourse", "distance", "local", "patterns", "poesio", "similarity"]
