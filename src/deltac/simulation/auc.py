"""The AUC study: two tests on clustered units, of which only some clusters are verified.

The design is this project's own. That of Wu (2021) was not available.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.names import DIAGNOSTIC_LABELS
from deltac.simulation.cells import Cell, Columns, Truth, wanted_value
from deltac.simulation.kinds import Batch, Estimates, Kind, Method
from deltac.simulation.models import normal_pair, require
from deltac.simulation.targets import Target, scores_of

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


def try_out(cell: Cell) -> list[str]:
    given = all(wanted_value(value) is None for value in cell.parameters.values())
    require(given, "solve is for survival models. Set auc_x and auc_y.")
    require({*scores_of(cell.targets)} <= {"x", "y"}, "targets: this model has the scores x and y.")
    return list(two_phase_clusters(np.full((1, UNIFORMS), 0.5), **cell.parameters))


def truths(cells: Sequence[Cell]) -> Iterator[Truth]:
    for cell in cells:
        aucs = {score: cell.parameters[f"auc_{score}"] for score in "xy"}
        yield Truth(cell.parameters, values=aucs, measure_label="AUC")


def draw(cell: Cell, truth: Truth, replicates: range) -> Columns:
    """The units of all the replicates, end to end."""
    uniforms = cell.uniforms(replicates, cell.n * UNIFORMS).reshape(-1, UNIFORMS)
    units = two_phase_clusters(uniforms, **truth.parameters)
    row = units["cluster"] // cell.n
    return units | {"row": row, "cluster": units["cluster"] - row * cell.n}


def tidy(units: Columns) -> Columns:
    truth = np.where(units["verified"], units["diseased"], np.nan)
    return {"truth": truth} | {name: units[name] for name in ("x", "y", "cluster", "probability")}


def _method(label: str, variance: str, weighted: bool = True) -> Method:
    def analyse(batch: Batch, targets: Sequence[Target]) -> list[Estimates]:
        from deltac.simulation.auc_methods import estimate  # loads numba

        return estimate(batch, targets, variance, weighted)

    return Method(label, analyse, nanoseconds=lambda options: 80)


AUC = Kind(
    name="auc",
    size_key="clusters",
    own_keys=frozenset({"clusters"}),
    measure="auc",
    targets=(Target("x", rival="y"),),
    models={"two_phase_clusters": two_phase_clusters},
    methods={name: _method(label, name) for name, label in DIAGNOSTIC_LABELS.items()}
    | {"complete_case": _method("Complete cases, cluster variance", "cluster", weighted=False)},
    nanoseconds_to_draw=60,
    batch_size=1 << 14,
    try_out=try_out,
    truths=truths,
    draw=draw,
    analyse=lambda batch, method, analysis: method.analyse(batch, analysis.targets),
    tidy=tidy,
)
