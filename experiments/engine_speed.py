"""Time `infer` on Table 1's program beside an integer program reduced by hand, and check answers.

    python experiments/engine_speed.py FOLDER [--seed N]

FOLDER holds table1.mln and reference.py, which makes the evidence and judges the answers.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = ((13, 80, 30), (40, 250, 10), (130, 800, 3))
RENAMED = {"isBridging": "pointsAt", "hasSameAntecedent": "goesWith"}


def generate(folder: Path, work: Path, size: tuple[int, int, int], seed: int) -> Path:
    evidence = work / "x".join(map(str, size))
    command = [sys.executable, folder / "reference.py", "generate", evidence, *map(str, size)]
    subprocess.run([*command, "--seed", str(seed)], check=True)
    return evidence


def infer(text: str, evidence: Path, out: Path, *options: str) -> tuple[list[dict], int]:
    """Each document's result, and the command's peak memory in MB."""
    program = out.with_suffix(".mln")
    program.write_text(text)
    command = [sys.executable, "-m", "mln_bridging", "infer", program, evidence, "--out", out]
    process = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("infer failed")
    documents = json.loads((out / "results.json").read_text())["documents"]
    return list(documents.values()), usage.ru_maxrss // 1024


def median_ms(documents: list[dict]) -> float:
    return 1000 * statistics.median(document["seconds"] for document in documents)


def replaced(text: str, names: dict[str, str]) -> str:
    for old, new in names.items():
        text = text.replace(old, new)
    return text


def compare(folder: Path, work: Path, seed: int) -> None:
    text = (folder / "table1.mln").read_text()
    print("| Size | Optimal | infer | Renamed | By hand | Ratio | Memory |\n" + "|---" * 7 + "|")
    for size in SIZES:
        evidence = generate(folder, work, size, seed)
        plain, memory = infer(text, evidence, work / "plain")
        renamed, _ = infer(replaced(text, RENAMED), evidence, work / "renamed")
        back = {new: old for old, new in RENAMED.items()}
        for path in evidence.glob("*.db"):
            answer = replaced((work / "renamed" / path.name).read_text(), back)
            same = set(answer.split("\n")) == set(
                (work / "plain" / path.name).read_text().split("\n")
            )
            if not same:
                sys.exit(f"renaming the predicates changed the answer for {path.name}")
        command = [sys.executable, folder / "reference.py", "check", evidence, work / "plain"]
        verdict = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        by_hand = 1000 * verdict["reference_median_seconds"]
        print(
            f"| {size[0]} x {size[1]} | {verdict['optimal']} of {verdict['documents']} "
            f"| {median_ms(plain):.1f} ms | {median_ms(renamed):.1f} ms | {by_hand:.0f} ms "
            f"| {by_hand / median_ms(plain):.0f} | {memory} MB |",
            flush=True,
        )


def scaling(folder: Path, work: Path, seed: int) -> None:
    text = (folder / "table1.mln").read_text()
    for documents in (50, 500):
        evidence = generate(folder, work, (13, 80, documents), seed)
        start = time.perf_counter()
        results, _ = infer(text, evidence, work / "scaling")
        whole, inside = time.perf_counter() - start, sum(result["seconds"] for result in results)
        print(f"{documents} documents: {inside:.2f} s to ground and solve, {whole:.1f} s in all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scaling", action="store_true", help="time 50 and 500 documents instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        (scaling if options.scaling else compare)(options.folder, Path(work), options.seed)


if __name__ == "__main__":
    main()
