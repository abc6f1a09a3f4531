"""Bridging anaphora resolution for whole documents, with Markov logic."""
