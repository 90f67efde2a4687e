"""The figures of an `Evaluation`. Each panel is drawn from its own values alone."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from deltac.estimators.uncertainty import Contrast
from deltac.evaluation.panels import Panels
from deltac.evaluation.plots import intervals, over_time, risks
from deltac.output import plotting
from deltac.output.paths import FIGURE_FORMATS, check_output

# Each draws on its part of a figure, and returns the width and height that it wants.
_DRAW = {
    "horizon": over_time.against_horizon,
    "periods": over_time.by_period,
    "roc": risks.roc,
    "calibration": risks.calibration,
    "decision": risks.decision,
    "forest": intervals.forest,
    "models": intervals.validated,
}
_WIDEST = 8.0  # inches, of panels side by side


@contextmanager
def canvas(path: str | os.PathLike[str] | None, inputs: Sequence[str]) -> Iterator[Figure]:
    if path is not None:
        check_output(path, FIGURE_FORMATS, inputs)
    with plotting.figure([] if path is None else [os.fspath(path)]) as drawing:
        yield drawing
    drawing._repr_png_ = partial(_png, drawing)  # type: ignore[attr-defined]  # for a notebook


def _png(drawing: Figure) -> bytes:
    drawing.savefig(image := io.BytesIO(), format="png", dpi=130)
    return image.getvalue()


def draw(drawing: Figure, panels: Panels, show: Any, pairs: Sequence[Contrast]) -> None:
    values = {
        name: panels.cutoffs().roc(intervals=False)
        if name == "roc"
        else getattr(panels, name)(pairs)
        for name in panels.chosen(show)
    }
    # Drawing once on a scrap tells each panel's size, which decides how they are laid out.
    sizes = [
        _DRAW[name](Figure() if values.keys() - {name} else drawing, own, panels)
        for name, own in values.items()
    ]
    widths, heights = zip(*sizes, strict=True)
    beside = sum(widths) <= _WIDEST
    drawing.set_size_inches(
        *((sum(widths), max(heights)) if beside else (max(widths), sum(heights)))
    )
    if len(values) > 1:
        layout = (
            {"ncols": len(values), "width_ratios": widths}
            if beside
            else {"nrows": len(values), "height_ratios": heights}
        )
        for part, (name, own) in zip(drawing.subfigures(**layout), values.items(), strict=True):  # type: ignore[call-overload]
            _DRAW[name](part, own, panels)


def relabel(drawing: Figure, xlabel: str | None, ylabel: str | None) -> None:
    for axes in drawing.axes if xlabel is not None else []:
        axes.set_xlabel(xlabel or "")
    if ylabel is not None:
        drawing.axes[0].set_ylabel(ylabel)
