"""Exact MAP states and marginal probabilities of a ground network."""
