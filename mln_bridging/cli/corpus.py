"""The commands that only read and write corpora, and the options of every command that reads."""

import json
import logging
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mln_bridging.cli.console import say
from mln_bridging.errors import CorpusError, Place, accessing
from mln_bridging.files import cache_directory, write_files
from mln_bridging.progress import track

if TYPE_CHECKING:
    from mln_bridging.corpus import AnnotatedDocument, Corpus, CorpusFiles, Statistics

log = logging.getLogger(__name__)

TreesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--trees", metavar="PATH", help="CoNLL-U files that lend syntax to documents without any."
    ),
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="The input's format, if its name and header do not tell: "
        "corefud, webanno, ua, jsonl, mmax, conll2012 or onf.",
    ),
]
SkipBrokenOption = Annotated[
    bool, typer.Option("--skip-broken", help="Skip and count broken documents instead of stopping.")
]
_Sources = Annotated[
    list[str],
    typer.Argument(metavar="CORPUS...", help="Files, folders or known names: sample, gum, ..."),
]
_Subtypes = Annotated[
    list[str] | None,
    typer.Option(
        "--subtype", metavar="NAME", help="Keep only links of this subtype, or prefix of one."
    ),
]
_WithoutSubtypes = Annotated[
    list[str] | None,
    typer.Option(
        "--without-subtype", metavar="NAME", help="Leave out a subtype, such as comparison."
    ),
]


def stats(
    sources: _Sources,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    subtypes: _Subtypes = None,
    without_subtypes: _WithoutSubtypes = None,
    trees: TreesOption = None,
    format: FormatOption = None,
    skip_broken: SkipBrokenOption = False,
) -> None:
    """Count a corpus's words, mentions and links, and describe its anaphors."""
    from mln_bridging.corpus import describe_corpus

    corpus = _locate(sources, trees, format).read(skip_broken, keep_source=False, track=track)
    corpus.log_warnings()
    figures = describe_corpus(_chosen(corpus, subtypes or [], without_subtypes or []))
    if as_json:
        faults = {"skipped": len(corpus.skipped), "skipped_because": corpus.skipped}
        print(json.dumps(asdict(figures) | faults | {"warnings": corpus.warnings}, indent=2))
    else:
        say("\n".join(_report(figures, len(corpus.skipped))))


def convert(
    sources: _Sources,
    out: Annotated[
        Path,
        typer.Option(
            metavar="PATH", help="One file, or a folder (no suffix) for a file per document."
        ),
    ],
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="corefud, ua or jsonl. By default the suffix of --out tells: "
            ".conllu, .conllua or .jsonl.",
        ),
    ] = None,
    subtypes: _Subtypes = None,
    without_subtypes: _WithoutSubtypes = None,
    trees: TreesOption = None,
    format: FormatOption = None,
    skip_broken: SkipBrokenOption = False,
) -> None:
    """Write a corpus as CorefUD, Universal Anaphora or JSON lines, and say what is lost."""
    from mln_bridging.corpus import write_corpus, write_each, writer_named

    to = to or _format_of(out)
    writer = writer_named(to)
    files = _locate(sources, trees, format)
    corpus = files.read(skip_broken, track=track)
    corpus.log_warnings()
    documents = _chosen(corpus, subtypes or [], without_subtypes or [])
    with accessing(out):
        if out.is_dir() or not out.suffix:
            folder, (texts, losses) = out, write_each(documents, to)
        else:
            written = write_corpus(documents, to)
            folder, texts, losses = out.parent, {out.name: written.text}, written.losses
        inputs = {os.path.realpath(path) for path in files.paths()}
        for name in texts:
            if os.path.realpath(folder / name) in inputs:
                cause = "this is an input, and would be overwritten"
                raise CorpusError(cause, "Choose another --out.", Place(str(folder / name)))
    write_files(folder, texts)
    for loss in losses:
        log.warning("%s", loss)
    say(f"Wrote {len(documents)} document{'s' * (len(documents) > 1)} as {writer.title} to {out}")


def _format_of(out: Path) -> str:
    if out.suffix not in (".conllu", ".conllua", ".jsonl", ".jsonlines"):
        remedy = "Add --to corefud, --to ua or --to jsonl."
        raise CorpusError(f"the name {out} does not tell which format to write", remedy)
    return out.suffix[1:]


def _locate(sources: list[str], trees: list[str] | None, format: str | None) -> "CorpusFiles":
    from mln_bridging.corpus import locate_corpus

    downloads = cache_directory() / "downloads"
    return locate_corpus(
        sources, downloads=downloads, trees=trees or (), format=format, track=track
    )


def _chosen(corpus: "Corpus", include: list[str], exclude: list[str]) -> list["AnnotatedDocument"]:
    from mln_bridging.corpus import check_subtypes, with_subtypes

    check_subtypes(corpus.documents, include + exclude)
    return [with_subtypes(annotated, include, exclude) for annotated in corpus.documents]


def _report(figures: "Statistics", skipped: int) -> Iterator[str]:
    sizes = ("documents", "sentences", "words", "mentions", "entities", "anaphors", "links")
    broken = {"skipped as broken": skipped} if skipped else {}
    antecedents = {
        "shared with a sibling": figures.sibling_anaphors,
        "more than one": figures.anaphors_with_several_antecedents,
        "not a noun phrase": figures.anaphors_with_non_np_antecedent,
    }
    nearby = {"within two sentences": figures.np_links_within_two_sentences}
    sections = [
        ("Size", {name: getattr(figures, name) for name in sizes} | broken, 0),
        ("Documents without", figures.documents_without, figures.documents),
        ("Anaphors by kind", figures.anaphor_kinds, figures.anaphors),
        ("Anaphors by antecedent", antecedents, figures.anaphors),
        ("Links by relation", figures.relations, figures.links),
        ("Links by sentence distance", figures.distances, figures.links),
        ("Links to noun phrases", nearby, figures.links - figures.links_to_non_np),
    ]
    for title, counts, total in sections:
        if counts and (total or title == "Size"):
            yield title
            for name, count in counts.items():
                share = f"{count / total:8.1%}" if total else ""
                yield f"  {' '.join(name.split()):<26}{count:>10,}{share}"
