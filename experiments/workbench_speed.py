"""How long the commands take from start to exit, beginning with an empty cache.

python experiments/workbench_speed.py [CORPUS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ADDED = """
roleSubject [+w]: anaphorClass(m, RolePerson) ^ entityClass(e, Org) ^ nearestRole(m, e, Subject)
    => isBridging(m, e)
"""
FIFTY = [
    f"h{distance}{role} [w]: sentenceDistance(m, e, d) ^ d <= {distance} "
    f"^ nearestRole(m, e, {role}) => isBridging(m, e)"
    for distance in range(10)
    for role in ("Subject", "Object", "Oblique", "Modifier", "Possessor")
]


def timed(label, folder, *arguments, cache=None):
    """Prints the seconds, and the peak of the memory that all its processes hold together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "mln_bridging", *arguments],
        cwd=folder,
        env=os.environ | {"MLN_BRIDGING_CACHE": str(cache or folder / "cache")},
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            process.wait(0.1)
        except (psutil.NoSuchProcess, psutil.TimeoutExpired):
            pass
    if process.returncode:
        raise SystemExit(f"{label} failed")
    print(f"{label}: {time.perf_counter() - start:.1f} s, {peak / 1e6:.0f} MB", flush=True)


def main(corpus, folder):
    timed("compare on the sample, first run", folder, "compare")
    timed("compare, ten models", folder, "compare", corpus, "--repeats=1")
    timed("formulas copy", folder, "formulas", "copy", "mln2", "mine.mln")
    with (folder / "mine.mln").open("a", encoding="utf-8") as file:
        file.write(ADDED)
    timed("--help", folder, "--help")
    timed("check", folder, "check", "mine.mln")
    timed(
        "compare after one edit",
        folder,
        "compare",
        corpus,
        "--models",
        "mln2,mine.mln",
        "--repeats=1",
    )
    test = ("hypothesis", corpus, "--out", "tested", "--formula")
    timed("hypothesis, first run", folder, *test, ADDED)
    timed("hypothesis, one new formula", folder, *test, FIFTY[0])
    timed("hypothesis, fifty formulas", folder, *test, "\n".join(FIFTY))


if __name__ == "__main__":
    given = Path(sys.argv[1] if sys.argv[1:] else "sample")
    with tempfile.TemporaryDirectory() as scratch:
        main(str(given.resolve() if given.exists() else given), Path(scratch))
