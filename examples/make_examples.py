"""Write the two simulated files that the docs use. No real person's data is in them."""

from pathlib import Path

import numpy as np
import pandas as pd

from deltac.simulation.auc import UNIFORMS, tidy, two_phase_clusters
from deltac.simulation.survival.models import threshold

rng = np.random.default_rng(2017)
folder = Path(__file__).parent

years, early, late = threshold(*rng.random((3, 400)), rate=0.2, tau=3.59)
end = np.minimum(rng.exponential(8, 400), 12)
cohort = {
    "years": np.minimum(years, end),
    "died": (years <= end).astype(int),
    "early_marker": early,
    "late_marker": late,
    "weak_marker": late + rng.normal(0, 4, 400),
}
pd.DataFrame(cohort).round(3).to_csv(folder / "simulated_cohort.csv", index=False)

units = pd.DataFrame(tidy(two_phase_clusters(rng.random((150, UNIFORMS)), auc_y=0.7)))
units = units.rename(
    columns={"cluster": "patient", "truth": "disease", "x": "test_a", "y": "test_b"}
)
units["stratum"] = units["probability"].map({0.2: "low", 0.5: "middle", 0.9: "high"})
units["disease"] = units["disease"].astype("Int64")
units.round(3).to_csv(folder / "simulated_screening.csv", index=False)
