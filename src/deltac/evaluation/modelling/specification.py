"""What a user may give as a model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from deltac.errors import InputError, listing, option
from deltac.estimators.survival.reading import Roles
from deltac.evaluation.data import Data, listed


class Specification(NamedTuple):
    name: str
    covariates: list[str]
    formula: str | None = None
    learner: Any = None  # None for Cox's model
    takes_gaps: bool = False  # a learner given alone sees to its own missing values

    @classmethod
    def read(cls, name: str, given: Any, table: Data, covariates: list[str]) -> "Specification":
        """`covariates` are for a learner that comes without its own."""
        paired = isinstance(given, tuple | list) and len(given) == 2 and hasattr(given[0], "fit")
        if isinstance(kind := given[0] if paired else given, type):
            raise InputError(f"Model {name} is a class. Give an instance: {kind.__name__}().")
        if paired:
            return cls(name, listed(given[1], "models"), learner=given[0])
        if hasattr(given, "fit"):
            if not covariates:
                raise InputError(
                    f"Name the covariates of model {name}, as ({type(given).__name__}(), "
                    f'["age", "sex"]) or in {option("covariates")}. Other columns may give the '
                    "outcome away."
                )
            return cls(name, covariates, learner=given, takes_gaps=True)
        if not isinstance(given, str | Sequence | pd.Index) or not len(given):
            raise InputError(f"Model {name} must be a list of covariates, a formula, or a learner.")
        if not isinstance(given, str) or given in table.names:
            return cls(name, listed(given, "models"))
        from deltac.evaluation.modelling.formulas import ModelFormula  # slow to import

        return cls(name, ModelFormula(given).columns, given)

    def check(self, roles: Roles) -> None:
        if outcomes := {roles.time, roles.event, roles.end} & set(self.covariates):
            raise InputError(
                f"Model {self.name} has the outcome, {min(outcomes)}, among its covariates."
            )
        if self.learner is not None and roles.entry:
            raise InputError(
                f"Model {self.name} cannot be given {option('entry')}; a Cox model can."
            )

    @property
    def in_words(self) -> str:
        kind = "Cox regression" if self.learner is None else type(self.learner).__name__
        return f"{self.name} ({kind} on {self.formula or listing(self.covariates, 100)})"
