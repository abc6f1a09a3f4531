"""The edit loop beside earlier releases: add a formula to a copy of a model, and run ten folds.

    python experiments/edit_loop.py GUM_FOLDER [--beside CHECKOUT ...] [--models mln3 mln2]

Each checkout has its own cache, which a first run fills. They then take turns, with a new formula
each time. This checkout also repeats each run with --probabilities.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent.parent
ADDED = "added [w]: recencyRank(m, e, d) ^ d <= {} ^ nearestRole(m, e, Subject) => isBridging(m, e)"


def run(checkout, folder, corpus, model, edit, *options):
    """The seconds from start to exit, and those of all its processes."""
    formulas = (checkout / "formulas" / f"{model}.mln").read_text(encoding="utf-8")
    (folder / "mine.mln").write_text(f"{formulas}\n{ADDED.format(edit)}\n", encoding="utf-8")
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, "-m", "mln_bridging", "compare", corpus, "--models", "mine.mln", *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(checkout), "MLN_BRIDGING_CACHE": str(folder / "cache")},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--beside", type=Path, nargs="*", default=[])
    parser.add_argument("--models", nargs="*", default=["mln3", "mln2"])
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    corpus, times = given.corpus.resolve(), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for model in given.models:
            checkouts = [HERE, *(each.resolve() for each in given.beside)]
            checkouts = [each for each in checkouts if (each / f"formulas/{model}.mln").is_file()]
            for edit in range(1 + given.repeats):
                for checkout in checkouts:
                    (folder := Path(scratch, checkout.name)).mkdir(exist_ok=True)
                    times[model, checkout.name].append(run(checkout, folder, corpus, model, edit))
                asked = run(HERE, Path(scratch, HERE.name), corpus, model, edit, "--probabilities")
                times[model, f"{HERE.name} --probabilities"].append(asked)
    for (model, name), (_, *found) in times.items():
        wall, processor = map(median, zip(*found, strict=True))
        print(f"{model}, {name}: {wall:.1f} s, {processor:.1f} CPU s")


if __name__ == "__main__":
    main()
