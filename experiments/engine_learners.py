"""Compare the learners by cross-validation, with and without pruning.

python experiments/engine_learners.py CORPUS [--model mln2] [--learners perceptron,mira]

The unpruned run warms the cache for the timed one. Finished folds are cached too, so start with an
empty cache if the seconds matter.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import mln_bridging


def measure(corpus: str, model: str, settings: list[str]) -> tuple[float, float]:
    """The accuracy in per cent, and the CPU seconds."""
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        mln_bridging.compare(corpus, model, out=out, overrides=[*settings, "parallel.jobs=1"])
        seconds = time.process_time() - start
        (found,) = json.loads((Path(out) / "results.json").read_text())["models"].values()
    return 100 * found["accuracy"], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", default="mln2")
    parser.add_argument("--learners", default="perceptron,mira,likelihood,torch")
    options = parser.parse_args()
    print("| Learner | Unpruned | Pruned | CPU, pruned |\n" + "|---" * 4 + "|")
    for learner in options.learners.split(","):
        (plain, _), (pruned, seconds) = [
            measure(options.corpus, options.model, [f"learner={learner}", f"learner.prune={prune}"])
            for prune in ("false", "true")
        ]
        print(f"| {learner} | {plain:.1f} | {pruned:.1f} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
