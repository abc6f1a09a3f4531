"""The table that `check` prints for a corpus."""

from mln_bridging.evaluation.firing import Firings
from mln_bridging.evaluation.statistics import ratio
from mln_bridging.report.tables import Cell, Table, percent


def firings_table(firings: Firings) -> Table:
    rows: list[list[Cell]] = [
        [
            each.label,
            "hard" if each.is_hard else "soft",
            each.fires,
            each.agrees,
            percent(each.agrees / each.fires) if each.fires else "never fires",
        ]
        for each in firings.formulas
        if each.fires or not each.is_hard
    ]
    chance = percent(ratio(firings.gold_candidates, firings.candidates))
    note = (
        f"For comparison, {chance}% of all {firings.candidates:,} candidate links are gold. "
        "A hard formula is listed if it rules out links on the evidence alone."
    )
    header = ["Formula", "Kind", "Fires", "Agrees with gold", "%"]
    return Table("How the formulas fare", header, rows, note)
