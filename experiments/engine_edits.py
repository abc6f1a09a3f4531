"""Time edited copies of Table 1's program, and check each optimum by a program written for it.

    python experiments/engine_edits.py FOLDER [--check-up-to ANAPHORS]

FOLDER holds table1.mln and reference.py. Times are CPU seconds to ground and solve.
"""

import argparse
import importlib
import itertools
import random
import re
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import highspy

from mln_bridging.logic import ground, parse_evidence, parse_program

SIZES = ((13, 80, 10), (40, 250, 5), (130, 800, 3))
ADDED = {
    "hard: at most 3 links to an entity": "|m : isBridging(m, e)| <= 3.",
    "hard: conjuncts agree": "conjunction(m, n) => hasSameAntecedent(m, n).",
    "soft: conjuncts share a link": "0.9 conjunction(m, n) ^ isBridging(m, e) ^ isBridging(n, e)",
    "soft: each entity used costs": "-0.4 EXIST m isBridging(m, e)",
}


def edits(text: str) -> dict[str, str]:
    def without(label: str) -> str:
        return re.sub(rf"^{label}:[^.]*\.", "", text, flags=re.MULTILINE)

    return {
        "none": text,
        "f4 deleted": without("f4"),
        "f5 deleted": without("f5"),
        "f10 negative": text.replace("[0.7]", "[-0.7]"),
        **{name: f"{text}\n{formula}" for name, formula in ADDED.items()},
    }


def optimum_by_hand(reference, atoms, edit: str) -> float:
    """Every anaphor picks an entity or one of four stand-ins for none, with nothing pruned."""
    links, siblings = reference.ground(atoms)
    for pair in atoms["similarTo"] if edit == "f10 negative" else ():
        siblings[pair] -= 1.4
    solver = highspy.Highs()
    solver.silent()
    solver.setOptionValue("mip_rel_gap", 0.0)
    choice = {m: {k: solver.addBinary() for k in range(4)} for m, _ in atoms["anaphorClass"]}
    users, terms = defaultdict(list), []
    for (m, e), reward in links.items():
        choice[m][e] = solver.addBinary()
        users[e].append(choice[m][e])
        terms.append(reward * choice[m][e])
    for own in choice.values():
        solver.addConstr(solver.qsum(own.values()) == 1)
    for (m, n), reward in siblings.items() if edit != "f5 deleted" else ():
        is_conjunct, both = (m, n) in atoms["conjunction"], []
        for e in choice[m].keys() & choice[n].keys():
            x, y, z = choice[m][e], choice[n][e], solver.addVariable(0, 1)
            solver.addConstrs(z <= x, z <= y, z >= x + y - 1)
            both.append(z)
            terms.append((reward + 0.9 * (is_conjunct and "share" in edit and e in users)) * z)
        if is_conjunct and "agree" in edit:
            solver.addConstr(solver.qsum(both) == 1)
    for chosen in users.values():
        if "at most 3" in edit:
            solver.addConstr(solver.qsum(chosen) <= 3)
        if "costs" in edit:
            terms.append(-0.4 * (used := solver.addVariable(0, 1)))
            solver.addConstrs(x <= used for x in chosen)
    solver.maximize(solver.qsum(terms))
    return solver.getObjectiveValue() + sum(siblings.values()) * (edit == "f5 deleted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--check-up-to", type=int, default=40, metavar="ANAPHORS")
    parser.add_argument("--up-to", type=int, default=130, metavar="ANAPHORS")
    options = parser.parse_args()
    sys.path.insert(0, str(options.folder))
    reference = importlib.import_module("reference")
    for edit, text in edits((options.folder / "table1.mln").read_text()).items():
        program, cells = parse_program(text), []
        for anaphors, entities, documents in itertools.takewhile(
            lambda s: s[0] <= options.up_to, SIZES
        ):
            seconds = []
            for number in range(documents):
                atoms = reference.generate(anaphors, entities, random.Random(f"0-{number}"))
                lines = (f"{name}({', '.join(row)})\n" for name in atoms for row in atoms[name])
                evidence = parse_evidence("".join(lines), program)
                start = time.process_time()
                solution = ground(program, evidence).solve(program.initial_weights, time_limit=60)
                seconds.append(time.process_time() - start)
                if solution.status != "optimal":
                    print(f"{edit}, {anaphors} anaphors, document {number}: {solution.status}")
                elif anaphors <= options.check_up_to:
                    best = optimum_by_hand(reference, atoms, edit)
                    if abs(best - solution.objective) > 1e-5:
                        sys.exit(f"{edit}: the engine found {solution.objective}, not {best}")
            cells.append(f"{1000 * statistics.median(seconds):.1f} ms")
        print(f"| {edit} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
