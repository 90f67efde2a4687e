"""The measures, one to a file."""

from numbers import Real
from typing import Any

from deltac.errors import InputError, option
from deltac.estimators.inputs import check_choice
from deltac.estimators.measure import Measure
from deltac.estimators.measures.auc import AreaUnderCurve
from deltac.estimators.measures.brier import Brier, ScaledBrier
from deltac.estimators.measures.c_index import CIndex
from deltac.estimators.measures.calibration_slope import CalibrationSlope
from deltac.estimators.measures.net_benefit import NetBenefit
from deltac.estimators.measures.observed_expected import ObservedOverExpected

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in (
        CIndex(),
        AreaUnderCurve(),
        Brier(),
        ScaledBrier(),
        ObservedOverExpected(),
        CalibrationSlope(),
        NetBenefit(),
    )
}


def read_measures(given: Any, threshold: float | None, timed: bool = True) -> list[Measure]:
    """From a name, several, or "all" that these options and this kind of data allow."""
    names = list(dict.fromkeys(given)) if isinstance(given, list | tuple) else [given]
    for name in names or [None]:
        check_choice("measure", name, [*MEASURES, "all"])
    if "all" in names:
        names = [
            name
            for name, each in MEASURES.items()
            if (timed or each.at_a_time) and (threshold is not None or not each.needs_threshold)
        ]
    measures = [MEASURES[name] for name in names]
    takers = [each.name for each in measures if each.needs_threshold]
    if takers and not (isinstance(threshold, Real) and 0 < threshold < 1):
        raise InputError(
            f"{option('measure', takers[0])} needs the risk from which one would treat, between 0 "
            f"and 1, such as {option('threshold', 0.2)}."
        )
    if threshold is not None and not takers:
        raise InputError(f"{option('threshold')} goes with {option('measure', 'net_benefit')}.")
    return measures
