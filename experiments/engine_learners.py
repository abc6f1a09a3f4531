"""Compare the learners by cross-validation, with and without pruning.

python experiments/engine_learners.py CORPUS [--model mln2] [--learners perceptron,mira]
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import mln_bridging


def measure(corpus: str, model: str, settings: list[str]) -> str:
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        mln_bridging.compare(corpus, model, out=out, overrides=[*settings, "parallel.jobs=1"])
        seconds = time.process_time() - start
        (found,) = json.loads((Path(out) / "results.json").read_text())["models"].values()
    return f"{100 * found['accuracy']:.1f} | {seconds:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", default="mln2")
    parser.add_argument("--learners", default="perceptron,mira,likelihood,torch")
    options = parser.parse_args()
    # A run whose folds are in the cache takes no time: its accuracy holds, and its seconds do not.
    print("| Learner | Accuracy | CPU | Pruned | CPU |\n" + "|---" * 5 + "|")
    for learner in options.learners.split(","):
        cells = [
            measure(options.corpus, options.model, [f"learner={learner}", f"learner.prune={prune}"])
            for prune in ("false", "true")
        ]
        print(f"| {learner} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
