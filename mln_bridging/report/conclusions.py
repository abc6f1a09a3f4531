"""What the figures come to, in plain sentences."""

import math
from collections.abc import Iterator, Sequence

from mln_bridging.errors import counted
from mln_bridging.evaluation.hypotheses.findings import NEVER_FIRES, UNIDENTIFIED
from mln_bridging.evaluation.scores import Figures, headline
from mln_bridging.evaluation.statistics import SIGNIFICANCE
from mln_bridging.report.tables import odds, percent, points, weight

METHOD = f"paired permutation test over documents, with Holm's correction, p < {SIGNIFICANCE}"
SAMPLE_CAVEAT = "The sample is model-labelled and small: it shows the tool working, and no more."

_DETERMINISTIC_LEARNERS = ("likelihood", "meanfield")
_NOISE_WIDTH = 2


def comparison_conclusion(summary: Figures) -> str:
    """How the best model, or else the baseline, fares against each other one."""
    models, tests = summary["models"], summary["comparisons"]
    if not tests:
        return ""
    scores = {name: round(headline(figures), 12) for name, figures in models.items()}
    best = [name for name, score in scores.items() if score == max(scores.values())]
    subject, top = summary["baseline"] or best[0], percent(scores[best[0]])
    if len(best) > 1:
        sentences = [f"{_listed(best)} tie{' for the lead' * (len(best) < len(models))} ({top}%)."]
    else:
        sentences = [f"{best[0]} scores highest ({top}%)."]
    outcomes: dict[int, list[str]] = {1: [], -1: [], 0: []}
    for test in tests:
        if subject in (test["first"], test["second"]):
            other = test["second" if test["first"] == subject else "first"]
            lead = 1 if scores[subject] > scores[other] else -1
            outcomes[lead * (test["p_document_holm"] < SIGNIFICANCE)].append(other)
    if outcomes[1]:
        sentences.append(f"{subject} is significantly better than {_listed(outcomes[1])}.")
    if outcomes[-1]:
        sentences.append(f"{subject} is significantly worse than {_listed(outcomes[-1])}.")
    if level := [name for name in outcomes[0] if scores[name] != scores[subject]]:
        sentences.append(f"{subject} does not differ significantly from {_listed(level)}.")
    return f"{' '.join(sentences)} ({METHOD[0].upper()}{METHOD[1:]}.)"


def noise_warnings(summary: Figures) -> Iterator[str]:
    """Which differences another seed could undo, or that nobody has looked."""
    tests = summary["comparisons"]
    for test in tests:
        if (noise := test["seed_noise"]) and 0 < abs(test["change"]) <= _NOISE_WIDTH * noise:
            yield (
                f"The difference between {test['first']} and {test['second']} "
                f"({points(test['change'])}) is within the noise from seed to seed "
                f"(s.d. {percent(noise)}), so a single run may show it or reverse it."
            )
    seeded = [
        name
        for name, figures in summary["models"].items()
        if figures["formulas"] and not figures["saved_model"]
        if figures["settings"]["learner"]["name"] not in _DETERMINISTIC_LEARNERS
    ]
    if tests and seeded and summary["repeats"] == 1:
        yield (
            f"The learner of {_listed(seeded, most=3)} depends on the seed, so a small difference "
            "may be its noise. Add --repeats 5 to allow for that."
        )


def hypothesis_conclusion(name: str, finding: Figures) -> str:
    """One sentence on one hypothesis."""
    clauses = [_violations(finding) if finding["is_hard"] else _tendency(finding)]
    if "violations" in finding and not finding["is_hard"]:
        clauses.append(f"its hard part {_violations(finding)}")
    if (p := finding.get("p_genres")) is not None and p < SIGNIFICANCE:
        clauses.append(f"its strength differs between genres ({_p(p)})")
    if test := finding.get("accuracy"):
        edit = "adding" if test["is_added"] else "removing"
        clauses.append(
            f"{edit} it changes the held-out score by {points(test['change'])} points, which is "
            f"{'not ' * (test['p_document_holm'] >= SIGNIFICANCE)}significant"
        )
        if (trained := test.get("trained_weight")) is not None and finding["weight"] is not None:
            tested = weight(finding["weight"])
            clauses.append(f"its weight is {tested} as tested, and {weight(trained)} as trained")
    return f"{name} {'; '.join(clauses)}."


def runs_against_its_sign(estimate: Figures) -> bool:
    return bool(estimate["declared_sign"] * (estimate["weight"] or 0) < 0)


def _violations(finding: Figures) -> str:
    count, checked = len(finding["violations"]), finding["checked"]
    rest = f" that were checked, with {finding['unchecked']:,} out of reach"
    links = f"{checked:,} gold links{rest * bool(finding['unchecked'])}"
    return f"is violated by {count:,} of the {links}" if count else f"holds for all {links}"


def _tendency(finding: Figures) -> str:
    if finding["p"] is None:
        return _untested(finding)
    p, is_joint = _p(finding["p_holm"]), "weights" in finding
    p = p if finding["p"] == finding["p_holm"] else f"Holm {p}"
    if finding["p_holm"] >= SIGNIFICANCE:
        if is_joint:
            return f"shows no significant effect (joint test, {p})"
        size = f"odds ratio {_odds(finding)}, {p}"
        lean = ", and leans against its declared sign" * runs_against_its_sign(finding)
        return f"shows no significant effect ({size}){lean}; {_sensitivity(finding)}"
    if is_joint:
        contrary = [
            name
            for name, each in finding["weights"].items()
            if runs_against_its_sign(each) and math.prod(each["interval"]) > 0
        ]
        exceptions = f", but against the declared sign for {_listed(contrary, most=3)}"
        return f"is a real tendency (joint test, {p}){exceptions * bool(contrary)}"
    direction = "is a real tendency" if finding["weight"] > 0 else "is a real negative tendency"
    if runs_against_its_sign(finding):
        direction = "runs against its declared sign"
    cause = "each unit of its scale" if finding["is_scaled"] else "satisfying it"
    whose = "a type's" if finding.get("choice") == "relation" else "a link's"
    return f"{direction}: {cause} multiplies {whose} odds by {_odds(finding)} ({p})"


def _untested(finding: Figures) -> str:
    if finding["untested"] == NEVER_FIRES:
        return "never fires on this corpus, so it is too rare to test"
    if finding["untested"] == UNIDENTIFIED:
        return "cannot be tested: it tells no candidates apart that the other formulas do not"
    if finding.get("choice") == "relation":
        fired = f"{counted(finding['fires'], 'pair')} of a gold link and a type"
        gold = f"and the link has the type in {finding['gold']:,}"
    else:
        fired = counted(finding["fires"], "link")
        gold = f"of which {finding['gold']:,} {'is' if finding['gold'] == 1 else 'are'} gold"
    expected = f"{finding['expected']:.1f} expected"
    return f"is too rare to test: it fires on {fired}, {gold} against {expected}"


def _sensitivity(finding: Figures) -> str:
    least = odds(math.exp(min(finding["detectable"], 700)))
    return f"this corpus could have shown an odds ratio of {least} or more"


def _odds(finding: Figures) -> str:
    low, high = map(odds, finding["odds_interval"])
    return f"{odds(finding['odds_ratio'])} [{low}, {high}]"


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _listed(names: Sequence[str], most: int = 20) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
