"""`deltac compare`."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

from deltac.cli import output
from deltac.cli.data import Data
from deltac.estimators.survival.api import compare, concordance
from deltac.estimators.survival.methods import METHODS
from deltac.estimators.survival.results import Estimand


def run(arguments: Namespace) -> None:
    names = arguments.scores
    data = Data(arguments, [arguments.time, *names], [arguments.event])
    data.keep_complete(
        {name: data.is_missing(name) for name in (arguments.time, arguments.event, *names)}
    )
    time = data.numbers(arguments.time)
    event = data.indicator("event", arguments.event, arguments.event_value) == 1
    scores = {name: data.numbers(name) for name in names}
    options = {key: getattr(arguments, key) for key in ("method", "horizon", "higher")}

    singles = []
    for name, score in scores.items():
        with data.explaining({"time": arguments.time, "score": name}):
            singles.append(concordance(time, event, score, **options))
    with data.explaining({}):
        tests = [compare(time, event, scores[names[0]], scores[y], **options) for y in names[1:]]

    estimates = [
        output.estimate_record(name, "c", one) for name, one in zip(names, singles, strict=True)
    ]
    comparisons = output.comparison_records(names, "c", tests)
    for record, test in zip(comparisons, tests, strict=True):
        record["untruncated_bounds"] = test.untruncated_bounds and list(test.untruncated_bounds)
    if arguments.plot:
        from deltac.cli.plots import plot_against_horizon  # matplotlib is slow to import

        plot_against_horizon(arguments.plot, time, event, scores, singles[0], arguments.higher)

    estimand, notes = singles[0], [*data.notes, *singles[0].notes]
    if arguments.json:
        about = {field.name: getattr(estimand, field.name) for field in fields(Estimand)}
        output.print_json(
            about | {"left_out": data.left_out, "notes": notes}, estimates, comparisons
        )
    else:
        heading = (
            f"C index ({METHODS[estimand.method].label}): {estimand.n:,} subjects, "
            f"{estimand.n - estimand.censored:,} events"
        )
        output.print_table(
            heading, "c", estimates, comparisons, _scope(estimand, comparisons) + notes
        )


def _scope(estimand: Estimand, comparisons: list[dict[str, Any]]) -> list[str]:
    """What the numbers estimate."""
    horizon = "" if estimand.horizon is None else f" within the horizon of {estimand.horizon:g}"
    lines = [
        f"The estimates reach to time {estimand.last_event_time:g}, the last usable event"
        f"{horizon}; {estimand.unseen_share:.1%} of all pairs lie beyond it."
    ]
    lines += [
        "Counting those, {x} - {y} could be anything from {:z.4f} to {:z.4f}, "
        "before sampling error.".format(*bounds, **each)
        for each in comparisons
        if (bounds := each["untruncated_bounds"]) and estimand.unseen_share
    ]
    lines.append(
        f"The {estimand.events:,} usable events weigh as {estimand.effective_events:,.0f} "
        f"equal ones; the heaviest carries {estimand.largest_share:.1%} of the weight."
    )
    return lines
