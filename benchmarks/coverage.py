"""How often the intervals for predicted risks cover the truth, in each design."""

from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_ndtr, logit

import deltac
from deltac.output.markup import Table

MEASURES = ["brier", "scaled_brier", "observed_expected", "calibration_slope", "net_benefit"]
DESIGNS = ["plain", "competing risks", "weights", "50 clusters", "two-phase diagnosis"]
HORIZON, THRESHOLD, REPLICATES = 1.0, 0.3, 2000


def _risks(x, design):
    """The true risk by the horizon, and one that is too high and too extreme."""
    rate, rival = 0.35 * np.exp(0.8 * x), 0.3 * (design == "competing risks")
    true = rate / (rate + rival) * -np.expm1(-(rate + rival) * HORIZON)
    return (
        rate,
        rival,
        true.clip(1e-9, 1 - 1e-9),
        expit(0.4 + 1.4 * logit(true)).clip(1e-9, 1 - 1e-9),
    )


def _truths(design):
    """By quadrature over x: measures × (true, miscalibrated, their difference)."""
    x = np.linspace(-6, 6, 200_001)
    density, (_, _, true, wrong) = np.exp(-(x**2) / 2), _risks(x, design)
    density /= density.sum()
    observed, found = density @ true, []
    for risk in true, wrong:
        terms, beta = np.array([0 * x + 1, logit(risk)]), np.array([0.0, 0.5])
        for _ in range(20):
            fitted = expit(beta @ terms)
            information = (terms * density * fitted * (1 - fitted)) @ terms.T
            beta += np.linalg.solve(information, terms @ (density * (true - fitted)))
        brier = density @ (true * (1 - true) + (true - risk) ** 2)
        benefit = density @ (
            (risk >= THRESHOLD) * (true - (1 - true) * THRESHOLD / (1 - THRESHOLD))
        )
        found.append(
            [
                brier,
                1 - brier / observed / (1 - observed),
                observed / (density @ risk),
                beta[1],
                benefit,
            ]
        )
    return np.transpose([*found, np.subtract(*found)])


def _censoring_rate(share, design):
    """At which this share is censored before the horizon."""
    rate, rival, *_ = _risks(np.random.default_rng(0).normal(size=10**5), design)

    def censored(own):
        return np.mean(own / (own + rate + rival) * -np.expm1(-(own + rate + rival) * HORIZON))

    return brentq(lambda own: censored(own) - share, 1e-3, 50)


def _evaluate(rng, n, design, share, censoring):
    n, cluster = n * (2 if design == "weights" else 1), np.arange(n) % 50
    x, failure = rng.normal(size=n), rng.exponential(size=n)
    if design == "50 clusters":  # a fifth of the variance of x, and of the latent luck, is shared
        x, luck = (
            np.sqrt(0.2) * rng.normal(size=50)[cluster] + np.sqrt(0.8) * z
            for z in (x, rng.normal(size=n))
        )
        failure = -log_ndtr(luck)
    rate, rival, true, wrong = _risks(x, design)
    times = [
        rng.exponential(1 / censoring, n),
        failure / rate,
        rng.exponential(size=n) / (rival or 1e-300),
    ]
    data = {"time": np.min(times, 0), "event": np.argmin(times, 0), "true": true, "wrong": wrong}
    options = {"scores": ["true", "wrong"], "measure": MEASURES, "threshold": THRESHOLD}
    if design == "two-phase diagnosis":  # the high risks are verified twice as often
        data["chance"] = (1 - share) * np.where(x > 0, 4 / 3, 2 / 3)
        data["truth"] = np.where(rng.random(n) < data["chance"], times[1] <= HORIZON, np.nan)
        return deltac.evaluate_auc(data, "truth", probability="chance", **options)
    if design == "weights":  # a quarter of the low risks and three quarters of the high are sampled
        chance = np.where(x > 0, 0.75, 0.25)
        data["weight"], options["weights"] = (rng.random(n) < chance) / chance, "weight"
    options |= {"competing": 2} if rival else {}
    if design == "50 clusters":
        data["cluster"], options["cluster"] = cluster, "cluster"
    return deltac.evaluate(data, "time", horizon=HORIZON, **options)


def risks():
    rows = []
    for number, (design, n, share) in enumerate(product(DESIGNS, (300, 2000), (0.3, 0.7))):
        rng, truth, covered, failed = np.random.default_rng(number), _truths(design), [], 0
        censoring = _censoring_rate(share, design)
        for _ in range(REPLICATES):
            try:
                ev = _evaluate(rng, n, design, share, censoring)
            except deltac.DeltacError:
                failed += 1
                continue
            low, high = (
                np.column_stack([ev.estimates[end].to_numpy().reshape(-1, 2), both[end]])
                for both in [ev.contrasts()]
                for end in ("low", "high")
            )
            covered.append((low <= truth) & (truth <= high))
        cells = (" / ".join(f"{each:.1f}" for each in three) for three in 100 * np.mean(covered, 0))
        rows.append([design, f"{n:,}", f"{share:.0%}", *cells, str(failed)])
    caption = (
        f"Percent of {REPLICATES:,} intervals that cover: for the true risk / a miscalibrated one "
        "/ their difference."
    )
    return Table(caption, ["Design", "n", "Unknown", *MEASURES, "Refused"], rows)
