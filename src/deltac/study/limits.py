"""Refuse a study that is too large to finish, or whose scenarios cannot share one summary."""

from collections.abc import Sequence

from deltac.errors import ConfigError
from deltac.simulation.cells import wanted_value
from deltac.study.plan import Scenario

MAX_CELLS = 20_000
MAX_FITS = 200_000_000
MAX_CORE_HOURS = 100
MAX_KEPT_SUBJECTS = 1_000_000_000


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise ConfigError(f"n: the study passes its limit of {MAX_CELLS:,} cells. Split it.")


def check_study(scenarios: Sequence[Scenario]) -> None:
    fits = sum(each.replicates * len(each.lines) for each in scenarios)
    hours = sum(each.datasets * each.guessed_seconds(each.analyses) for each in scenarios) / 3600
    if fits > MAX_FITS or hours > MAX_CORE_HOURS:
        raise ConfigError(
            f"replicates: the study has {fits:,} fits and needs about {hours:,.0f} core hours; the "
            f"limits are {MAX_FITS:,} and {MAX_CORE_HOURS:,}. Lower replicates or n, or split it."
        )
    subjects = sum(each.kept_datasets * cell.n for each in scenarios for cell in each.cells)
    if subjects > MAX_KEPT_SUBJECTS:
        raise ConfigError(
            f"keep_datasets: this stores {subjects:,} subjects; the limit is "
            f"{MAX_KEPT_SUBJECTS:,}. Keep fewer: any replicate can be drawn again."
        )
    is_text: dict[tuple[int, str], bool] = {}
    for cell in (cell for each in scenarios for cell in each.cells):
        for group, settings in enumerate((cell.parameters, cell.censoring_options or {})):
            for name, value in settings.items():
                text = isinstance(value, str) and wanted_value(value) is None
                if is_text.setdefault((group, name), text) != text:
                    raise ConfigError(
                        f"The parameter {name} is a text in one place and a number in another, "
                        "but they share a column of the results. Rename one."
                    )
