"""The tables that show a run's results."""

import re

from mln_bridging.evaluation.outcomes import Verdict
from mln_bridging.evaluation.scores import Figures, error_counts, headline
from mln_bridging.report.tables import (
    Cell,
    Number,
    Table,
    between,
    interval,
    p_value,
    percent,
    points,
    weight,
)

_WEIGHTS_SHOWN, _TESTS_SHOWN = 38, 15
_INTERVALS = "Intervals are 95%, from resampling documents."
_TEST_COLUMNS = (
    "Change",
    "Interval",
    "p",
    "Holm p",
    "Fixed",
    "Broken",
    "McNemar p",
    "McNemar Holm p",
)
_TEST_NOTE = (
    "p is from a paired permutation test over documents, and Holm's correction is for the number "
    "of rows. Fixed and Broken count the gold anaphors that only the model, or only the baseline, "
    f"resolves correctly; McNemar's test on those treats them as independent. {_INTERVALS}"
)
_BREAKDOWNS = {
    "distance": "sentences back to the antecedent",
    "siblings": "whether another anaphor shares the antecedent",
    "genre": "genre",
    "relation": "relation",
}


def result_tables(summary: Figures) -> dict[str, Table]:
    """Every table of a run that has rows, by the name of its files."""
    models = summary["models"]
    calibration = {"calibration": _calibration(models), "reliability": _reliability(models)}
    if summary["command"] == "resolve":
        return {name: table for name, table in calibration.items() if table.rows}
    recognizes = any("recognition" in figures for figures in models.values())
    tables = {
        "accuracy": _recognition(models) if recognizes else _accuracy(models),
        "ablation" if summary["varied"] else "significance": (
            _ablation(summary) if summary["varied"] else _significance(summary)
        ),
        "seeds": _seeds(models),
        **{kind: _breakdown(models, kind) for kind in _BREAKDOWNS},
        "recognition_by_genre": _recognition_by_genre(models),
        "relation_types": _relation_types(models),
        "by_relation_type": _by_relation_type(models),
        **calibration,
        "errors": _errors(models),
        "joint_inference": _joint_inference(models),
        "weights": weights_table(models),
    }
    return {name: table for name, table in tables.items() if table.rows}


def terminal_tables(summary: Figures) -> list[Table]:
    """Those that fit a screen. The main one comes last, so that it stays in view."""
    tables, names, models = result_tables(summary), ["seeds", "ablation"], summary["models"]
    if summary["command"] == "compare":
        names = ["weights", "distance", "siblings", "joint_inference", "relation_types"]
        names += ["calibration", "significance", "accuracy", "seeds"]
        markov = {name: figures for name, figures in models.items() if figures["formulas"]}
        tables["weights"] = weights_table(markov, _WEIGHTS_SHOWN // max(2, len(markov)) + 1)
        if len(summary["comparisons"]) > max(_TESTS_SHOWN, len(models)):
            best = max(models, key=lambda name: headline(models[name]))
            whole = tables["significance"]
            note = f"{whole.note} These are the rows of {best}; tables/ has all {len(whole.rows)}."
            rows = [row for row in whole.rows if best in row[:2]]
            tables["significance"] = Table(whole.title, whole.header, rows, note)
    return [tables[name] for name in names if name in tables and tables[name].rows]


def _accuracy(models: Figures) -> Table:
    rows = [
        [
            name,
            percent(figures["accuracy"]),
            interval(percent, figures["interval"]),
            figures["correct"],
            figures["total"],
            percent(figures["candidate_recall"]),
        ]
        for name, figures in models.items()
    ]
    header = ["Model", "Accuracy", "Interval", "Correct", "Anaphors", "Candidate recall"]
    return Table("Accuracy (%)", header, rows, _INTERVALS)


def _recognition(models: Figures) -> Table:
    rows = [
        [
            name,
            task.replace("_", " "),
            *(percent(figures[task][measure]) for measure in ("precision", "recall", "f1")),
            interval(percent, figures[task]["interval"]),
            percent(figures["pruner_recall" if task == "recognition" else "candidate_recall"]),
        ]
        for name, figures in models.items()
        for task in ("recognition", "full_resolution")
    ]
    header = ["Model", "Task", "Precision", "Recall", "F1", "Interval", "Upper bound"]
    note = f"Upper bound: the recall of the mention filter and of the candidates. {_INTERVALS}"
    return Table("Recognition and full resolution (%)", header, rows, note)


def _recognition_by_genre(models: Figures) -> Table:
    rows = [
        [name, genre, each["gold"], *(percent(each[key]) for key in ("precision", "recall", "f1"))]
        for name, figures in models.items()
        for genre, each in figures.get("recognition_by_genre", {}).items()
    ]
    header = ["Model", "Genre", "Anaphors", "Precision", "Recall", "F1"]
    return Table("Recognition (%) by genre: the anaphor alone", header, rows)


def _relation_types(models: Figures) -> Table:
    rows = [
        [
            name,
            condition.replace("_", " "),
            *(percent(figures[measure]) for measure in ("precision", "recall", "f1")),
            interval(percent, figures["interval"]),
        ]
        for name, model in models.items()
        for condition, figures in model.get("relations", {}).items()
        if condition != "by_type"
    ]
    header = ["Model", "Condition", "Precision", "Recall", "Micro-F1", "Interval"]
    note = (
        "Given link: the types of the gold links. Predicted link: those of the model's links, "
        f"right or wrong. Joint: a type counts as right only if its link is too. {_INTERVALS}"
    )
    return Table("Relation types (%)", header, rows, note)


def _by_relation_type(models: Figures) -> Table:
    rows = [
        [name, kind, each["gold"], *(percent(each[key]) for key in ("precision", "recall", "f1"))]
        for name, model in models.items()
        for kind, each in model.get("relations", {}).get("by_type", {}).items()
    ]
    header = ["Model", "Type", "Anaphors", "Precision", "Recall", "F1"]
    return Table("Each relation type (%), given the gold link", header, rows)


def _calibration(models: Figures) -> Table:
    rows = [
        [
            name,
            found["links"],
            *(percent(found[key]) for key in ("probability", "correct", "error")),
            Number(f"{found['brier']:.3f}"),
        ]
        for name, figures in models.items()
        if (found := figures.get("calibration"))
    ]
    header = ["Model", "Links", "Mean probability", "Correct", "ECE", "Brier score"]
    note = "ECE is the expected calibration error in points, over ten bins of equal width."
    return Table("Calibration of the probabilities (%)", header, rows, note)


def _reliability(models: Figures) -> Table:
    rows = [
        [
            name,
            between(*(f"{100 * end:.0f}" for end in each["range"])),
            each["links"],
            *(percent(each["probability"]), percent(each["correct"])),
            interval(percent, each["interval"]),
        ]
        for name, figures in models.items()
        for each in figures.get("calibration", {}).get("bins", ())
    ]
    header = ["Model", "Probability", "Links", "Mean probability", "Correct", "Interval"]
    note = "Intervals are 95%, exact binomial, and treat the links as independent."
    return Table("Reliability of the probabilities (%)", header, rows, note)


def _seeds(models: Figures) -> Table:
    repeated = {name: each["over_seeds"] for name, each in models.items() if "over_seeds" in each}
    rows: list[list[Cell]] = [
        [name, *map(percent, (each["mean"], each["sd"], *each["scores"]))]
        for name, each in repeated.items()
        if each["pooled"] or each["sd"]
    ]
    seeds = next(iter(repeated.values()))["seeds"] if repeated else ()
    header = ["Model", "Mean", "s.d.", *(f"Seed {seed}" for seed in seeds)]
    note = "Changes and p pool these seeds. Every other figure is the first seed's."
    if not any(each["pooled"] for each in repeated.values()):
        note = "All other figures are the first seed's. Their tests allow for this noise."
    return Table("Scores (%) by seed", header, rows, note)


def _significance(summary: Figures) -> Table:
    def rank(name: str) -> tuple[bool, bool]:
        """A user's edit is set against a shipped model, and any model against a local form."""
        model = summary["models"][name]["settings"]["model"]
        return not model["local"], str(model["formulas"]).endswith(".mln")

    rows = []
    for test in summary["comparisons"]:
        if not summary["baseline"] and rank(test["first"]) > rank(test["second"]):
            test = _reversed(test)
        rows.append([test["first"], test["second"], *_test_cells(test)])
    return Table("Differences (%)", ["Baseline", "Model", *_TEST_COLUMNS], rows, _TEST_NOTE)


def _reversed(test: Figures) -> Figures:
    swapped = {"first": "second", "only_first": "only_second"}
    swapped |= {other: one for one, other in swapped.items()}
    ends = test["interval"] and [-end for end in reversed(test["interval"])]
    test = {swapped.get(key, key): value for key, value in test.items()}
    return test | {"change": -test["change"], "interval": ends}


def _test_cells(test: Figures) -> list[Cell]:
    return [
        *(points(test["change"]), interval(points, test["interval"])),
        *(p_value(test["p_document"]), p_value(test["p_document_holm"])),
        *(test["only_second"], test["only_first"], p_value(test["p"]), p_value(test["p_holm"])),
    ]


def _ablation(summary: Figures) -> Table:
    models, rows = summary["models"], []
    for test in summary["comparisons"]:
        name, labels = test["second"], summary["varied"].get(test["second"], ())
        ranges = models[test["first"]]["weight_ranges"] | models[name]["weight_ranges"]
        spread = ranges.get(labels[0]) if len(labels) == 1 else None
        spread = between(*map(weight, spread)) if spread else Number("")
        rows.append([name, percent(headline(models[name])), *_test_cells(test), spread])
    base, header = summary["baseline"], ["Variant", "Score", *_TEST_COLUMNS, "Weight range"]
    title = f"Ablation: {base} scores {percent(headline(models[base]))}%"
    return Table(title, header, rows, _TEST_NOTE)


def _breakdown(models: Figures, kind: str) -> Table:
    columns = [figures[f"by_{kind}"] for figures in models.values()]
    rows: list[list[Cell]] = [
        [group, sizes["total"], *(percent(column[group]["accuracy"]) for column in columns)]
        for group, sizes in columns[0].items()
        if list(columns[0]) != ["unknown"]
    ]
    recognizes = any("recognition" in figures for figures in models.values())
    measure = "Recall of full resolution" if recognizes else "Accuracy"
    return Table(f"{measure} (%) by {_BREAKDOWNS[kind]}", [kind.title(), "Anaphors", *models], rows)


def _joint_inference(models: Figures) -> Table:
    rows = [
        [name, found["repaired"], found["caused"], found["repaired"] - found["caused"]]
        for name, figures in models.items()
        if (found := figures.get("siblings"))
    ]
    note = "Against the candidate that the anaphor's own score puts first, with the same weights."
    return Table("Errors due to siblings", ["Model", "Repaired", "Caused", "Net"], rows, note)


def _errors(models: Figures) -> Table:
    counts = [error_counts(figures) for figures in models.values()]
    rows = [
        [cause.value, *(errors.get(cause, Number("")) for errors in counts)]
        for cause in Verdict
        if any(errors.get(cause) for errors in counts)
    ]
    return Table("Errors by cause", ["Cause", *models], rows)


def differing_formulas(models: Figures) -> set[str]:
    """The labels of the formulas that some of the Markov logic models lack, or state otherwise."""
    stated = [
        set(re.findall(r"(?m)^([^\s:(]+)( \[.*|: .*)", figures["formulas"]))
        for figures in models.values()
        if figures["formulas"]
    ]
    labelled = [
        {name.partition("(")[0] for name in figures["weights"]}
        for figures in models.values()
        if figures["formulas"]
    ]
    edited = {label for one in stated for other in stated for label, _ in one - other}
    return edited.union(*(one - other for one in labelled for other in labelled))


def weights_table(models: Figures, most: int | None = None) -> Table:
    """First the weights in which the models differ. With `most`, that many of each model's."""
    differing, rows = differing_formulas(models), []

    def is_shared(name: str) -> bool:
        return name.partition("(")[0] not in differing

    for model, figures in models.items():
        weights = figures["weights"]
        kept = set(sorted(weights, key=lambda name: (is_shared(name), -abs(weights[name])))[:most])
        rows += [
            [model, name, weight(value), between(*map(weight, figures["weight_ranges"][name]))]
            for name, value in weights.items()
            if name in kept
        ]
    rows.sort(key=lambda row: is_shared(row[1]))
    note = (
        "These are the weights in which the models differ, then the largest. tables/ has all."
        if len(rows) < sum(len(f["weights"]) for f in models.values())
        else ""
    )
    return Table("Learned weights", ["Model", "Formula", "Mean", "Range over folds"], rows, note)
