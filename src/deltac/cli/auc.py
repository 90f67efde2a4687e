"""`deltac auc`."""

from argparse import Namespace

import numpy as np

from deltac.cli import output
from deltac.cli.data import Data
from deltac.estimators.auc.api import auc, compare_auc
from deltac.estimators.auc.methods import METHODS
from deltac.estimators.auc.sample import Design, read_sample


def run(arguments: Namespace) -> None:
    names, covariates = arguments.scores, arguments.covariates or []
    columns = {
        key: name
        for key in ("cluster", "strata", "probability")
        if (name := getattr(arguments, key))
    }
    labels = [name for key, name in columns.items() if key != "probability"]
    numbers = [*names, *covariates, *filter(None, [arguments.probability])]
    data = Data(arguments, numbers, [arguments.truth, *labels])
    gaps = {name: data.is_missing(name) for name in (*numbers, *labels)}
    for name in {*names, arguments.probability} - {None, *covariates}:
        gaps[name] &= ~data.is_missing(arguments.truth)  # an unverified row needs neither
    data.keep_complete(gaps)

    truth = data.indicator("truth", arguments.truth, arguments.truth_value)
    scores = {name: data.numbers(name) for name in names}
    design = Design(
        cluster=arguments.cluster and data.identifiers(arguments.cluster),
        probability=arguments.probability and data.numbers(arguments.probability),
        strata=arguments.strata and data.categories(arguments.strata),
        covariates=np.column_stack([data.numbers(name) for name in covariates])
        if covariates
        else None,
        complete_case=arguments.complete_case,
    )
    options = design._asdict() | {"method": arguments.method}
    columns |= {"truth": arguments.truth} | {
        f"covariates[{k}]": name for k, name in enumerate(covariates)
    }

    singles = []
    for name, score in scores.items():
        with data.explaining(columns | {"score": name}):
            singles.append(auc(truth, score, **options))
    with data.explaining({}):
        tests = [compare_auc(truth, scores[names[0]], scores[y], **options) for y in names[1:]]
    estimates = [
        output.estimate_record(name, "auc", one) for name, one in zip(names, singles, strict=True)
    ]
    comparisons = output.comparison_records(names, "auc", tests)
    if arguments.plot:
        from deltac.cli.plots import plot_roc  # matplotlib is slow to import

        sample = read_sample(
            truth, {f"score {k}": score for k, score in enumerate(scores.values())}, design
        )
        plot_roc(arguments.plot, sample, dict(zip(names, singles, strict=True)))

    first = singles[0]
    if arguments.complete_case:
        data.notes.append(
            "Only verified rows were used: biased if verification depended on a score."
        )
    if arguments.json:
        about = {key: getattr(first, key) for key in ("method", "clusters", "verified_clusters")}
        output.print_json(
            about | {"left_out": data.left_out, "notes": data.notes}, estimates, comparisons
        )
    else:
        heading = (
            f"AUC ({METHODS[first.method].label}): {first.verified_clusters:,} of "
            f"{first.clusters:,} {'clusters' if arguments.cluster else 'rows'} verified"
        )
        output.print_table(heading, "auc", estimates, comparisons, data.notes)
