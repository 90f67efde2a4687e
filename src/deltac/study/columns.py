"""The columns that every summary has. docs/results.md says what they mean."""

AVERAGED = (  # each has a Monte Carlo error
    *("estimate", "c_x", "c_y", "delta", "reject_5_pct", "reject_10_pct", "power_pct"),
    *("wrong_direction_pct", "bias", "mse", "mean_se", "model_se", "empirical_se", "se_ratio"),
    "coverage_pct",
)
BY_SCORE = ("true_c_{}_error", "limit_c_{}", "limit_c_{}_error", "seen_{}", "seen_{}_error")
SUMMARY = (
    *("scenario", "cell", "model", "censoring", "censoring_pct", "n", "measure", "method"),
    *("target", "replicates", "failed", "truth"),
    *(name + ending for name in AVERAGED for ending in ("", "_mcse")),
    *("estimate_sd", "true_c_x", "true_c_y", "true_delta", "cell_truth", "null_holds", "tests"),
    *("horizon_rule", "horizon", "own_horizon", "mean_horizon", "horizon_sd"),
    *("horizon_p10", "horizon_p50", "horizon_p90", "unseen_pct"),
    *(name.format(score) for name in BY_SCORE for score in "xy"),
    *("censoring_scale", "own_censoring_pct", "measure_label", "threshold", "planned_delta"),
    *(
        "method_label",
        "built_in_method",
        "method_options",
        "refit_cox",
        "lagged_hazard",
        "orientation",
    ),
    *("time_resolution", "target_power", "n_mcse", "power_curve", "default_parameters", "alphas"),
    *("published_table", "cause", "hypothesis", "seed", "settings", "further", "first_error"),
)
_WORKING = (  # those that summarising and reporting add
    *("line", "se_squared", "clusters", "rate", "type_i_pct", "failed_pct", "unreached"),
    *("span", "subject", "is_pair", "is_harrell"),
)


def reject_column(alpha: float) -> str:
    return f"reject_{100 * alpha:g}_pct"


def further_column(name: str) -> str:
    """For a further number that a method returns: its own name, unless that is taken."""
    is_taken = name in (*SUMMARY, *_WORKING)
    has_our_form = name.startswith(("param_", "censoring_", "reject_")) or name.endswith("_mcse")
    return f"returned_{name}" if is_taken or has_our_form else name
