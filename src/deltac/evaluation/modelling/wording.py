"""What a report says of the fitted models: further tables, notes, and the methods."""

import math
from collections.abc import Sequence

import numpy as np

from deltac.errors import listing
from deltac.estimators.inputs import shown_value
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.cohort import EVENT
from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.analysis import Analysis
from deltac.evaluation.modelling.fitted import FittedModels
from deltac.evaluation.modelling.learners import Learner
from deltac.evaluation.paragraph import Paragraph
from deltac.evaluation.report import Section
from deltac.evaluation.sources.reading_notes import unused_rows


def sections(models: FittedModels, analysis: Analysis, pairs: Sequence[Contrast]) -> list[Section]:
    table, sections = models.optimism(analysis, pairs), []
    heading = "Beside the values in sample, which favour the larger model"
    if not models.by_split:
        heading = "Beside the values in the training cohort, which may differ in its subjects too"
    size = len(table) // len(analysis.windows)
    for k, window in enumerate(analysis.windows):
        when = f", at the horizon of {window.time:.6g}" if len(analysis.windows) > 1 else ""
        own = table[k * size : (k + 1) * size]
        own = own[["measure", *own.columns.drop("measure")]]
        sections.append(Section("optimism", heading + when, own))
    if len(models.coefficients):
        heading = "Coefficients of the Cox models, fitted to the whole cohort"
        sections.append(Section("coefficients", heading, models.coefficients))
    if len(models.likelihood_ratio):
        heading = "Likelihood-ratio test of the added covariates, in sample"
        sections.append(Section("likelihood_ratio", heading, models.likelihood_ratio))
    return sections


def notes(models: FittedModels, analysis: Analysis) -> list[str]:
    cohort, cox = models.first.outcomes.cohort, models.first.cox
    notes = [f"The models were fitted to {_follow_up(models)}."]
    if not models.by_split:
        notes += [f"In the training cohort: {note}" for note in unused_rows(cohort.reading)]
    if len(models.likelihood_ratio):
        notes.append(
            "The likelihood ratio asks whether the added covariates are related to the hazard "
            "at all, and is the more powerful test. The validated difference asks whether, and "
            "by how much, the fitted model does better on new subjects."
        )
    elif len(cox) > 1 and models.without_likelihood:
        notes.append("With weights, clusters or imputations there is no likelihood-ratio test.")
    if cox and cohort.competing:
        notes.append(
            "Each cause has its own Cox model, and the risk of the event comes from both. The "
            "coefficients are those of the event's hazard."
        )
    if rare := {
        name: None for each in models.trainings for m in each.cox.values() for name in m.at_limit
    }:
        notes.append(
            f"In some fits, {listing(rare)} had no finite coefficient, as when a rare level "
            "has no event. The ranks and risks there are their limits. Merging rare levels "
            "avoids this."
        )
    labels = models.judged[0].cohort.stratum_labels
    if cox and labels is not None and (analysis.request.needs_risks or cohort.competing):
        fitted_to = next(iter(cox.values())).strata
        if new := [shown_value(each) for each in labels if meaning(each) not in fitted_to]:
            notes.append(f"New strata take the whole cohort's baseline hazard: {listing(new)}.")
    for name, model in models.first.models.items():
        if isinstance(model, Learner) and cohort.competing and not model.has_curves:
            notes.append(
                f"{name} gives no curves, so it ranks by the event's own hazard, with "
                "competing events as censored. That can differ from the order of the risks."
            )
    return notes


def _follow_up(models: FittedModels) -> str:
    cohort = models.first.outcomes.cohort
    events = np.count_nonzero((cohort.status == EVENT) & (cohort.time <= models.until))
    if math.isinf(models.until):
        return f"all follow-up, which ends at {cohort.time.max():.6g}, with {events:,} events"
    return f"follow-up censored at {models.until:.6g}, with {events:,} events"


def explain(models: FittedModels, text: Paragraph) -> None:
    named = listing((each.in_words for each in models.specified), 100)
    text.add(f"These models were fitted to {_follow_up(models)}: {named}.")
    if models.first.outcomes.cohort.competing:
        text.add("Risks were cumulative incidences, from a model of each cause.")
    if not models.by_split:
        text.add("They were compared on a second cohort.")
    if len(models.likelihood_ratio):
        text.add("Nested ones were also compared by the likelihood-ratio test, with Efron's ties.")
