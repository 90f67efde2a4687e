"""Error rates that a study's config cannot ask for. No figure here depends on the machine."""

from itertools import product

import numpy as np
import pandas as pd

import deltac
from deltac.output.markup import Table
from deltac.simulation.survival.models import threshold


def percent(flags):
    return f"{100 * np.mean(flags):.1f}" if len(flags) else ""


def few_events():
    """The coverage of one score's interval, when follow-up ends at the last of a few events."""

    def fit(events, beta, cuts, *shape):
        rng = np.random.default_rng(events + 100)
        score = rng.normal(size=shape)
        time = rng.exponential(size=shape) / np.exp(beta * score)
        end = np.sort(time)[..., [shape[-1] * events // 200 - 1]]
        score = np.digitize(score, cuts) if cuts else score
        return deltac.concordance(np.minimum(time, end), time <= end, score)

    counts, rows = (2, 3, 5, 10), []
    for beta, cuts in product((0.5, 1, 2), ([], [-0.7, 0, 0.7], [0, 0.8, 1.5], [-1.5, -0.8, 0])):
        rows.append([str(beta), str(cuts or "none")])
        for events in counts:
            truth = fit(events, beta, cuts, 400_000).c
            low, high = fit(events, beta, cuts, 2000, 200).confidence_interval()
            rows[-1].append(f"{100 * np.mean((low <= truth) & (truth <= high)):.1f}")
    header = ["Log hazard ratio", "Cuts", *(f"{events} events" for events in counts)]
    return Table("Coverage of 95% intervals, in percent.", header, rows, 2)


def small_strata(replicates=2000, n=2000):
    """The threshold model up to time 2, with half censored. Strata are random, and are clusters."""
    rng = np.random.default_rng(1)
    time, x, y = threshold(*rng.random((3, 4_000_000)))
    truth = deltac.compare(time, np.ones(len(time)), x, y, horizon=2).delta
    time, x, y = threshold(*rng.random((3, replicates, n)))
    end = rng.exponential(size=time.shape)
    cohorts, rows = (np.minimum(time, end), time <= end, x, y), []
    for size in 2, 5, 10, 20, 50, 100, 200, 500:
        strata, rows = np.arange(n) // size, [*rows, [str(size)]]
        design = {"strata": strata, "cluster": strata if size <= 20 else None}
        for curve in "auto", "separate":
            fit = deltac.compare(*cohorts, horizon=2, censoring_curve=curve, **design)
            covered = (fit.low <= truth) & (truth <= fit.high)
            rows[-1] += [f"{np.mean(fit.delta) - truth:z.4f}", percent(covered)]
    header = ["Stratum size", "Bias", "Coverage", "Bias, separate", "Coverage, separate"]
    return Table(f"Small strata. The true difference is {truth:.4f}.", header, rows)


ERAS = {
    "Closing at 0.5 and at 3": lambda rng, n: np.repeat([0.5, 3], n),
    "Uniform up to 0.7 and to 3": lambda rng, n: np.repeat([0.7, 3], n) * rng.random(2 * n),
    "Exponential, means 0.3 and 3": lambda rng, n: rng.exponential(np.repeat([0.3, 3], n)),
}


def eras(replicates=1000):
    """How often two eras with one law, the threshold model, are said to differ."""
    rows = []
    for (name, censoring), n in product(ERAS.items(), (200, 2000)):
        rng, pvalues = np.random.default_rng(n), []
        for _ in range(replicates):
            (time, x, y), end = threshold(*rng.random((3, 2 * n))), censoring(rng, n)
            d = pd.DataFrame({"time": np.minimum(time, end), "event": time <= end, "x": x, "y": y})
            ev = deltac.evaluate(d.assign(era=d.index // n), "time", scores=["x", "y"], by="era")
            pvalues.append(ev.subgroups.tests().pvalue)
        rates = [percent(each < 0.05) for each in np.array(pvalues).T]
        rows.append([name, f"{n:,}", *rates, str(np.isnan(pvalues).any(axis=1).sum())])
    header = ["Follow-up", "Subjects an era", "x", "y", "x − y", "No test"]
    return Table("Percent of runs in which like eras differ at 5%.", header, rows, 2)


def few_controls(replicates=20_000, n=300):
    """The AUC's coverage, by the number of controls who are event-free and still followed."""

    def draw(rng, shape, competing):
        x, noise = rng.normal(size=(2, *shape))
        time, other = rng.exponential(size=(2, *shape))
        time, other = time / np.exp(x), other / competing if competing else np.inf
        return np.minimum(time, other), np.where(time < other, 1, 2), x, x + noise

    counts, rows = range(1, 11), []
    cases = [(0, 0.5, 0.15), (0, 2, 0.8), (0, 4, 3), (0.5, 0.5, 0.17), (0.5, 2, 1.3), (0.5, 3, 5)]
    for competing, horizon, mean_follow_up in cases:
        rng, options = np.random.default_rng(2), {"measure": "auc", "horizon": horizon}
        options |= {"competing": 2} if competing else {}
        truth = deltac.compare(*draw(rng, (2_000_000,), competing), **options)
        time, status, x, y = draw(rng, (replicates, n), competing)
        end = rng.exponential(mean_follow_up, time.shape) * rng.uniform(0.4, 1.2, (replicates, 1))
        time, status = np.minimum(time, end), status * (time <= end)
        one, two = (
            deltac.concordance(time, status, x, **options),
            deltac.compare(time, status, x, y, **options),
        )
        controls = (time > horizon).sum(axis=1)
        for name, fit, value in ("One", one, truth.c_x), ("Difference", two, truth.delta):
            low, high = fit.confidence_interval()
            covered = (low <= value) & (value <= high)
            rows.append([str(competing), str(horizon), name])
            rows[-1] += [
                percent(covered[(controls == k) & ~fit.failed]) or "refused" for k in counts
            ]
    header = ["Competing hazard", "Horizon", "Estimate", *map(str, counts)]
    return Table("Coverage of the AUC's 95% interval, by controls.", header, rows, 3)
