"""`infer` and `learn`: the Markov logic engine on any program."""

from mln_bridging.cli.engine.inferring import infer
from mln_bridging.cli.engine.learning import learn

__all__ = ["infer", "learn"]
