"""CPU time and memory of `parse_text`, each in a new process, on the sample corpus's sentences.

python experiments/text_speed.py
"""

import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "mln_bridging/corpus/sample"
PROGRAM = """
import resource, sys, time
from mln_bridging.text import parse_text
parse_text(sys.stdin.read())
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(f"{time.process_time():5.1f} s {peak / 1024:5.0f} MB")
"""


def main() -> None:
    words = [
        word
        for file in sorted(SAMPLE.glob("*.conllu"))
        for line in file.read_text(encoding="utf-8").splitlines()
        if line.startswith("# text = ")
        for word in line.removeprefix("# text = ").split()
    ]
    for size in (10, 1_000, 10_000):
        print(f"{size:>6,} words ", end="", flush=True)
        text = " ".join(islice(cycle(words), size))
        subprocess.run([sys.executable, "-c", PROGRAM], input=text, text=True, check=True)


if __name__ == "__main__":
    main()
