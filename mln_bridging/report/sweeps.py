"""The summary of a sweep."""

import statistics
from collections import defaultdict
from collections.abc import Mapping

from mln_bridging.evaluation.results import Results
from mln_bridging.report.tables import Cell, Number, Table, between, percent
from mln_bridging.report.views import headline


def sweep_table(found: Mapping[tuple[str, ...], Results]) -> Table:
    """A row for each run and model, then one for each mean over seeds."""
    keys = [override.partition("=")[0] for override in next(iter(found))]
    rows: list[list[Cell]] = []
    over_seeds = defaultdict(list)
    for number, (overrides, results) in enumerate(found.items(), 1):
        values = [override.partition("=")[2] for override in overrides]
        unseeded = ["mean" if key == "seed" else v for key, v in zip(keys, values, strict=True)]
        for model, figures in results.summary["models"].items():
            interval = between(*map(percent, figures.get("full_resolution", figures)["interval"]))
            rows.append([f"run-{number}", *values, model, percent(headline(figures)), interval])
            over_seeds[(*unseeded, model)].append(headline(figures))
    for cells, scores in over_seeds.items() if "seed" in keys else ():
        spread = Number(f"s.d. {percent(statistics.stdev(scores))}")
        rows.append(["", *cells, percent(statistics.mean(scores)), spread])
    note = "The score is accuracy, or full F1 when recognising. Intervals are 95%."
    return Table("Sweep (%)", ["Run", *keys, "Model", "Score", "Interval"], rows, note)
