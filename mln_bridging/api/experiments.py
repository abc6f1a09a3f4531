"""Comparing models by cross-validation."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mln_bridging import config
from mln_bridging.api.arguments import (
    Sources,
    Strings,
    corpus_request,
    output_folder,
    several,
    strings,
    task_overrides,
)
from mln_bridging.api.models import to_compare, untrained
from mln_bridging.evaluation.ablation import ablation_variants
from mln_bridging.evaluation.corpora import CorpusRequest, Source, load_corpus
from mln_bridging.evaluation.experiment import evaluate
from mln_bridging.evaluation.folds import Fold, by_name, cross_validation, held_out
from mln_bridging.evaluation.results import Results
from mln_bridging.report.output import write_results
from mln_bridging.resolvers.base import Resolver
from mln_bridging.settings import Settings

PAPER_MODELS = (
    *("recency", "baseline2", "baseline5", "pairwise1", "pairwise2", "pairwise3"),
    *("mln1", "mln2"),
)
RECOGNISING_MODELS = ("beecher", "rich")

_log = logging.getLogger(__name__)


def compare(
    corpus: Sources = "sample",
    models: Sources | None = None,
    *,
    out: Source | None = None,
    overrides: Strings = (),
    test: Sources = (),
    recognize: bool = False,
    trees: Sources = (),
    format: str | None = None,
    skip_broken: bool = False,
) -> Results:
    """Cross-validate models on a corpus, or with `test`, train on the one and test on the other.

    A model is a name, a formula file, or a saved model's folder, which is tested as it is.
    `overrides` are settings such as `"folds=5"`. With `out`, the results are written there.
    """
    folder, chosen = output_folder(out), task_overrides(overrides, recognize)
    if models is None:
        recognizes = config.overridden(Settings(), chosen).recognition.enabled
        models = RECOGNISING_MODELS if recognizes else PAPER_MODELS
    request = corpus_request(corpus, trees, format, skip_broken)
    results = run_models(to_compare(strings(models), chosen), request, several(test))
    if folder:
        write_results(results, folder)
    return results


def ablate(
    corpus: Sources = "sample",
    model: Source = "mln2",
    each: Strings = (),
    *,
    by_group: bool = False,
    add: bool = False,
    out: Source | None = None,
    overrides: Strings = (),
    test: Sources = (),
    recognize: bool = False,
    trees: Sources = (),
    format: str | None = None,
    skip_broken: bool = False,
) -> Results:
    """Leave out each formula or group in turn, or with `add`, add each to the model without them.

    `each` holds labels, groups and ranges such as `"f7..f20"`. Without it, every soft formula is
    varied, or with `by_group` every group of them.
    """
    folder = output_folder(out)
    full = untrained(str(model), task_overrides(overrides, recognize))
    resolvers, varied = ablation_variants(full, strings(each), by_group=by_group, add=add)
    request = corpus_request(corpus, trees, format, skip_broken)
    results = run_models(resolvers, request, several(test))
    results = replace(results, command="ablate", varied=varied)
    if folder:
        write_results(results, folder)
    return results


def run_models(
    resolvers: Sequence[Resolver[Any]], request: CorpusRequest, test: tuple[Source, ...]
) -> Results:
    # A saved model's own settings say how it was trained, not how this run goes.
    settings = next((each for each in resolvers if not each.origin), resolvers[0]).settings
    corpus, tested = load_corpus(request, settings).require_links(), None
    if test:
        tested = load_corpus(replace(request, sources=test), settings).require_links()
        folds = [held_out(corpus.documents, tested.documents)]
    elif all(resolver.origin for resolver in resolvers):
        folds = [Fold((), by_name(corpus.documents))]
    else:
        folds = cross_validation(corpus.documents, settings.folds, settings.seed)
    names = {each.document.text_name for each in (tested or corpus).documents}
    for resolver in resolvers:
        if resolver.origin and (seen := len(names & resolver.origin.documents)):
            message = "%s was trained on %d of the test documents, so its score is too high"
            _log.warning(message, resolver.name, seen)
    return Results("compare", corpus, evaluate(resolvers, folds, settings), tested)
