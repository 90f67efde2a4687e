"""Each cell's population values: the true measure, Harrell's limit B, and Proposition 1's sides."""

from collections.abc import Iterator, Sequence

import numpy as np

from deltac.errors import ConfigError
from deltac.estimators.arrays import Floats
from deltac.simulation.cells import Cell, Columns, Truth, short_name
from deltac.simulation.models import find, require
from deltac.simulation.survival import quadrature
from deltac.simulation.survival.censoring import UNCENSORED_AT, find_law
from deltac.simulation.survival.curve import curve_of
from deltac.simulation.survival.models import MODELS
from deltac.simulation.survival.quadrature import PairCounts
from deltac.simulation.survival.solve import solve
from deltac.simulation.survival.subjects import censored, censoring_times

_SCRAMBLES, _LOG2_POINTS = 8, 17  # 2²⁰ points, in independent sets whose spread gives the error
_PERCENT_TOLERANCE = 0.05
_PROFILE_BINS = 32


def truths(cells: Sequence[Cell]) -> Iterator[Truth]:
    """For cells that share their model, parameters, measure and any fixed horizon."""
    from deltac.simulation.survival.library import described  # loads numba

    first = cells[0]
    model, horizon = find(first.model, MODELS), first.fixed_horizon
    parameters = solve(model, first)
    points = quadrature.sobol(len(model.required) + 1, _LOG2_POINTS, range(_SCRAMBLES))
    columns, spare = quadrature.population(model, parameters, points, first)
    counts = quadrature.true_pairs(columns, first) if first.measure == "c" else None
    values = (
        quadrature.c_indices(counts, horizon) if counts else quadrature.true_values(columns, first)
    )
    require(
        all(np.isfinite(each).all() for each in values.values()),
        "The measure has no true value: the horizon needs events before it, at distinct times"
        + ("." if counts else ", and subjects who outlast it."),
    )
    shared = described(Truth(parameters), first.measure)._replace(
        own_censoring_pct=100 * float(np.mean(columns.get("event", 1) == 0)),
        values={score: float(each.mean()) for score, each in values.items()},
        details={score: {"true_c_error": _error(each)} for score, each in values.items()},
        curve=counts and curve_of(counts),
    )
    for cell in cells:
        scale, percent, end = _censoring(cell, columns, spare)
        truth, seen = (
            shared._replace(censoring_scale=scale, censoring_pct=percent),
            censored(columns, end),
        )
        require(
            np.isfinite(seen["time"]).all(),
            "some subjects have no event, so each needs a finite censoring time. 0% is impossible.",
        )
        events = seen["time"][0][seen["event"][0] & (seen["time"][0] <= horizon)]
        if len(events):
            ends = np.quantile(events, [1 / 3, 2 / 3, 1], method="inverted_cdf")
            truth = truth._replace(period_ends=ends.tolist())
        if counts and "entry" not in columns:  # no limit is derived under delayed entry
            truth = _with_limits(truth, cell, columns, seen, counts)
        yield truth


def _error(by_scramble: Floats) -> float:
    return float(by_scramble.std(ddof=1) / _SCRAMBLES**0.5)


def _censoring(
    cell: Cell, columns: Columns, spare: Floats
) -> tuple[float | None, float, Floats | None]:
    """The law's scale, the percentage that it censors, and the censoring times."""
    if cell.censoring == "none":
        return None, 0.0, None
    unit_time = censoring_times(
        find_law(cell.censoring),
        columns,
        lambda k: np.random.default_rng(k).random(spare.shape) if k else spare,
        cell.censoring_options or {},
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        break_even = np.fmax(columns["time"] / unit_time, 0)  # censored at any scale below this
    if scale := cell.censoring_scale:
        return scale, round(100 * float(np.mean(break_even > scale)), 2), scale * unit_time
    scale = _scale(break_even, cell)
    return scale, cell.censoring_pct, scale * unit_time


def _scale(break_even: Floats, cell: Cell) -> float:
    upper = np.quantile(break_even, 1 - cell.censoring_pct / 100, method="inverted_cdf")
    lower = break_even.max(where=break_even < upper, initial=0)  # far below, if times are tied
    scales = [float(scale) for scale in (upper, lower) if 0 < scale < np.inf]
    reached = {scale: 100 * np.mean(break_even > scale) for scale in scales}
    for scale, percent in reached.items():
        if abs(percent - cell.censoring_pct) <= _PERCENT_TOLERANCE:
            return scale
    nearest = " or ".join(f"{p:.4g}%" for p in reached.values() if p == 0 or 1 <= p <= 99)
    raise ConfigError(
        f"{short_name(cell.censoring)} censoring cannot reach {cell.censoring_pct:g}% in this "
        f"model. Choose another law{f', or the nearest level: {nearest}' if nearest else ''}."
    )


def _with_limits(
    truth: Truth, cell: Cell, columns: Columns, seen: Columns, counts: PairCounts
) -> Truth:
    """Harrell's limit, and the side of equation (8): the share of concordant pairs that is seen."""
    compared, chance = _harrells_pairs(cell, columns, seen, counts, truth.censoring_scale)
    weight = chance * (compared.time <= cell.fixed_horizon)
    pairs, concordant = compared.totals(weight)
    _, all_concordant = counts.totals(counts.time <= cell.fixed_horizon)
    details = {score: dict(each) for score, each in truth.details.items()}
    for score, own in details.items():
        for name, whole in ("limit_c", pairs), ("seen", all_concordant[score]):
            with np.errstate(invalid="ignore"):
                share = concordant[score] / whole
            own |= {name: float(share.mean()), f"{name}_error": _error(share)}
    profile = _profile(counts, weight) if compared is counts else None
    return truth._replace(details=details, profile=profile)


def _harrells_pairs(
    cell: Cell, columns: Columns, seen: Columns, counts: PairCounts, scale: float | None
) -> tuple[PairCounts, Floats]:
    """The pairs that Harrell's C can compare, and for each event the chance that it does."""
    if columns.keys().isdisjoint({"event", "cause"}):
        if scale is None:
            return counts, np.ones(counts.time.shape)
        if uncensored := UNCENSORED_AT.get(cell.censoring):  # both must stay to the earlier event
            return counts, uncensored(counts.time / scale, **cell.censoring_options or {}) ** 2
    return quadrature.pairs_of(seen, cell), np.ones(counts.time.shape)


def _profile(counts: PairCounts, weight: Floats) -> dict[str, list[float]]:
    """By quantile of the earlier event's time: each score's concordance, and the share of pairs."""

    def by_bin(values: Floats) -> Floats:
        return values.reshape(_SCRAMBLES, _PROFILE_BINS, -1).sum(axis=(0, 2))

    pairs, seen = by_bin(counts.pairs), by_bin(weight * counts.pairs)
    with np.errstate(invalid="ignore"):
        return {
            "quantile": ((np.arange(_PROFILE_BINS) + 0.5) / _PROFILE_BINS).tolist(),
            **{f"c_{k}": (by_bin(each) / pairs).tolist() for k, each in counts.concordant.items()},
            "share": (seen / seen.sum()).tolist(),
        }
