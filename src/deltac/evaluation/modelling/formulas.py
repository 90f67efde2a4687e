"""The terms of a formula, through formulaic. Only arithmetic and known functions are ever run."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.algos import tokenize
from formulaic.parser.types import Token
from formulaic.transforms import basis_spline, stateful_transform

from deltac.errors import DeltacError, FitError, InputError, suggestion
from deltac.estimators.arguments import levels_of
from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.design_matrix import MAX_COVARIATES
from deltac.estimators.inputs import shown_value
from deltac.estimators.models.terms import Terms
from deltac.estimators.survival.cohort import Cohort


@stateful_transform
def _b_spline(x: Any, _state: Any = None, **options: Any) -> Any:
    """A held-out row may lie beyond the training rows, which formulaic's own refuses."""
    return basis_spline(x, **{"extrapolation": "extend"} | options, _state=_state)


_ADDED = {"bs": _b_spline, "sqrt": np.sqrt, "abs": np.abs, "log1p": np.log1p}
_FROM_NUMPY = "log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "minimum", "maximum"
FUNCTIONS = [
    *("cr", "cc", "poly", "log", "log2", "log10", "exp", "center", "scale", "I", "C", *_ADDED),
    *(f"np.{name}" for name in _FROM_NUMPY),
]
_FROM_R = dict.fromkeys(["factor", "as.factor"], "Write C(stage).")
_FROM_R |= dict.fromkeys(["ns", "rcs", "pspline"], "Write cr(age, df=3).")
_HARMLESS = (
    *(ast.Constant, ast.BinOp, ast.UnaryOp, ast.Compare, ast.List, ast.Tuple, ast.keyword),
    *(ast.operator, ast.unaryop, ast.cmpop, ast.Load, ast.Name),
)
_TEXT = r"""'[^']*'|"[^"]*\""""
_WORD = r"(?<![\w.])[^\W\d][\w.]*+(?!\s*(?:\(|=[^=]))"  # but no function or keyword argument
_COLUMN = re.compile(rf"{_TEXT}|`(?P<quoted>[^`]*)`|(?P<bare>{_WORD})|\^")
_GRAMMAR = {"True", "False", "None", "in"}


class ModelFormula:
    """formulaic sees each column as _0_, _1_, …, so that any name will do and none is run."""

    def __init__(self, text: str) -> None:
        self._text, self.columns = text, list[str]()
        with self.explained():
            aliased = f"{_COLUMN.sub(self._aliased, text)} + 1"
            if any(
                each.kind is Token.Kind.OPERATOR and "**" in each.token
                for each in tokenize(aliased)
            ):
                raise InputError(
                    f"In {text!r}, a bare power would be no power. Write I(age ** 2) for a square, "
                    "or a * b for an interaction."
                )
            self.parsed: Any = Formula(aliased)
            if not isinstance(self.parsed, SimpleFormula):
                raise InputError(
                    f"Give only the covariates' side of {text!r}, as in 'age + log(bmi)'."
                )
            for factor in (factor for term in self.parsed for factor in term.factors):
                self._check(ast.parse(factor.expr, mode="eval").body)
        if not self.columns:
            raise InputError(f"The formula {text!r} names no column.")

    def alias(self, column: str) -> str:
        return f"_{self.columns.index(column)}_"

    def spelt_out(self, text: str) -> str:
        """With the columns' names in place of their aliases."""
        names = {self.alias(column): column for column in self.columns}
        return re.sub(r"\b_\d+_\b", lambda alias: names.get(alias[0], alias[0]), text)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                warnings.simplefilter("error", DataMismatchWarning)
                yield
        except DeltacError:
            raise
        except (FormulaicError, SyntaxError, ValueError, DataMismatchWarning) as error:
            cause = self.spelt_out(str(error).partition("\n")[0])
            raise FitError(f"The formula {self._text!r} cannot be used: {cause}") from None

    def _aliased(self, found: re.Match[str]) -> str:
        if found[0] == "^":  # as in R
            return "**"
        column = found["quoted"] or found["bare"]
        if column is None or found["bare"] in _GRAMMAR:
            return found[0]
        if column not in self.columns:
            self.columns.append(column)
        return self.alias(column)

    def _check(self, node: ast.AST) -> None:
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            if (function := self.spelt_out(ast.unparse(children.pop(0)))) not in FUNCTIONS:
                fix = _FROM_R.get(function) or suggestion(function, FUNCTIONS)
                raise InputError(f"A formula cannot call {function}. {fix}")
        elif not isinstance(node, _HARMLESS):
            raise InputError(
                f"A formula cannot hold {self.spelt_out(ast.unparse(node))}. If that is a column, "
                "put it in backticks."
            )
        for child in children:
            self._check(child)


class FormulaTerms(Terms):
    """Knots, centres and scales are learnt from the rows that a model is fitted to."""

    def __init__(self, cohort: Cohort, columns: Sequence[str], formula: str) -> None:
        self._formula = ModelFormula(formula)
        super().__init__(cohort, columns)

    def _build(self) -> tuple[list[str], Floats]:
        self._table = self._frame({name: each.values for name, each in self.covariates.items()})
        with self._formula.explained():
            matrix = self._formula.parsed.get_model_matrix(
                self._table, _ADDED, output="numpy", na_action="ignore"
            )
        self._spec, names = matrix.model_spec, list(matrix.model_spec.column_names)
        if len(names) - 1 > MAX_COVARIATES:
            raise InputError(
                f"The model has {len(names) - 1:,} terms; the limit is {MAX_COVARIATES}."
            )
        self.learnt, self._kept = bool(self._spec.transform_state), list(range(1, len(names)))
        self._kept = [self._kept[k] for k in _independent(self._terms(matrix), names[1:])]
        names = [re.sub(r"\[T\.(.*?)(\.0)?\]", r"=\1", names[k]) for k in self._kept]
        return list(map(self._formula.spelt_out, names)), self._terms(matrix)

    def learnt_from(self, rows: Flags) -> Floats:
        with self._formula.explained():
            afresh = self._spec.update(transform_state={})
            trained = afresh.get_model_matrix(self._table[rows], _ADDED).model_spec
            matrix = trained.get_model_matrix(self._table, _ADDED)
        return self._terms(matrix)

    def of(self, other: Cohort) -> Floats:
        table = self._frame({name: self._in_own_codes(name, other) for name in self.covariates})
        with self._formula.explained():
            matrix = self._spec.get_model_matrix(table, _ADDED)
        return self._terms(matrix)

    def _frame(self, values: dict[str, Any]) -> pd.DataFrame:
        columns = {}
        for name, (own, labels) in self.covariates.items():
            columns[name] = values[name][0]
            if labels is not None:
                levels = levels_of(own[0])
                words = [shown_value(labels[code]) for code in levels]
                columns[name] = pd.Categorical(columns[name], levels).rename_categories(words)
        return pd.DataFrame(columns).rename(columns=self._formula.alias)

    def _terms(self, matrix: Any) -> Floats:
        x = np.ascontiguousarray(np.asarray(matrix, np.float64).T[self._kept])
        if (faults := (~np.isfinite(x)).sum(axis=1)).any():
            term = self._formula.spelt_out(self._spec.column_names[self._kept[faults.argmax()]])
            raise InputError(f"{term} is not a finite number in {faults.max():,} rows.")
        return x


def _independent(x: Floats, names: list[str]) -> list[int]:
    """A cubic spline's columns add up to 1, and a Cox model has no place for a constant."""
    covariance, kept = np.atleast_2d(np.cov(x)), list[int]()
    for k, name in enumerate(names):
        if re.search(r"\bc[rc]\(", name):
            spread = np.sqrt(np.diag(covariance)[kept]) + 1e-300
            between, among = covariance[kept, k] / spread, covariance[np.ix_(kept, kept)]
            explained = between @ np.linalg.lstsq(among / np.outer(spread, spread), between)[0]
            if explained >= (1 - 1e-9) * covariance[k, k]:
                continue
        kept.append(k)
    return kept
