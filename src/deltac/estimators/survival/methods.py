"""The methods for a censored cohort, by name."""

from functools import partial
from typing import Any

from deltac.errors import InputError
from deltac.estimators.inputs import check_choice, check_count
from deltac.estimators.names import SWITCHES
from deltac.estimators.request import Method
from deltac.estimators.survival.variance.bootstrap import bootstrap
from deltac.estimators.survival.variance.derivatives import analytic
from deltac.estimators.survival.variance.jackknife import jackknife
from deltac.estimators.survival.variance.kang import kang
from deltac.estimators.survival.variance.perturbation import perturbation

SURVIVAL_METHODS = {
    method.name: method
    for method in (
        Method("harrell_kang", kang, ipcw=False, serves_designs=False),
        Method("harrell_jackknife", jackknife, ipcw=False, jackknife=True),
        Method("harrell_bootstrap", bootstrap, ipcw=False, serves_designs=False, draws=1000),
        Method("ipcw_analytic", analytic),
        Method("ipcw_perturbation", perturbation, serves_designs=False, draws=1000),
        Method("ipcw_jackknife", jackknife, jackknife=True),
    )
}


def jackknife_method(ipcw: bool) -> Method:
    """The one that serves every design."""
    return SURVIVAL_METHODS["ipcw_jackknife" if ipcw else "harrell_jackknife"]


def read_method(name: str, draws: int = 1000, seed: int = 0, **switches: Any) -> Method:
    check_choice("method", name, SURVIVAL_METHODS)
    for switch, on in switches.items():
        owners = [owner for owner, own in SWITCHES.items() if switch in own]
        if not owners:
            raise TypeError(f"unexpected keyword argument {switch!r}")
        if on and name not in owners:
            raise InputError(f"{switch} belongs to {owners[0]}, not to {name}.")
    method: Any = SURVIVAL_METHODS[name]
    if not method.draws:
        return method
    check_count("draws", draws, 2, 100_000)
    check_count("seed", seed, 0)
    options = {"draws": draws, "seed": seed} | {
        switch: True for switch in switches if switches[switch]
    }
    return method._replace(variance=partial(method.variance, **options), draws=int(draws))
