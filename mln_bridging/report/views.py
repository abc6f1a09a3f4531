"""The tables that show a run's results."""

from collections.abc import Iterable, Sequence

from mln_bridging.evaluation.outcomes import Verdict
from mln_bridging.evaluation.predictions import Phrase, Prediction
from mln_bridging.evaluation.scores import Figures
from mln_bridging.report.tables import (
    Cell,
    Number,
    Table,
    between,
    p_value,
    percent,
    points,
    weight,
)

SIGNIFICANCE = 0.05
_INTERVALS = "Intervals are 95%, from resampling documents."
_BREAKDOWNS = {
    "distance": "sentences back to the antecedent",
    "siblings": "whether another anaphor shares the antecedent",
    "genre": "genre",
    "relation": "relation",
}


def result_tables(summary: Figures) -> dict[str, Table]:
    """Every table of a `compare` or `ablate` run that has rows, by the name of its files."""
    models = summary["models"]
    recognizes = any("recognition" in figures for figures in models.values())
    tables = {
        "accuracy": _recognition(models) if recognizes else _accuracy(models),
        "ablation" if summary["varied"] else "significance": (
            _ablation(summary) if summary["varied"] else _significance(summary["comparisons"])
        ),
        **{kind: _breakdown(models, kind) for kind in _BREAKDOWNS},
        "errors": _errors(models),
        "weights": weights_table(models),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _accuracy(models: Figures) -> Table:
    rows = [
        [
            name,
            percent(figures["accuracy"]),
            between(*map(percent, figures["interval"])),
            figures["correct"],
            figures["total"],
            percent(figures["candidate_recall"]),
        ]
        for name, figures in models.items()
    ]
    header = ["Model", "Accuracy", "Interval", "Right", "Anaphors", "Candidate recall"]
    return Table("Accuracy (%)", header, rows, _INTERVALS)


def _recognition(models: Figures) -> Table:
    rows = [
        [
            name,
            task.replace("_", " "),
            *(percent(figures[task][measure]) for measure in ("precision", "recall", "f1")),
            between(*map(percent, figures[task]["interval"])),
            percent(figures["pruner_recall" if task == "recognition" else "candidate_recall"]),
        ]
        for name, figures in models.items()
        for task in ("recognition", "full_resolution")
    ]
    header = ["Model", "Task", "Precision", "Recall", "F1", "Interval", "Reachable"]
    note = f"Reachable is the recall that pruning and candidates allow. {_INTERVALS}"
    return Table("Recognition and full resolution (%)", header, rows, note)


def _significance(comparisons: Sequence[Figures]) -> Table:
    rows = []
    for test in comparisons:
        order = 1 if test["change"] <= 0 else -1
        low, high = sorted(-order * bound for bound in test["interval"])
        rows.append(
            [
                *(test["first"], test["second"])[::order],
                points(abs(test["change"])),
                between(points(low), points(high)),
                *(test["only_first"], test["only_second"])[::order],
                p_value(test["p"]),
                p_value(test["p_holm"]),
            ]
        )
    header = ["Better", "Worse", "Gain", "Interval", "Mends", "Breaks", "p", "Holm p"]
    note = f"The exact test, and Holm's correction for the number of rows. {_INTERVALS}"
    return Table("McNemar's test", header, rows, note)


def verdict(summary: Figures) -> str:
    """Which model is best, and which it beats significantly, in a sentence or two."""
    models = summary["models"]
    best = max(models, key=lambda name: headline(models[name]))
    tests = {
        test["second" if test["first"] == best else "first"]: test
        for test in summary["comparisons"]
        if best in (test["first"], test["second"])
    }
    beaten = [name for name, test in tests.items() if test["p_holm"] < SIGNIFICANCE]
    level = [name for name in tests if name not in beaten]
    sentences = [f"{best} scores highest ({percent(headline(models[best]))}%)."] if tests else []
    if beaten:
        sentences.append(f"It is significantly better than {', '.join(beaten)}.")
    if level:
        sentences.append(f"Its difference from {', '.join(level)} is not significant.")
    method = f"(McNemar's test with Holm's correction, p < {SIGNIFICANCE}.)"
    return " ".join([*sentences, method]) if tests else ""


def headline(figures: Figures) -> float:
    return float(
        figures["full_resolution"]["f1"] if "recognition" in figures else figures["accuracy"]
    )


def _ablation(summary: Figures) -> Table:
    models, rows = summary["models"], []
    for test in summary["comparisons"]:
        name, labels = test["second"], summary["varied"][test["second"]]
        ranges = models[test["first"]]["weight_ranges"] | models[name]["weight_ranges"]
        spread = ranges.get(labels[0]) if len(labels) == 1 else None
        rows.append(
            [
                name,
                percent(headline(models[name])),
                points(test["change"]),
                between(*map(points, test["interval"])),
                p_value(test["p"]),
                p_value(test["p_holm"]),
                between(*map(weight, spread)) if spread else Number(""),
            ]
        )
    base = next(iter(models))
    header = ["Variant", "Score", "Change", "Interval", "p", "Holm p", "Weight over folds"]
    note = f"McNemar's test, with Holm's correction for the number of rows. {_INTERVALS}"
    return Table(f"Ablation: {base} scores {percent(headline(models[base]))}%", header, rows, note)


def _breakdown(models: Figures, kind: str) -> Table:
    columns = [figures[f"by_{kind}"] for figures in models.values()]
    rows: list[list[Cell]] = [
        [group, sizes["total"], *(percent(column[group]["accuracy"]) for column in columns)]
        for group, sizes in columns[0].items()
        if list(columns[0]) != ["unknown"]
    ]
    return Table(f"Accuracy (%) by {_BREAKDOWNS[kind]}", [kind.title(), "Anaphors", *models], rows)


def _errors(models: Figures) -> Table:
    counts = [figures["errors"] for figures in models.values()]
    rows = [
        [cause.value, *(errors.get(cause, 0) for errors in counts)]
        for cause in Verdict
        if any(cause in errors for errors in counts)
    ]
    return Table("Errors by cause", ["Cause", *models], rows)


def weights_table(models: Figures, most: int | None = None) -> Table:
    """With `most`, only that many of each model's weights, the largest."""
    rows: list[list[Cell]] = []
    for model, figures in models.items():
        weights = figures["weights"]
        kept = set(sorted(weights, key=lambda name: -abs(weights[name]))[:most])
        rows += [
            [model, name, weight(value), between(*map(weight, figures["weight_ranges"][name]))]
            for name, value in weights.items()
            if name in kept
        ]
    note = (
        "Only the largest are shown."
        if len(rows) < sum(len(f["weights"]) for f in models.values())
        else ""
    )
    return Table("Learned weights", ["Model", "Formula", "Mean", "Over folds"], rows, note)


def predictions_table(predictions: Sequence[Prediction], *, judged: bool, plain: bool) -> Table:
    roles = ("anaphor", "antecedent")
    weighed = any(each.probability is not None for each in predictions)
    header = [
        *("model", "document"),
        *(f"{role}_{end}" for role in roles for end in ("start", "end")),
        *roles,
        *(f"{role}_{end}_char" for role in roles for end in ("start", "end") if plain),
        *["probability"] * weighed,
        *["correct", "verdict"] * judged,
    ]
    rows = []
    for each in predictions:
        phrases = each.anaphor, each.antecedent
        row: list[Cell] = [each.model, each.document]
        row += _cells((phrase.start, phrase.end) if phrase else None for phrase in phrases)
        row += [phrase.text if phrase else "" for phrase in phrases]
        row += _cells(phrase.characters if phrase else None for phrase in phrases) * plain
        row += [_probability(each.probability)] * weighed
        row += [int(each.verdict == Verdict.RIGHT), each.verdict.value] * judged
        rows.append(row)
    return Table("Predictions", header, rows)


def _cells(spans: Iterable[tuple[int, int] | None]) -> list[Cell]:
    return [end for span in spans for end in span or ("", "")]


def _probability(probability: float | None) -> Number:
    return Number("" if probability is None else f"{probability:.4f}")


def links_table(predictions: Sequence[Prediction]) -> Table:
    several = len({each.document for each in predictions}) > 1
    weighed = any(each.probability is not None for each in predictions)
    rows = [
        [
            *[each.document] * several,
            *map(_brief, (each.anaphor, each.antecedent)),
            *[_probability(each.probability)] * weighed,
        ]
        for each in predictions
    ]
    header = [*["Document"] * several, "Anaphor", "Antecedent", *["Probability"] * weighed]
    return Table("Bridging links", header, rows)


def _brief(phrase: Phrase | None, width: int = 50) -> str:
    text = phrase.text if phrase else "(none)"
    return text if len(text) <= width else text[: width - 3] + "..."
