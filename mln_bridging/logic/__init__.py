"""A general Markov logic engine: parse, ground, find the exact MAP state, learn weights.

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
    from mln_bridging.logic.learning.likelihood import Likelihood
    from mln_bridging.logic.learning.online import Mira, Perceptron
    from mln_bridging.logic.learning.targets import Target
    from mln_bridging.logic.learning.training import Epoch, Example, Learned, Learner, learn
    from mln_bridging.logic.network import Network, Solution, ground
    from mln_bridging.logic.parsing import load_program, parse_program, read_settings
    from mln_bridging.logic.program import Declaration, Formula, Program, Setting
    from mln_bridging.logic.weights import WeightKey, Weights

_MODULES = {
    "evidence": "Evidence GroundAtom Symbols Table parse_evidence read_evidence",
    "learning.likelihood": "Likelihood",
    "learning.online": "Mira Perceptron",
    "learning.targets": "Target",
    "learning.training": "Epoch Example Learned Learner learn",
    "network": "Network Solution ground",
    "parsing": "load_program parse_program read_settings",
    "program": "Declaration Formula Program Setting",
    "weights": "WeightKey Weights",
}

__all__ = [
    "Declaration",
    "Epoch",
    "Evidence",
    "Example",
    "Formula",
    "GroundAtom",
    "Learned",
    "Learner",
    "Likelihood",
    "Mira",
    "Network",
    "Perceptron",
    "Program",
    "Setting",
    "Solution",
    "Symbols",
    "Table",
    "Target",
    "WeightKey",
    "Weights",
    "ground",
    "learn",
    "load_program",
    "parse_evidence",
    "parse_program",
    "read_evidence",
    "read_settings",
]


def __getattr__(name: str) -> Any:
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__} has no attribute {name}")
