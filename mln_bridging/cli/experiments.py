"""The commands that evaluate models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mln_bridging as api
from mln_bridging.cli.console import say
from mln_bridging.cli.corpus import FormatOption, SkipBrokenOption, TreesOption
from mln_bridging.cli.options import (
    DEFAULT_OUT,
    CorpusArgument,
    ModelsOption,
    OutOption,
    RecognizeOption,
    SetOption,
    TestOption,
    listed,
)
from mln_bridging.cli.tables import show

if TYPE_CHECKING:
    from mln_bridging import Results

_WEIGHTS_SHOWN = 20
_SAMPLE_NOTE = (
    "The sample is small and model-labelled: it shows the tool working, not its accuracy."
)


def compare(
    corpus: CorpusArgument = None,
    models: ModelsOption = None,
    out: OutOption = DEFAULT_OUT,
    overrides: SetOption = None,
    test: TestOption = None,
    recognize: RecognizeOption = False,
    trees: TreesOption = None,
    format: FormatOption = None,
    skip_broken: SkipBrokenOption = False,
) -> None:
    """Cross-validate models, by default the paper's, and test their differences."""
    results = api.compare(
        corpus or "sample",
        listed(models) if models else None,
        out=out,
        overrides=overrides or (),
        test=test or (),
        recognize=recognize,
        trees=trees or (),
        format=format,
        skip_broken=skip_broken,
    )
    _show_results(results, out)


def ablate(
    corpus: CorpusArgument = None,
    model: Annotated[str, typer.Option(metavar="M", help="A model's name or .mln file.")] = "mln2",
    each: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,...",
            help="Labels, groups or ranges such as f7..f20. By default every soft formula.",
        ),
    ] = None,
    by_group: Annotated[bool, typer.Option("--by-group", help="Vary whole groups.")] = False,
    add: Annotated[
        bool, typer.Option("--add", help="Start without them all, and add each in turn.")
    ] = False,
    out: OutOption = DEFAULT_OUT,
    overrides: SetOption = None,
    test: TestOption = None,
    recognize: RecognizeOption = False,
    trees: TreesOption = None,
    format: FormatOption = None,
    skip_broken: SkipBrokenOption = False,
) -> None:
    """Leave out each formula or group in turn, and measure what changes."""
    results = api.ablate(
        corpus or "sample",
        model,
        listed(each),
        by_group=by_group,
        add=add,
        out=out,
        overrides=overrides or (),
        test=test or (),
        recognize=recognize,
        trees=trees or (),
        format=format,
        skip_broken=skip_broken,
    )
    _show_results(results, out)


def sweep(
    overrides: Annotated[
        list[str],
        typer.Option("--set", metavar="KEY=A,B", help="A setting's values, such as seed=0,1,2."),
    ],
    corpus: CorpusArgument = None,
    models: ModelsOption = None,
    out: OutOption = DEFAULT_OUT,
    test: TestOption = None,
    recognize: RecognizeOption = False,
    trees: TreesOption = None,
    format: FormatOption = None,
    skip_broken: SkipBrokenOption = False,
) -> None:
    """Run compare, by default with mln2, under every combination of some settings."""
    from mln_bridging.report.sweeps import sweep_table

    found = api.sweep(
        corpus or "sample",
        listed(models) or "mln2",
        overrides=overrides,
        out=out,
        test=test or (),
        recognize=recognize,
        trees=trees or (),
        format=format,
        skip_broken=skip_broken,
    )
    show(sweep_table(found))
    say(f"Wrote this table and each run's results to {out}")


def rerun(
    results: Annotated[Path, typer.Argument(help="A folder that compare or ablate wrote.")],
    out: OutOption,
    corpus: Annotated[
        list[str] | None, typer.Argument(metavar="[CORPUS...]", help="The corpus, if it has moved.")
    ] = None,
    overrides: SetOption = None,
) -> None:
    """Repeat an experiment from the settings and formulas that its results record."""
    _show_results(api.rerun(results, corpus or (), out=out, overrides=overrides or ()), out)


def _show_results(results: "Results", out: Path) -> None:
    from mln_bridging.report.views import result_tables, verdict, weights_table

    summary = results.summary
    tables = result_tables(summary)
    if results.command == "ablate":
        show(tables["ablation"])
    else:
        markov = {name: found for name, found in summary["models"].items() if found["formulas"]}
        tables["weights"] = weights_table(markov, _WEIGHTS_SHOWN)
        # The main table comes last, where the eye lands.
        for name in ("weights", "distance", "siblings", "significance", "accuracy"):
            if name in tables and tables[name].rows:
                show(tables[name])
        if sentence := verdict(summary):
            say(sentence)
    if summary["corpus"]["sources"] == ["sample"]:
        say(_SAMPLE_NOTE)
    say(f"Wrote the results to {out}; open {out / 'report.html'} to see each decision.")
