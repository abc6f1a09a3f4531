"""Time the CoNLL-U reader against Udapi, and on ten times the input.

    python experiments/corpus_speed.py GUM_FOLDER

Each figure is the least CPU time of some fresh processes, without imports. Memory is what the
process's peak grows by while it reads.
"""

import argparse
import multiprocessing
import re
import resource
import tempfile
import time
from pathlib import Path


def ours():
    from mln_bridging.corpus import locate_corpus

    def read(paths):
        documents = locate_corpus(paths).read().documents
        return sum(len(annotated.document.mentions) for annotated in documents)

    return read


def udapi():
    from udapi.core.document import Document

    return lambda paths: sum(len(Document(str(path)).coref_mentions) for path in paths)


def measure(reader, paths):
    read = reader()
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    mentions = read(paths)
    seconds = time.process_time() - started
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024, mentions


def report(label, reader, paths, repeats):
    runs = []
    for _ in range(repeats):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            runs.append(pool.apply(measure, (reader, paths)))
    seconds, megabytes, mentions = min(runs)
    print(f"{label:<28}{mentions:>9,} mentions{seconds:8.2f} s{megabytes:7.0f} MB", flush=True)


def write_joined(paths, target):
    """Write the files as one document, in which each keeps entity ids of its own."""
    id_start = re.compile(r"(?:^|(?<=[()<,]))(?=\d+[-)<,]|\d+$)")
    with target.open("w", encoding="utf-8") as out:
        for number, path in enumerate(paths):

            def rename(item, prefix=f"d{number}."):
                return item[1] + id_start.sub(prefix, item[2])

            text = re.sub(r"# newdoc.*\n", "", path.read_text(encoding="utf-8"))
            out.write(re.sub(r"(?<=[\t|])(Entity=|Bridge=)([^|\n]*)", rename, text))
    return [target]


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--repeats", type=int, default=3)
    chosen = options.parse_args()
    paths = sorted(chosen.folder.resolve().glob("*.conllu"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copies = {scratch / f"{n}-{path.name}": path for n in range(10) for path in paths}
        for copy, path in copies.items():
            copy.symlink_to(path)
        tenth = paths[::10]
        for label, reader, inputs in [
            ("Udapi", udapi, paths),
            ("mln-bridging", ours, paths),
            ("ten times the corpus", ours, list(copies)),
            ("one long document", ours, write_joined(tenth, scratch / "long.conllu")),
            ("ten times as long", ours, write_joined(tenth * 10, scratch / "longer.conllu")),
        ]:
            report(label, reader, inputs, chosen.repeats)


if __name__ == "__main__":
    main()
