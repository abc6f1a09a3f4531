"""`infer`: the best state of any Markov logic program, or its probabilities."""

import json
import logging
import math
import os
import time
from collections.abc import Iterable, Iterator
from itertools import chain, product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mln_bridging import logic
from mln_bridging.cli.console import say
from mln_bridging.cli.engine.inputs import (
    ProgramArgument,
    QueryOption,
    SeedOption,
    evidence_files,
    load,
    protect,
)
from mln_bridging.errors import LogicError, SettingError
from mln_bridging.files import write_files
from mln_bridging.logic.syntax import format_atom
from mln_bridging.progress import track

if TYPE_CHECKING:
    from mln_bridging.logic import Network, Program


log = logging.getLogger(__name__)

# With more atoms than this, --marginals leaves out those that the evidence rules out.
_MOST_ZEROS = 2_000_000


def infer(
    program_file: ProgramArgument,
    evidence: Annotated[
        list[Path], typer.Argument(metavar="EVIDENCE.db...", help="Files, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets NAME.db and results.json.")],
    query: QueryOption = None,
    marginals: Annotated[
        bool, typer.Option("--marginals", help="Give probabilities, not the best state.")
    ] = False,
    time_limit: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="For each file's best state.")
    ] = None,
    seed: SeedOption = 0,
) -> None:
    """Find the best state of any Markov logic program, or its probabilities."""
    program = load(program_file, query)
    _require_weights(program)
    if marginals and time_limit is not None:
        raise SettingError("--time-limit does not apply to --marginals", "Leave one of them out.")
    paths = _by_name(evidence_files(evidence))
    protect([program_file, *paths.values()], [out / f"{name}.db" for name in paths])
    ground, documents, files = logic.ground, {}, {}
    for name, path in track(paths.items(), "Inferring"):
        given = logic.read_evidence(path, program)
        try:
            start = time.perf_counter()
            network = ground(program, given)
            found = _marginals(network, seed) if marginals else _best_state(network, time_limit)
        except LogicError as error:
            cause = f"{error.cause} (with the evidence in {path})"
            raise LogicError(cause, error.remedy, error.place) from None
        result, lines = found
        documents[name] = result | {"seconds": time.perf_counter() - start, **network.size}
        files[f"{name}.db"] = "".join(f"{line}\n" for line in lines)
        if result["status"] == "time_limit":
            log.warning("%s reached the time limit: its answer is not proven best", path)
    results = json.dumps({"version": 1, "documents": documents}, indent=2)
    write_files(out, files | {"results.json": results + "\n"})
    statuses = [document["status"] for document in documents.values()]
    summary = ", ".join(f"{statuses.count(status)} {status}" for status in sorted(set(statuses)))
    say(f"Wrote the answers to {out}: {summary}.")


def _best_state(
    network: "Network", time_limit: float | None
) -> tuple[dict[str, Any], Iterable[str]]:
    solution = network.solve(network.program.initial_weights, time_limit=time_limit)
    result: dict[str, Any] = {"status": solution.status, "rounds": solution.rounds}
    for key, value in (("objective", solution.objective), ("gap", solution.gap)):
        result[key] = value if math.isfinite(value) else None
    if solution.status == "time_limit" and not solution.has_state:
        return result, ["// Time limit: no state that keeps the hard formulas was found."]
    true = {name: solution.true_atoms(name) for name in network.hidden}
    warning = ["// Time limit: this state is not proven best."] * (solution.status != "optimal")
    atoms = (format_atom(name, row) for name, rows in true.items() for row in rows)
    return result, chain(warning, atoms)


def _marginals(network: "Network", seed: int) -> tuple[dict[str, Any], Iterable[str]]:
    found = network.marginals(network.program.initial_weights, seed)

    def lines(name: str) -> Iterator[str]:
        chances = found.probabilities(name)
        declared = network.program.declarations[name]
        domains = [network.database.names(kind) for kind in declared.types]
        in_full = declared.hidden and math.prod(map(len, domains)) <= _MOST_ZEROS
        for row in product(*domains) if in_full else chances:
            yield f"{format_atom(name, row)} {chances.get(row, 0.0):.6f}"

    status = "optimal" if found.method == "exact" else "sampled"
    return {"status": status, "method": found.method}, chain(*map(lines, network.hidden))


def _require_weights(program: "Program") -> None:
    for formula in program.formulas:
        if formula.weight and formula.weight.value is None:
            remedy = "Run `mln-bridging learn`, write a weight, or end it in . to make it hard."
            cause = f"the weight of {formula.label} is still unlearned"
            raise LogicError(cause, remedy, formula.place)


def _by_name(paths: list[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        if os.path.realpath(named.setdefault(path.stem, path)) != os.path.realpath(path):
            cause = f"{named[path.stem]} and {path} would both be answered in {path.stem}.db"
            raise SettingError(cause, "Rename one, or run them with separate --out folders.")
    return named
