"""A general Markov logic engine: parse, ground, find the exact MAP state, learn weights.

>>> from mln_bridging.logic import ground, parse_evidence, parse_program
>>> program = parse_program('''
...     hidden Wet(spot)
...     Watered(spot)
...     2 Watered(x) => Wet(x)
...     -1 Wet(x)
... ''')
>>> network = ground(program, parse_evidence("Watered(Lawn) \\n !Watered(Path)", program))
>>> network.solve(program.initial_weights).true_atoms("Wet")
[('Lawn',)]

Names load on first use, so that parsing and checking import neither numpy nor the solver.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mln_bridging.logic.evidence import (
        Evidence,
        GroundAtom,
        Symbols,
        Table,
        parse_evidence,
        read_evidence,
    )
    from mln_bridging.logic.explaining import AtomContributions, Firing, Grounding
    from mln_bridging.logic.inference.marginals import Marginals
    from mln_bridging.logic.learning.gradient import TorchLearner
    from mln_bridging.logic.learning.likelihood import Likelihood
    from mln_bridging.logic.learning.mean_field import MeanFieldLearner
    from mln_bridging.logic.learning.online import Mira, Perceptron
    from mln_bridging.logic.learning.targets import Target, complete
    from mln_bridging.logic.learning.training import Epoch, Example, Learned, Learner, learn
    from mln_bridging.logic.mean_field.beliefs import Beliefs, infer_beliefs
    from mln_bridging.logic.network import Network, Preference, Solution, ground
    from mln_bridging.logic.parsing import load_program, parse_program, read_settings
    from mln_bridging.logic.program import (
        Declaration,
        Formula,
        Program,
        Setting,
        WeightKey,
        Weights,
    )

# A public name stands three times: above for type checkers, here for loading, and in __all__.
_MODULES = {
    "evidence": "Evidence GroundAtom Symbols Table parse_evidence read_evidence",
    "explaining": "AtomContributions Firing Grounding",
    "inference.marginals": "Marginals",
    "learning.gradient": "TorchLearner",
    "learning.likelihood": "Likelihood",
    "learning.mean_field": "MeanFieldLearner",
    "learning.online": "Mira Perceptron",
    "learning.targets": "Target complete",
    "learning.training": "Epoch Example Learned Learner learn",
    "mean_field.beliefs": "Beliefs infer_beliefs",
    "network": "Network Preference Solution ground",
    "parsing": "load_program parse_program read_settings",
    "program": "Declaration Formula Program Setting WeightKey Weights",
}

__all__ = [
    "AtomContributions", "Beliefs", "Declaration", "Epoch", "Evidence", "Example", "Firing",
    "Formula", "GroundAtom", "Grounding", "Learned", "Learner", "Likelihood", "Marginals",
    "MeanFieldLearner", "Mira", "Network", "Perceptron", "Preference", "Program", "Setting",
    "Solution", "Symbols", "Table", "Target", "TorchLearner", "WeightKey", "Weights", "complete",
    "ground", "infer_beliefs", "learn", "load_program", "parse_evidence", "parse_program",
    "read_evidence", "read_settings",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__} has no attribute {name}")
