"""Names the hard formulas behind a contradiction."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from mln_bridging.errors import LogicError
from mln_bridging.logic.program import Formula, Program


def find_conflict(program: Program, is_feasible: Callable[[Program], bool]) -> list[Formula]:
    """Hard formulas that no state satisfies together, and that are all needed for that."""
    plain = {name: replace(old, exclusive=()) for name, old in program.declarations.items()}
    kept = [formula for formula in program.formulas if formula.is_hard]
    kept += [rule for d in program.declarations.values() if d.hidden and (rule := d.exactly_one())]
    for formula in kept[::-1]:
        rest = [other for other in kept if other is not formula]
        try:
            if not is_feasible(Program(tuple(rest), plain, program.domains)):
                kept = rest
        except LogicError:  # Without this formula the network is too large to tell.
            continue
    return kept


def contradiction(conflict: Iterable[Formula]) -> LogicError:
    formulas = list(conflict)
    if not formulas:
        return LogicError("the atoms that are given contradict each other", "Correct one of them.")
    cause = f"no state satisfies these hard formulas: {', '.join(f.label for f in formulas)}"
    lines = [f"    {formula.place or ''}  {formula.body}." for formula in formulas]
    remedy = "Remove one, give it a weight, or correct the evidence."
    return LogicError(cause, "\n".join([*lines, remedy]))
