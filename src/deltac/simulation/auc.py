"""The AUC study: two tests on clustered units, of which only some clusters are verified.

The design is this project's own. That of Wu (2021) was not available.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.names import DIAGNOSTIC_LABELS
from deltac.simulation.cells import Cell, Columns, Truth, wanted_difference
from deltac.simulation.kinds import ACCURACIES, Batch, Kind, Method
from deltac.simulation.models import normal_pair, require

SMALLEST, LARGEST = 2, 6  # units in a cluster
UNIFORMS = 5 + 3 * LARGEST  # for each cluster


def two_phase_clusters(
    uniforms: Floats,
    rho_disease: float = 0.5,
    rho_test: float = 0.5,
    prevalence: float = 0.3,
    auc_x: float = 0.8,
    auc_y: float = 0.8,
    rho_xy: float = 0.5,
) -> Columns:
    """From clusters × UNIFORMS, one entry for each unit, cluster by cluster.

    Disease comes from an exchangeable latent normal, and a result is μ·disease plus exchangeable
    noise, so that its AUC is Φ(μ/√2). A cluster is verified with probability 0.2, 0.5 or 0.9 as its
    highest x is below 1, from 1 to 2, or above 2.
    """
    from scipy.special import ndtr, ndtri  # slow to import, and most jobs never need it

    require(
        0 <= rho_disease < 1 and 0 <= rho_test < 1, "rho_disease and rho_test must be in [0, 1)."
    )
    require(-1 < rho_xy < 1, "rho_xy must lie between −1 and 1.")
    require(
        all(0 < p < 1 for p in (prevalence, auc_x, auc_y)), "prevalence and AUCs must be in (0, 1)."
    )
    u_size, u_verify, u_risk, u_x, u_y = uniforms[:, :5].T
    size = SMALLEST + (u_size * (LARGEST - SMALLEST + 1)).astype(np.intp)
    cluster, first = np.repeat(np.arange(len(size)), size), size.cumsum() - size
    slot = cluster * UNIFORMS + 5 + np.arange(len(cluster)) - first[cluster]
    own_risk, own_x, own_y = (uniforms.take(slot + k * LARGEST) for k in range(3))

    risk = ndtr((ndtri(prevalence) - rho_disease**0.5 * ndtri(u_risk)) / (1 - rho_disease) ** 0.5)
    diseased = own_risk < risk[cluster]
    noise_x, other_noise = (
        rho_test**0.5 * shared[cluster] + (1 - rho_test) ** 0.5 * own
        for shared, own in zip(normal_pair(u_x, u_y), normal_pair(own_x, own_y), strict=True)
    )
    noise_y = rho_xy * noise_x + (1 - rho_xy**2) ** 0.5 * other_noise
    x = 2**0.5 * ndtri(auc_x) * diseased + noise_x
    y = 2**0.5 * ndtri(auc_y) * diseased + noise_y

    above_1, above_2 = (np.bincount(cluster, x > cut) > 0 for cut in (1, 2))
    probability = np.array([0.2, 0.5, 0.9])[above_1 * 1 + above_2]
    return {
        "cluster": cluster,
        "probability": probability[cluster],
        "verified": (u_verify < probability)[cluster],
        "diseased": diseased,
        "x": x,
        "y": y,
    }


def try_out(cell: Cell) -> str:
    given = all(wanted_difference(value) is None for value in cell.parameters.values())
    require(given, "solve is for survival models. Set auc_x and auc_y.")
    two_phase_clusters(np.full((1, UNIFORMS), 0.5), **cell.parameters)
    return ""


def truths(cells: Sequence[Cell]) -> Iterator[Truth]:
    for cell in cells:
        aucs = {f"true_c_{score}": cell.parameters[f"auc_{score}"] for score in "xy"}
        yield {"parameters": cell.parameters, **aucs}


def draw(cell: Cell, truth: Truth, replicates: range) -> Columns:
    """The units of all the replicates, end to end."""
    uniforms = cell.uniforms(replicates, cell.n * UNIFORMS).reshape(-1, UNIFORMS)
    units = two_phase_clusters(uniforms, **truth["parameters"])
    row = units["cluster"] // cell.n
    return units | {"row": row, "cluster": units["cluster"] - row * cell.n}


def _verified_units(batch: Batch) -> Columns:
    """Replicates × units, padded with units that are never verified."""
    data = batch.data
    verified = np.flatnonzero(data["verified"])
    per_row = np.bincount(data["row"][verified], minlength=data["row"][-1] + 1)
    filled = np.arange(max(per_row.max(), 1)) < per_row[:, None]
    padded = {}
    for name in "diseased", "cluster", "probability", "x", "y":
        padded[name] = np.full(
            filled.shape, np.inf if name == "probability" else 0, data[name].dtype
        )
        padded[name][filled] = data[name][verified]
    return padded | {"cluster": padded["cluster"].astype(np.uint32)}


def _estimate(batch: Batch, variance: str, weighted: bool = True) -> Columns:
    from deltac.estimators.auc.methods import DIAGNOSTIC_METHODS, AucErrors  # these load numba
    from deltac.estimators.auc.placements import Units
    from deltac.estimators.inference import Difference
    from deltac.estimators.scales import LOGIT

    method, data = DIAGNOSTIC_METHODS[variance], batch.once("units", lambda: _verified_units(batch))
    weight = 1 / data["probability"] if weighted else np.isfinite(data["probability"]) * 1.0
    units = Units(data["diseased"], data["cluster"], weight, batch.cell.n)
    units = units if method.serves_designs else units.each_alone()
    fit = batch.once(
        (weighted, method.serves_designs),
        lambda: AucErrors.of(units, [data["x"], data["y"]], method),
    )._replace(method=method)
    (x, y), (of_x, of_delta) = fit.estimates, fit([(0,), (0, 1)])
    test, se_x = Difference(x - y, of_delta.se, of_delta.df, 1.0), of_x.se
    columns = {name: getattr(test, name) for name in ("delta", "se", "df", "pvalue")}
    columns |= LOGIT.interval(x, se_x, of_x.df, fit.counts.disjoint_pairs, 0.95)._asdict()
    accuracy = _accuracy_covered(batch, units, data["x"]) if variance == "cluster_jackknife" else {}
    return columns | accuracy | {"c_x": x, "c_y": y, "se_x": se_x}


def _accuracy_covered(batch: Batch, units: Any, x: Floats) -> Columns:
    """At the cut-off halfway between the classes' means, where both shares are truly equal."""
    from deltac.estimators.auc.methods import KNOWN
    from deltac.estimators.auc.verified import Verified
    from deltac.estimators.measures import MEASURES
    from deltac.estimators.measures.accuracy import accuracy
    from deltac.estimators.scales import LOGIT

    cutoff = NormalDist().inv_cdf(batch.truth["true_c_x"]) / 2**0.5
    truth, known, covered = NormalDist().cdf(cutoff), Verified(units, KNOWN), {}
    shares = (accuracy(known, x >= cutoff, name) for name in ACCURACIES)
    fit = known.fit(MEASURES["auc"], shares, jackknife=True)
    for k, name in enumerate(ACCURACIES):
        (error,) = fit.errors([(k,)])
        low, high = LOGIT.interval(fit.estimates[k], error.se, error.df, fit.trials[k], 0.95)
        covered[f"{name}_covered"] = np.where(
            np.isnan(low), np.nan, (low <= truth) & (truth <= high)
        )
    return covered


def tidy(units: Columns) -> Columns:
    truth = np.where(units["verified"], units["diseased"], np.nan)
    return {"truth": truth} | {name: units[name] for name in ("x", "y", "cluster", "probability")}


def _method(label: str, variance: str, weighted: bool = True) -> Method:
    analyse = partial(_estimate, variance=variance, weighted=weighted)
    return Method(label, analyse, nanoseconds=lambda options: 80)


_SURVIVAL_COLUMNS = (
    *(
        "censoring",
        "censoring_pct",
        "horizon",
        "horizon_rule",
        "own_horizon",
        "mean_horizon",
        "unseen_pct",
    ),
    *("time_resolution", "orientation", "refit_cox", "lagged_hazard", "limit_c_x", "limit_c_y"),
    *("published_table", "cause", "hypothesis"),
)
_C_COLUMNS = "{}_x", "{}_y", "{}_x_mcse", "{}_y_mcse", "true_{}_x", "true_{}_y"

AUC = Kind(
    name="auc",
    sources=("estimators/**/*.py",),
    size_key="clusters",
    own_keys=frozenset({"clusters"}),
    measure="auc",
    models={"two_phase_clusters": two_phase_clusters},
    methods={name: _method(label, name) for name, label in DIAGNOSTIC_LABELS.items()}
    | {"complete_case": _method("Complete cases, cluster variance", "cluster", weighted=False)},
    nanoseconds_to_draw=60,
    batch_size=1 << 14,
    estimate="c_x",
    se="se_x",
    summary_file="auc_summary",
    summary_names={
        "n": "clusters",
        **{name.format("c"): name.format("auc") for name in _C_COLUMNS},
        **dict.fromkeys(_SURVIVAL_COLUMNS),
    },
    try_out=try_out,
    truths=truths,
    draw=draw,
    analyse=lambda batch, method, analysis: method.analyse(batch, **analysis.options),
    tidy=tidy,
)
