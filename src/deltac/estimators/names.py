"""The names of the methods, their options and the figures. Importing this loads nothing heavy."""

SURVIVAL_LABELS = {
    "ipcw_jackknife": "IPCW, jackknife",
    "ipcw_analytic": "IPCW, analytic",
    "ipcw_perturbation": "IPCW, perturbation",
    "harrell_kang": "Harrell, Kang",
    "harrell_jackknife": "Harrell, jackknife",
    "harrell_bootstrap": "Harrell, bootstrap",
}
DIAGNOSTIC_LABELS = {
    "cluster_jackknife": "IPW, cluster jackknife",
    "cluster": "IPW, Wu's cluster variance",
    "independent": "IPW, independent units",
}
# By method. Each is a keyword of its variance, and is off unless it is asked for.
SWITCHES = {
    "ipcw_perturbation": {
        "refit_cox": "also perturb a Cox model of each score, as Uno does",
        "lagged_hazard": "perturb the censoring curve as R's survC1 does, which widens the error",
    }
}
PANELS = ("horizon", "periods", "roc", "calibration", "decision", "forest", "models")
