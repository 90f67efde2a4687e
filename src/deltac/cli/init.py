"""`deltac init`."""

import os
from argparse import Namespace

from deltac.bundle import ROOT
from deltac.errors import InputError, listing

_SNAKEFILE = '''"""Runs config/config.yaml through the workflow of the installed deltac."""

from deltac.bundle import ROOT


include: str(ROOT / "Snakefile")


rule study:
    default_target: True
    input:
        rules.all.input,
    message:
        "The study is complete"
'''
_EXAMPLES = [
    f"config/examples/{name}" for name in ("one_score", "informative_censoring", "measures")
]


def run(arguments: Namespace) -> None:
    copied = {
        "config/config.yaml": "config/config.yaml"
        if arguments.paper
        else "config/examples/starter.yaml",
        "config/my_models.py": "config/examples/my_models.py",
        "config/my_methods.py": "config/examples/my_methods.py",
        **{file: file for name in _EXAMPLES for file in (f"{name}.yaml", f"{name}.py")},
        "profiles/default/config.yaml": "profiles/default/config.yaml",
        "workflow/schemas/config.schema.json": "workflow/schemas/config.schema.json",
    }
    texts = {name: (ROOT / source).read_text(encoding="utf-8") for name, source in copied.items()}
    texts["Snakefile"] = _SNAKEFILE
    folder = arguments.folder
    if taken := [name for name in (*texts, "results") if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder} already has {listing(taken)}. Nothing was written; choose a new folder."
        )
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    print(f"Edit {folder / 'config' / 'config.yaml'}, then run `snakemake --cores 2` in {folder}.")
