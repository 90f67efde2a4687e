"""The two ways to judge fitted models: by cross-validation, or on a second cohort."""

import math
import sys
from collections.abc import Callable, Sequence
from itertools import cycle
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from deltac.errors import InputError, option
from deltac.estimators.direction import SURVIVAL_WORDS, Directions, Higher
from deltac.estimators.imputations import pooled
from deltac.estimators.inputs import as_labels
from deltac.estimators.models.absolute_risks import Grid
from deltac.estimators.models.cross_validation import MOST_SPLITS, cross_validate
from deltac.estimators.models.folds import check_own_folds, random_folds
from deltac.estimators.request import Request, Window
from deltac.estimators.spelling import meaning
from deltac.estimators.survival.asking import check_request
from deltac.estimators.survival.cohort import Cohort
from deltac.estimators.survival.fitting import require_events
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.reading import Roles
from deltac.evaluation.analysis import Analysis, tasks_of
from deltac.evaluation.columns import columns_in_use, read_table
from deltac.evaluation.data import Data, named
from deltac.evaluation.modelling.fitted import FittedModels, Judged
from deltac.evaluation.modelling.specification import Specification
from deltac.evaluation.modelling.training import Training
from deltac.evaluation.sources.censored import Censored
from deltac.evaluation.sources.cross_validated import CrossValidated
from deltac.evaluation.sources.held_out import HeldOut
from deltac.evaluation.sources.imputed import Imputed
from deltac.evaluation.stacks import completed_copies
from deltac.evaluation.value_labels import code_of

QUIET_SECONDS = 3.0


class Plan(NamedTuple):
    """The arguments of `compare_models` that both ways share."""

    specified: Sequence[Specification]
    roles: Roles
    scores: Any
    higher: Higher
    nan_policy: str
    request_for: Callable[[Cohort], Request]
    fit_until: Any
    seed: int

    @property
    def turned(self) -> dict[str, bool]:
        names = [*(each.name for each in self.specified), *named(self.scores)]
        if len(set(names)) < len(names):
            raise InputError("A model and a score have the same name. Rename one.")
        return Directions.read(self.higher, names, SURVIVAL_WORDS).protective

    def read(self, table: Data, **changes: Any) -> tuple[list[tuple[Data, Cohort]], list[str]]:
        """Each completed copy, and the labels of the others."""
        roles, turned, found = self.roles._replace(**changes), self.turned, []
        higher = {name: "survival" for name in named(self.scores) if turned[name]}
        needed = [name for each in self.specified for name in each.covariates]
        needed += columns_in_use(roles, self.scores)
        copies, left_out = completed_copies(table, roles.imputation, needed)
        for each in copies:
            cohort = read_table(each, roles, self.scores, higher, self.nan_policy)
            # A model's predictions have been turned by the time that they are judged.
            protective = {name: name in higher for name in turned}
            reading = cohort.reading._replace(directions=Directions(protective, SURVIVAL_WORDS))
            found.append(
                (each, cohort._replace(reading=reading, row=np.arange(cohort.time.size)[None]))
            )
        return found, left_out

    def until(self, cohort: Cohort, request: Request) -> float:
        until = cohort.reading.unit.horizon(self.fit_until, "fit_until")
        if until == "auto":
            raise InputError(f"{option('fit_until')} must be a time.")
        beyond = [
            each
            for each in request.horizons
            if isinstance(each, float) and each > (until or math.inf)
        ]
        if beyond and (request.needs_risks or cohort.competing):
            raise InputError(
                f"Models that are fitted until {until:g} have no risks by {beyond[0]:g}. Give a "
                f"later {option('fit_until')}."
            )
        return math.inf if until is None else until

    def train(
        self, table: Data, outcomes: Censored, windows: Sequence[Window], until: float
    ) -> Training:
        require_events(outcomes.cohort, until)
        horizons, origin = np.array([each.time for each in windows]), windows[-1].since
        grid = Grid.of(outcomes.cohort, horizons, origin, until)
        return Training(self.specified, table, outcomes, grid, self.turned, self.seed)


def by_cross_validation(
    plan: Plan, table: Data, folds: int | str, repeats: int | None, progress: bool
) -> tuple[Analysis, FittedModels]:
    """Every imputed copy has the first one's horizons, seed and number of splits."""
    if np.ndim(folds):
        raise InputError(f"{option('folds')} takes a number, or the name of a column.")
    own_folds = folds if isinstance(folds, str) else None
    if own_folds and repeats not in (None, 1):
        raise InputError(f"The folds of {own_folds} are one split, so drop {option('repeats')}.")
    copies, left_out = plan.read(table, folds=own_folds)
    request, roles = plan.request_for(copies[0][1]), plan.roles._replace(folds=folds)
    until, windows = plan.until(copies[0][1], request), list[Window]()
    trainings, validations, sources, judged = [], [], [], []
    for data, as_read in copies:
        check_request(as_read, request)
        cohort = Censored.of(as_read, roles, request).cohort
        outcomes = Censored(
            Prepared(cohort._replace(fold=None), request.method.ipcw, request.workers), roles
        )
        require_events(cohort, until)
        windows = windows or outcomes.windows(request, until)
        splits: Any = random_folds(cohort, folds, plan.seed)  # type: ignore[arg-type]
        if cohort.fold is not None:
            check_own_folds(cohort, cohort.fold[0], str(own_folds))
            splits, repeats = cohort.fold, 1
        trainings.append(plan.train(data, outcomes, windows, until))
        tasks, show = tasks_of(request, windows), _Progress(repeats, progress)
        found = cross_validate(
            outcomes.prepared, trainings[-1].models, tasks, request, splits, repeats, show
        )
        validations.append(found)
        sources.append(CrossValidated(outcomes, found.splits, found.borderline))
        judged.append(Judged(data, found.splits[0], own_folds))
        repeats = len(found.splits)
    by_task = list(zip(*(each.fits for each in validations), strict=True))
    fits = [pooled(each) if len(each) > 1 else each[0] for each in by_task]
    analysis = Analysis(Imputed.of(sources, roles.imputation, left_out), request, windows, fits)
    by_split = list(np.mean([each.by_split for each in validations], axis=0))
    return analysis, FittedModels(plan.specified, trainings, judged, by_split, until, request.level)


def on_second_cohort(plan: Plan, table: Data, second: Data) -> tuple[Analysis, FittedModels]:
    """Each cohort has the weights, clusters and imputations that it has a column for.

    The second need have no competing event, and the first no fixed score or subgroup.
    """

    def lacking(data: Data, other: Data) -> dict[str, Any]:
        columns = {role: getattr(plan.roles, role) for role in ("weights", "cluster", "imputation")}
        return {
            role: None
            for role, name in columns.items()
            if name not in data.names and name in other.names
        }

    absent = lacking(second, table) | {"competing": _codes_present(plan.roles, second)}
    seconds, left_out = plan.read(second, **absent)
    scores = {
        k: v for k, v in named(plan.scores).items() if isinstance(v, str) and v in table.names
    }
    higher = {name: "survival" for name, turn in plan.turned.items() if turn and name in scores}
    first_absent = lacking(table, second) | {"by": None}
    firsts, first_left_out = plan._replace(scores=scores, higher=higher).read(table, **first_absent)
    if len(firsts) > 1 < len(seconds) != len(firsts):
        raise InputError(
            f"The cohorts have {len(firsts)} and {len(seconds)} imputations. Give as many of each."
        )

    request = plan.request_for(seconds[0][1])
    targets = [
        (data, Censored.of(each, plan.roles._replace(**absent), request)) for data, each in seconds
    ]
    require_events(targets[0][1].cohort, math.inf)
    until = plan.until(firsts[0][1], request)
    windows = targets[0][1].windows(request, min(until, np.nanmax(firsts[0][1].time)))
    trainings = [
        plan.train(
            data, Censored.of(each, plan.roles._replace(**first_absent), request), windows, until
        )
        for data, each in firsts
    ]
    sources, judged = [], []
    for _, training, (data, target) in zip(
        range(max(len(firsts), len(seconds))), cycle(trainings), cycle(targets)
    ):
        target.check(request)
        scored = training.on(data, target)
        sources.append(HeldOut(scored, training.outcomes.cohort.subjects))
        judged.append(Judged(data, scored.cohort))
    source = Imputed.of(sources, plan.roles.imputation, left_out or first_left_out)
    fitted = FittedModels(plan.specified, trainings, judged, [], until, request.level)
    return Analysis(source, request, windows), fitted


def _codes_present(roles: Roles, data: Data) -> Any:
    """Those of the competing events that occur in this table."""
    if roles.competing is None:
        return None
    found = {meaning(each) for each in as_labels(roles.event, data.column(roles.event)).labels}
    codes = np.atleast_1d(np.array(roles.competing, object)).tolist()
    labels = data.labels(roles.event)
    return [
        each for each in codes if meaning(code_of(roles.event, labels, each, "competing")) in found
    ]


class _Progress:
    def __init__(self, repeats: int | None, wanted: bool) -> None:
        self._of, self._wanted, self._last = (
            repeats or f"at most {MOST_SPLITS}",
            wanted,
            monotonic(),
        )

    def __call__(self, done: int) -> None:
        if self._wanted and monotonic() - self._last > QUIET_SECONDS:
            print(f"deltac: split {done} of {self._of}", file=sys.stderr, flush=True)
            self._last = monotonic()
