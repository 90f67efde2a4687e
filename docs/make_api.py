"""Write docs/api.md from the docstrings: `python docs/make_api.py`."""

import inspect
import textwrap
from functools import cached_property
from pathlib import Path

import deltac
from deltac.estimators.auc.results import Auc, AucComparison
from deltac.estimators.estimand import Estimand
from deltac.estimators.survival.results import Comparison, Concordance
from deltac.evaluation.over_time import Periods
from deltac.evaluation.report import Report
from deltac.evaluation.subgroups import Subgroups

FUNCTIONS = "evaluate compare_models evaluate_auc read_file compare concordance auc compare_auc"
CLASSES = [
    *(deltac.Curves, deltac.Evaluation, Periods, Subgroups, Report, Estimand),
    *(Comparison, Concordance, Auc, AucComparison, deltac.BadValueError),
]
OPENING = """# API reference

Made from the docstrings by `python docs/make_api.py`. The examples assume `import deltac` and
`import pandas as pd`, in a clone."""


def signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return textwrap.fill(f"{name}{inspect.Signature(bare)}", 96, subsequent_indent="    ")


def markdown(docstring):
    blocks = []
    for block in inspect.cleandoc(docstring).split("\n\n"):
        title, _, body = block.partition(":\n")
        body = textwrap.dedent(body)
        if title == "Examples":
            blocks.append(f"```pycon\n{body}\n```")
        elif title in ("Args", "Attributes", "Raises", "References"):
            items = body.replace("\n    ", " ").split("\n")
            if title != "References":
                items = ["`{}`: {}".format(*item.split(": ", 1)) for item in items]
            blocks += [f"{title}:", "\n".join(f"- {item}" for item in items)]
        else:
            blocks.append(block)
    return "\n\n".join(blocks)


def page():
    blocks = [OPENING]
    for name in [*FUNCTIONS.split(), "draw_dataset"]:
        function = getattr(deltac, name)
        blocks += [f"## {name}", f"```text\n{signature(name, function)}\n```"]
        blocks.append(markdown(function.__doc__))
    for kind in CLASSES:
        blocks += [f"## {kind.__name__}", markdown(kind.__doc__)]
        for name, member in vars(kind).items():
            is_attribute = isinstance(member, property | cached_property)
            undocumented = name[0] == "_" or kind is deltac.Curves
            if not undocumented and (is_attribute or inspect.isfunction(member)) and member.__doc__:
                call = name if is_attribute else " ".join(signature(name, member).split())
                blocks.append(f"**`{call}`** {markdown(member.__doc__)}")
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
