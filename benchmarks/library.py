"""The library beside its peers. Our times include checking the input and the p-value."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import deltac
from benchmarks import peers
from benchmarks.timing import KINDS, SIZES, cohorts, ratio, seconds, shown
from deltac.estimators.survival.methods import SURVIVAL_METHODS
from deltac.output.markup import Table

DEFAULT = "ipcw_jackknife"
LABELS = ["n", "Data"]


def _test(*cohort, method):
    return lambda: deltac.compare(*cohort, method).pvalue


def _cases(sizes, subjects):
    for n, (ties, censored) in product(sizes, KINDS[::3] if subjects < 10**5 else KINDS):
        batch = cohorts((max(1, subjects // n), n), ties, censored)
        yield [f"{n:,}", f"{ties}, {censored}%"], batch, list(zip(*batch, strict=True))


def _warm_up():
    fast_cindex = peers.ONE_SCORE["fast-cindex"]
    fast_cindex(*cohorts(100, "tied", 20)[:3])()
    for method in SURVIVAL_METHODS:
        deltac.compare(*cohorts(7000, "tied", 20), method, draws=2)


def single_calls():
    _warm_up()
    rows = []
    for labels, _, samples in _cases([SIZES[0], *SIZES[2:]], 10_000):
        ours = {
            m: seconds([_test(*sample, method=m) for sample in samples]) for m in SURVIVAL_METHODS
        }
        peer = seconds([peers.survival(*sample) for sample in samples])
        frame = pd.DataFrame(dict(zip(["time", "event", "x", "y"], samples[0], strict=True)))
        r = peers.r_seconds("concordancefit", frame.astype({"event": int}))
        times = map(shown, [*ours.values(), peer, r])
        rows.append([*labels, *times, ratio(min(peer, r or peer), ours[DEFAULT])])
    header = [*LABELS, *SURVIVAL_METHODS, "survival", "R", "Default's lead"]
    return Table("One call on two scores.", header, rows, 2)


def batches():
    _warm_up()
    rows = []
    for labels, batch, samples in _cases(SIZES[:2], 200_000):
        ours = {m: seconds([_test(*batch, method=m)]) / len(samples) for m in SURVIVAL_METHODS}
        peer = seconds([peers.survival(*sample) for sample in samples])
        times = map(shown, [*ours.values(), peer])
        rows.append([*labels, *times, ratio(peer, ours[DEFAULT])])
    header = [*LABELS, *SURVIVAL_METHODS, "survival", "Default's lead"]
    return Table("Per replicate, in batches of 200,000 subjects.", header, rows, 2)


def one_score():
    _warm_up()
    rows = []
    for labels, _, samples in _cases(SIZES[2:], 10_000):
        samples = [sample[:3] for sample in samples]
        ours = seconds([partial(deltac.concordance, *s, "harrell_jackknife") for s in samples])
        theirs = {
            name: seconds([peer(*sample) for sample in samples])
            for name, peer in peers.ONE_SCORE.items()
            if name != "scikit-survival" or len(samples[0][0]) <= 10**4  # it takes n² time
        }
        times = map(shown, [ours, *map(theirs.get, peers.ONE_SCORE)])
        rows.append([*labels, *times, ratio(theirs["fast-cindex"], ours)])
    header = [*LABELS, "deltac", *peers.ONE_SCORE, "Lead on fast-cindex"]
    return Table("One score's Harrell C. Only deltac and survival give its error.", header, rows, 2)


def aucs():
    rows = []
    for n, ties in product((10**5, 10**6), ("continuous", "tied")):
        rng = np.random.default_rng(n)
        truth, cluster = (rng.random(n) < 0.3).astype(int), rng.integers(n // 4, size=n)
        x, y = np.round(rng.normal(truth, 1, (2, n)), 0 if ties == "tied" else 15)
        sample = truth, x, y, cluster, rng.choice([0.2, 0.5, 0.9], n // 4)[cluster]
        weighted = seconds([partial(deltac.compare_auc, *sample)])
        peer = seconds([peers.survival_auc(*sample)])
        plain = seconds([partial(deltac.compare_auc, truth, x, y, method="cluster")])
        delong = [seconds([partial(test, truth, x, y)]) for test in peers.DELONG.values()]
        rows.append([f"{n:,}", ties, shown(weighted), shown(peer), ratio(peer, weighted)])
        rows[-1] += [*map(shown, [plain, *delong]), ratio(min(delong), plain)]
    header = [*LABELS, "Weights and clusters", "survival", "Lead", "DeLong", *peers.DELONG, "Lead"]
    return Table("Comparing two AUCs.", header, rows, 2)


def workers():
    _warm_up()
    cases = {
        "The default, n = 1,000,000": (cohorts(10**6, "continuous", 50), DEFAULT),
        "The default, 4,000 replicates of n = 500": (
            cohorts((4000, 500), "continuous", 50),
            DEFAULT,
        ),
        "The bootstrap, n = 20,000": (cohorts(20_000, "continuous", 50), "harrell_bootstrap"),
        "The perturbation, n = 50,000": (cohorts(50_000, "continuous", 50), "ipcw_perturbation"),
    }
    rows = []
    for name, (cohort, method) in cases.items():
        one, two = (seconds([partial(deltac.compare, *cohort, method, workers=k)]) for k in (1, 2))
        rows.append([name, shown(one), shown(two), ratio(one, two)])
    return Table("Two scores, on threads.", ["Work", "One worker", "Two", "Gain"], rows)
