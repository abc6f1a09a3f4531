"""The commands that build and inspect a store of pattern counts."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer

from mln_bridging.cli.console import say, stdout
from mln_bridging.errors import SettingError, suggest

counts_app = typer.Typer(
    help="Count word patterns in a large corpus of your own, and look them up.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

WordNetOption = Annotated[
    str | None,
    typer.Option("--wordnet", metavar="FOLDER", help="Another copy of WordNet, for lemmas."),
]


@counts_app.command()
def build(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Plain text, CoNLL-U or Web 1T n-grams, gzipped or not, or folders of them.",
        ),
    ],
    out: Annotated[Path, typer.Option("--out", metavar="STORE", help="The file to write.")],
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="text, conllu or ngrams. By default each file's name and first lines tell.",
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", min=1, metavar="N", help="Processes. By default, one per core."),
    ] = None,
    wordnet: WordNetOption = None,
) -> None:
    """Count a corpus into a store. After an interruption, the same command resumes."""
    from mln_bridging.knowledge.counts.building import build_store
    from mln_bridging.knowledge.counts.sources import TextFormat
    from mln_bridging.knowledge.wordnet import wordnet_folder

    if format is not None and format not in list(TextFormat):
        raise SettingError(f"there is no format {format!r}", suggest(format, TextFormat))
    chosen = None if format is None else TextFormat(format)
    start = time.perf_counter()
    store = build_store(paths, out, wordnet_folder(wordnet), format=chosen, jobs=jobs)
    seconds = time.perf_counter() - start
    say(f"Wrote {out} in {seconds:.1f} s: {store.words:,} words, identity {store.identity}.")
    say("The setting knowledge.counts=STORE makes a model use it.")


@counts_app.command()
def query(
    first: Annotated[str, typer.Argument(metavar="WORD", help="A noun, a verb or a Name.")],
    second: Annotated[str, typer.Argument(metavar="OTHER", help="A second one.")],
    store: Annotated[
        str | None,
        typer.Option("--store", metavar="STORE", help="By default, WordNet's glosses."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    wordnet: WordNetOption = None,
) -> None:
    """Show every pattern in which two words were seen together."""
    from rich.table import Column, Table

    from mln_bridging.knowledge.counts import WORD, open_counts, open_vocabulary
    from mln_bridging.knowledge.counts.query import find_pair
    from mln_bridging.knowledge.wordnet import wordnet_folder

    first, second = first.strip(), second.strip()
    for word in (first, second):
        if not word or not word.isprintable():
            raise SettingError(f"{word!r} is not a word", "Give two words, such as: roof house")
    folder = wordnet_folder(wordnet)
    counts, vocabulary = open_counts(store, folder), open_vocabulary(folder)
    keys = [vocabulary.search_key(word.split()) for word in (first, second)]
    frequencies = {key: counts.count(WORD, key, None) for key in keys}
    findings = find_pair(counts, vocabulary, first, second)
    if as_json:
        patterns = [finding._asdict() for finding in findings]
        result = {"identity": counts.identity, "frequencies": frequencies, "patterns": patterns}
        say(json.dumps(result, indent=2))
        return
    say("Frequency: " + ", ".join(f"{key} {count:,}" for key, count in frequencies.items()))
    if not findings:
        say("They were never seen together.")
        return
    numbers = (Column(name, justify="right") for name in ("together", "x with any", "any with y"))
    table = Table("pattern", "x", "y", *numbers, box=None, pad_edge=False)
    for finding in findings:
        table.add_row(*finding[:3], *(f"{count:,}" for count in finding[3:]))
    stdout.print(table)
