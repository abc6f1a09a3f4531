"""`infer` and `learn`: the Markov logic engine on any program."""

import json
import logging
import math
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import fields
from enum import StrEnum
from itertools import chain, product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mln_bridging import logic
from mln_bridging.cli.console import say
from mln_bridging.errors import LogicError, Place, SettingError, accessing
from mln_bridging.files import write_file, write_files
from mln_bridging.logic.syntax import format_atom
from mln_bridging.progress import track

if TYPE_CHECKING:
    from mln_bridging.logic import Network, Program

log = logging.getLogger(__name__)

# With more atoms than this, --marginals leaves out those that the evidence rules out.
_MOST_ZEROS = 2_000_000


class LearnerName(StrEnum):
    perceptron = "perceptron"
    mira = "mira"
    likelihood = "likelihood"
    torch = "torch"


ProgramArgument = Annotated[Path, typer.Argument(metavar="PROGRAM.mln", show_default=False)]
QueryOption = Annotated[
    list[str] | None,
    typer.Option(metavar="P,Q", help="Hidden predicates, besides those declared hidden."),
]
SeedOption = Annotated[int, typer.Option(min=0, help="Seeds every random choice.")]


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
    program = _load(program_file, query)
    _require_weights(program)
    if marginals and time_limit is not None:
        raise SettingError("--time-limit does not apply to --marginals", "Leave one of them out.")
    paths = _by_name(_files(evidence))
    _protect([program_file, *paths.values()], [out / f"{name}.db" for name in paths])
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


def learn(
    program_file: ProgramArgument,
    training: Annotated[
        list[Path], typer.Argument(metavar="TRAINING.db...", help="Files, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(metavar="LEARNED.mln", help="The weighted program.")],
    query: QueryOption = None,
    learner: Annotated[
        LearnerName, typer.Option(help="Use likelihood for weights that give probabilities.")
    ] = LearnerName.perceptron,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the files.")] = None,
    rate: Annotated[float | None, typer.Option(min=0, help="The size of a step.")] = None,
    l2: Annotated[float | None, typer.Option(min=0, help="The pull towards the start.")] = None,
    seed: SeedOption = 0,
) -> None:
    """Learn the weights of any Markov logic program from files that list the true atoms."""
    program = _load(program_file, query)
    chosen = _learner(learner, {"epochs": epochs, "rate": rate, "l2": l2})
    paths = _files(training)
    _protect([program_file, *paths], [out])
    examples = [
        logic.Example.from_evidence(program, logic.read_evidence(path, program))
        for path in track(paths, "Grounding")
    ]
    if not any(example.target.true for example in examples):
        log.warning("the training files list no true atom of %s", ", ".join(sorted(program.hidden)))
    learned = logic.learn(program, examples, chosen, seed)
    if learned.unreachable:
        log.warning("left out %d gold parts that break hard formulas", learned.unreachable)
    write_file(out, str(program.with_weights(learned.weights)))
    shown = learned.curve[:: -(-len(learned.curve) // 20) or 1]
    say(f"Loss by epoch: {' '.join(f'{epoch.loss:.3f}' for epoch in shown) or '(nothing to fit)'}")
    say(f"Wrote {len(learned.weights)} weights to {out}.")


def _learner(name: LearnerName, options: dict[str, float | None]) -> "logic.Learner":
    kinds: dict[str, Any] = {
        "perceptron": logic.Perceptron,
        "mira": logic.Mira,
        "likelihood": logic.Likelihood,
        "torch": logic.TorchLearner,
    }
    given = {key: value for key, value in options.items() if value is not None}
    for key, value in given.items():
        if key not in {field.name for field in fields(kinds[name])}:
            raise SettingError(f"the learner {name} has no --{key}", "Leave that option out.")
        if not value <= 1e9:
            raise SettingError(f"--{key} is {value}", "Give a number up to 1e9.")
    learner: logic.Learner = kinds[name](**given)
    return learner


def _load(path: Path, query: list[str] | None) -> "Program":
    names = [name.strip() for some in query or () for name in some.split(",") if name.strip()]
    program = logic.load_program(path, query=names)
    if not program.hidden:
        remedy = "Name the predicates to infer with --query P,Q, or declare them hidden."
        raise LogicError("no predicate is hidden", remedy, Place(str(path)))
    return program


def _require_weights(program: "Program") -> None:
    for formula in program.formulas:
        if formula.weight and formula.weight.value is None:
            remedy = (
                "Run `mln-bridging learn` first, write a weight, or make it hard with a final ."
            )
            cause = f"the weight of {formula.label} is still unlearned"
            raise LogicError(cause, remedy, formula.place)


def _files(sources: list[Path]) -> list[Path]:
    paths = []
    for source in sources:
        with accessing(source):
            found = sorted(source.glob("*.db")) if source.is_dir() else [source]
        if not found:
            raise LogicError("the folder has no .db file", "Check the path.", Place(str(source)))
        paths += found
    return paths


def _by_name(paths: list[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        if os.path.realpath(named.setdefault(path.stem, path)) != os.path.realpath(path):
            cause = f"{named[path.stem]} and {path} would both be answered in {path.stem}.db"
            raise SettingError(cause, "Rename one, or run them with separate --out folders.")
    return named


def _protect(inputs: list[Path], outputs: list[Path]) -> None:
    read = set(map(os.path.realpath, inputs))
    for path in outputs:
        if os.path.realpath(path) in read:
            raise SettingError(f"the result would overwrite the input {path}", "Change --out.")
