"""Run the named parts, or all of them, and print their tables as Markdown."""

import os
import sys
import warnings

from benchmarks import (
    command_line,
    coverage,
    designs,
    features,
    forests,
    library,
    risks,
    validity,
    workflow,
)
from deltac import DirectionWarning
from deltac.output.markup import markdown

PARTS = {
    "single": library.single_calls,
    "batch": library.batches,
    "one_score": library.one_score,
    "auc": library.aucs,
    "workers": library.workers,
    "designs": designs.designs,
    "risks": risks.risks,
    "models": designs.models,
    "features": features.features,
    "few_events": validity.few_events,
    "small_strata": validity.small_strata,
    "eras": validity.eras,
    "few_controls": validity.few_controls,
    "risk_coverage": coverage.risks,
    "forests": forests.forests,
    "cli": command_line.commands,
    "study": workflow.study,
    "sizes": workflow.sizes,
}

warnings.simplefilter("ignore", DirectionWarning)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it triples each job's start-up
for name in sys.argv[1:] or PARTS:
    print(markdown(PARTS[name]()), flush=True)
