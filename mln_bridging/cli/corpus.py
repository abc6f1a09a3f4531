"""The commands that only read and write corpora, and the options of every command that reads."""

from typing import Annotated

import typer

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
