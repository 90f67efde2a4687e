"""Find by simulation the sample size at which a method has a wanted power."""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from deltac.errors import ConfigError
from deltac.simulation import engine
from deltac.simulation.cells import MAX_N, MAX_REPLICATES, SMALLEST_N, Cell, Columns, Truth
from deltac.simulation.kinds import Analysis
from deltac.simulation.nulls import leads, null_holds

_SEARCH_REPLICATES, _CURVE_REPLICATES = 400, 2000
_FITTED, _ONLY_SHOWN = (0.6, 0.8, 1.0, 1.25, 1.55), (0.25, 2.0)  # multiples of the rough size
_NORMAL = NormalDist()
Run = Callable[[Cell, Truth, range, Sequence[Analysis]], list[Columns]]


def solve_size(cell: Cell, truth: Truth, analysis: Analysis, run: Run = engine.run) -> Truth:
    """With the size, its Monte Carlo error and the power curve. A failed replicate rejects nothing.

    The probit of the power is close to a line in √n, so a line through five sizes near a rough
    answer gives the answer.
    """
    assert cell.target_power is not None
    target = _NORMAL.inv_cdf(cell.target_power)
    rough = _rough_size(cell, truth, analysis, target, run)
    sizes = {multiple: _possible(multiple * rough) for multiple in (*_FITTED, *_ONLY_SHOWN)}
    curve = {
        n: _power(cell._replace(n=n), truth, analysis, _CURVE_REPLICATES, run)
        for n in sorted(set(sizes.values()))
    }
    fitted = sorted({sizes[multiple] for multiple in _FITTED})
    root, error = _crossing(np.sqrt(fitted), [curve[n] for n in fitted], target)
    if not (root > 0 and min(curve) <= root**2 <= max(curve)):
        raise _unreachable(cell, analysis, f"its power does not rise steadily near n = {rough:,}")
    percent = 100 * np.array(list(curve.values()))
    mcse = np.sqrt(percent * (100 - percent) / _CURVE_REPLICATES)
    points = {"n": list(curve), "power": percent.tolist(), "mcse": mcse.tolist()}
    solved = {"n": _possible(root**2), "n_mcse": 2 * root * error, "power_curve": points}
    return truth._replace(solved_size=solved)


def _power(cell: Cell, truth: Truth, analysis: Analysis, replicates: int, run: Run) -> float:
    """On replicates that no study reaches, so that the study's own check the answer."""
    numbers = range(MAX_REPLICATES, MAX_REPLICATES + replicates)
    target = next((each for each in analysis.targets if len(each.scores) == 2), analysis.targets[0])
    (found,) = run(cell, truth, numbers, [analysis._replace(targets=[target])])
    succeeded = ~found["failed"]
    if all(found["error"]):
        raise _unreachable(cell, analysis, f"it always fails. {found['error'][0].rstrip('.')}")
    if not succeeded.any():
        return 0.0
    if np.isnan(found["pvalue"]).all():
        raise _unreachable(cell, analysis, f"it gives no p-value for {target.name}")
    lead, true_lead = leads(found, truth, target)
    if null_holds(cell, truth, analysis, target, true_lead[succeeded].mean()):
        raise _unreachable(cell, analysis, "there is no true difference to detect")
    wrong = lead * true_lead < 0
    return float(np.mean(succeeded & (found["pvalue"] < 0.05) & ~wrong))


def _rough_size(cell: Cell, truth: Truth, analysis: Analysis, target: float, run: Run) -> int:
    """Step as if the test's statistic were normal, with a mean that grows as √n."""
    n, critical = 200, _NORMAL.inv_cdf(0.975)
    for _ in range(12):
        power = _power(cell._replace(n=n), truth, analysis, _SEARCH_REPLICATES, run)
        mean = max(critical + _probit(power, _SEARCH_REPLICATES), 1e-9)
        factor = min(max(((critical + target) / mean) ** 2, 1 / 4), 4)
        if 0.8 < factor < 1.25:
            return _possible(n * factor)
        if _possible(n * factor) == n:
            break
        n = _possible(n * factor)
    raise _unreachable(cell, analysis, f"its power is {100 * power:.0f}% near n = {n:,}")


def _crossing(roots: np.ndarray, powers: list[float], target: float) -> tuple[float, float]:
    """Where the weighted line of the probits reaches the target, and the error of that place."""
    probits = np.array([_probit(power, _CURVE_REPLICATES) for power in powers])
    weights = _CURVE_REPLICATES * np.array(
        [_NORMAL.pdf(z) ** 2 / _NORMAL.cdf(z) / _NORMAL.cdf(-z) for z in probits]
    )
    centre, level = (np.average(values, weights=weights) for values in (roots, probits))
    squares, products = (weights * (roots - centre)) @ np.array([roots - centre, probits]).T
    if not products > 0:
        return np.nan, np.nan
    step = (target - level) * squares / products
    error = np.sqrt(1 / weights.sum() + step**2 / squares) * squares / products
    return float(centre + step), float(error)


def _probit(power: float, replicates: int) -> float:
    return _NORMAL.inv_cdf(min(max(power, 0.5 / replicates), 1 - 0.5 / replicates))


def _possible(size: float) -> int:
    return min(max(round(size), SMALLEST_N), MAX_N)


def _unreachable(cell: Cell, analysis: Analysis, why: str) -> ConfigError:
    return ConfigError(f"no size gives {analysis.name} a power of {cell.target_power:g}: {why}.")
