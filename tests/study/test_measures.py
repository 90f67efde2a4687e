import numpy as np
from pytest import approx

from deltac.simulation.engine import SURVIVAL
from deltac.study.measures import Tally


def tally(replicates, pieces):
    counter = Tally(SURVIVAL, {"true_c_x": 0.7, "true_c_y": 0.68}, [0.01])
    for piece in pieces:
        counter.add({name: column[piece] for name, column in replicates.items()})
    return counter.measures()


def test_measures_equal_their_definitions_over_the_replicates_that_did_not_fail():
    rng = np.random.default_rng(0)
    delta, se, pvalue = rng.normal(0.03, 0.1, 500), rng.uniform(0.05, 0.1, 500), rng.random(500)
    failed = np.arange(500) % 50 == 0
    columns = {"c_x": delta, "c_y": delta, "delta": delta, "se": se, "pvalue": pvalue}
    columns |= {"low": delta - 2 * se, "high": delta + 2 * se, "failed": failed}
    found = tally(columns, [slice(0, 7), slice(7, 500)])
    delta, se, rejected = delta[~failed], se[~failed], 100 * (pvalue[~failed] < 0.01)
    assert (found["replicates"], found["failed"], found["null_holds"]) == (500, 10, False)
    assert found["bias"] == approx(delta.mean() - 0.02)
    assert found["se_ratio"] == approx(se.mean() / delta.std(ddof=1))
    assert found["coverage_pct"] == approx(100 * np.mean(abs(delta - 0.02) <= 2 * se))
    assert found["reject_1_pct"] == approx(rejected.mean())
    assert found["reject_1_pct_mcse"] == approx(rejected.std(ddof=1) / np.sqrt(490))
    assert np.isnan(tally(columns, [slice(0, 1)])["reject_5_pct"])
