"""`learn`: the weights of any Markov logic program."""

import logging
from dataclasses import fields
from enum import StrEnum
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
from mln_bridging.errors import SettingError
from mln_bridging.files import write_file
from mln_bridging.progress import track

if TYPE_CHECKING:
    pass


log = logging.getLogger(__name__)


class LearnerName(StrEnum):
    perceptron = "perceptron"
    mira = "mira"
    likelihood = "likelihood"
    torch = "torch"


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
    prune: Annotated[
        bool, typer.Option("--prune", help="Give weight 0 to formulas that add mistakes.")
    ] = False,
    seed: SeedOption = 0,
) -> None:
    """Learn the weights of any Markov logic program from files that list the true atoms."""
    program = load(program_file, query)
    chosen = _learner(learner, {"epochs": epochs, "rate": rate, "l2": l2})
    paths = evidence_files(training)
    protect([program_file, *paths], [out])
    examples = [
        logic.Example.from_evidence(program, logic.read_evidence(path, program))
        for path in track(paths, "Grounding")
    ]
    if not any(example.target.true for example in examples):
        log.warning("the training files list no true atom of %s", ", ".join(sorted(program.hidden)))
    learned = logic.learn(program, examples, chosen, seed, prune=prune)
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
