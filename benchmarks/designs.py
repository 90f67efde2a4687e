"""Designs and fitted models beside their peers."""

from functools import partial

import deltac
from benchmarks import peers
from benchmarks.features import COMPETING, COX, MODELS, SAMPLED
from benchmarks.timing import designed, ratio, seconds, shown
from deltac.output.markup import Table


def _arrays(d, event="event", **design):
    """`compare` on the peer's input, with its p-value."""
    columns = {
        key: d[name].to_numpy() if key in SAMPLED or key in COX else name
        for key, name in design.items()
    }
    arrays = [d[name].to_numpy() for name in ("time", event, "x", "y")]
    return lambda: deltac.compare(*arrays, **columns).pvalue


def designs():
    for design in SAMPLED, COMPETING, COX, {"measure": "auc"}:  # compiles
        _arrays(designed(1000), **design)()
    rows = []
    for name, n, design, peer, r_name in [
        ("Weights, strata and clusters", 10**4, SAMPLED, "survival", None),
        ("Weights, strata and clusters", 10**6, SAMPLED, "survival", None),
        ("AUC at a time", 10**5, {"measure": "auc"}, "riskRegression::Score", "auc"),
        ("Competing risks", 10**4, COMPETING, "pec::cindex, with no error", "competing"),
        ("Cox censoring", 10**4, COX, "pec::cindex, with no error", "cox"),
        ("Cox censoring, AUC", 10**4, COX | {"measure": "auc"}, "riskRegression::Score", "cox_auc"),
    ]:
        d = designed(n)
        horizon = {"horizon": d.time.median()} if r_name else {}
        ours = seconds([_arrays(d, **design, **horizon)])
        theirs = peers.r_seconds(r_name, d) if r_name else seconds([peers.survival_design(d)])
        rows.append([name, peer, f"{n:,}", shown(ours), shown(theirs), ratio(theirs, ours)])
    return Table(
        "Two scores, with errors.", ["Work", "Peer", "n", "deltac", "Peer's time", "Lead"], rows, 2
    )


def models():
    deltac.compare_models(designed(300), "time", "event", MODELS)  # compiles
    rows = []
    for n in 1000, 10**5:
        d = designed(n)
        compare = partial(deltac.compare_models, d, "time", "event", MODELS, progress=False)
        once = seconds([lambda: compare(repeats=1).contrasts()])  # noqa: B023
        default, splits = seconds([lambda: compare().contrasts()]), compare().splits.split.nunique()  # noqa: B023
        theirs = [
            seconds([partial(peers.five_folds, d, MODELS, fit)]) for fit in peers.COX.values()
        ]
        rows.append([f"{n:,}", *map(shown, [once, *theirs]), ratio(min(theirs), once)])
        rows[-1].append(f"{shown(default)} for {splits} splits")
    header = ["n", "deltac", *peers.COX, "Lead", "deltac's default"]
    return Table("One five-fold split of two Cox models with ten covariates.", header, rows)
