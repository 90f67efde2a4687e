"""Write the simulated files that the docs use. No real person's data is in them."""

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

n = 2000
age, male, marker = rng.normal(62, 9, n).round(), rng.random(n) < 0.5, rng.normal(size=n)
usual = 0.06 * (age - 62) + 0.4 * male
stroke = rng.exponential(80, n) / np.exp(usual + 0.5 * marker)
death = rng.exponential(120, n) / np.exp(0.07 * (age - 62))
end = np.minimum(rng.uniform(4, 10, n), rng.exponential(15, n))
registry = {
    "centre": rng.choice(["North", "South", "West"], n),
    "sex": np.where(male, "male", "female"),
    "age": age.astype(int),
    "marker": marker,
    "old_score": usual + rng.normal(0, 0.2, n),
    "new_score": usual + 0.5 * marker + rng.normal(0, 0.2, n),
    "years": np.min([stroke, death, end], axis=0),
    "outcome": np.array(["stroke", "died", "censored"])[np.argmin([stroke, death, end], axis=0)],
}
pd.DataFrame(registry).round(3).to_csv(folder / "simulated_registry.csv", index=False)

# Two models' predicted risks. The old one lacks the marker, and was made for a sicker population.
n = 1500
age, marker = rng.normal(size=(2, n))
rate = 0.05 * np.exp(0.6 * age + 0.7 * marker)
relapse, end = rng.exponential(1 / rate), np.minimum(rng.uniform(4, 9, n), rng.exponential(20, n))
validation = {
    "centre": rng.choice(list("ABCDEF"), n),
    "years": np.minimum(relapse, end),
    "relapse": (relapse <= end).astype(int),
    "old_5y": 1 - np.exp(-5 * 0.08 * np.exp(0.75 * age)),
    **{f"new_{years}y": 1 - np.exp(-years * rate) for years in (1, 3, 5)},
}
pd.DataFrame(validation).round(4).to_csv(folder / "simulated_validation.csv", index=False)
