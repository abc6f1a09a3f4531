"""The arguments that `infer` and `learn` share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mln_bridging import logic
from mln_bridging.errors import LogicError, Place, SettingError, accessing

if TYPE_CHECKING:
    from mln_bridging.logic import Program


ProgramArgument = Annotated[Path, typer.Argument(metavar="PROGRAM.mln", show_default=False)]
QueryOption = Annotated[
    list[str] | None,
    typer.Option(metavar="P,Q", help="Hidden predicates, besides those declared hidden."),
]
SeedOption = Annotated[int, typer.Option(min=0, help="Seeds every random choice.")]


def load(path: Path, query: list[str] | None) -> "Program":
    names = [name.strip() for some in query or () for name in some.split(",") if name.strip()]
    program = logic.load_program(path, query=names)
    if not program.hidden:
        remedy = "Name the predicates to infer with --query P,Q, or declare them hidden."
        raise LogicError("no predicate is hidden", remedy, Place(str(path)))
    return program


def evidence_files(sources: list[Path]) -> list[Path]:
    paths = []
    for source in sources:
        with accessing(source):
            found = sorted(source.glob("*.db")) if source.is_dir() else [source]
        if not found:
            raise LogicError("the folder has no .db file", "Check the path.", Place(str(source)))
        paths += found
    return paths


def protect(inputs: list[Path], outputs: list[Path]) -> None:
    read = set(map(os.path.realpath, inputs))
    for path in outputs:
        if os.path.realpath(path) in read:
            raise SettingError(f"the result would overwrite the input {path}", "Change --out.")
