"""Every model, fitted to one cohort."""

from collections.abc import Sequence

import pandas as pd

from deltac.errors import InputError, option
from deltac.estimators.curves import Prediction
from deltac.estimators.models.absolute_risks import Grid
from deltac.estimators.models.cox import CoxModel
from deltac.estimators.models.terms import Terms
from deltac.estimators.survival.cohort import Cohort
from deltac.evaluation.data import Data
from deltac.evaluation.modelling.learners import Learner
from deltac.evaluation.modelling.specification import Specification
from deltac.evaluation.sources.censored import Censored


class Training:
    def __init__(
        self,
        specified: Sequence[Specification],
        table: Data,
        outcomes: Censored,
        grid: Grid,
        turned: dict[str, bool],
        seed: int,
    ) -> None:
        self.outcomes, self._specified, cohort = outcomes, specified, outcomes.cohort
        self.models: dict[str, CoxModel | Learner] = {}
        for each in specified:
            if each.learner is not None:
                x = _frame(table, cohort, each)
                self.models[each.name] = Learner(each, x, cohort, grid, turned[each.name], seed)
            elif turned[each.name]:
                raise InputError(
                    f"{option('higher')} cannot turn {each.name}: a Cox model predicts risk."
                )
            else:
                self.models[each.name] = CoxModel(
                    each.name, _terms(cohort, each), outcomes.prepared, grid
                )

    @property
    def cox(self) -> dict[str, CoxModel]:
        return {name: model for name, model in self.models.items() if isinstance(model, CoxModel)}

    def in_sample(self) -> Censored:
        own: dict[str, Prediction] = {name: model.predict() for name, model in self.models.items()}
        return self.outcomes.scoring({**own, **self.outcomes.cohort.predictions})

    def on(self, table: Data, other: Censored) -> Censored:
        """A second cohort, with these models' predictions."""
        own: dict[str, Prediction] = {}
        for each in self._specified:
            model = self.models[each.name]
            if isinstance(model, CoxModel):
                own[each.name] = model.predict(other.cohort)
            else:
                own[each.name] = model.predict(_frame(table, other.cohort, each))
        return other.scoring({**own, **other.cohort.predictions})


def _terms(cohort: Cohort, specification: Specification) -> Terms:
    if specification.formula is None:
        return Terms(cohort, specification.covariates)
    from deltac.evaluation.modelling.formulas import FormulaTerms  # formulaic is slow to import

    return FormulaTerms(cohort, specification.covariates, specification.formula)


def _frame(table: Data, cohort: Cohort, specification: Specification) -> pd.DataFrame:
    """The covariates as the user has them."""
    assert cohort.row is not None
    columns = {name: table.column(name) for name in specification.covariates}
    return pd.DataFrame(columns).iloc[cohort.row[0]]
