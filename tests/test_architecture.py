import re
import subprocess
import sys

import pytest

from deltac.simulation import engine
from tests.conftest import ROOT

# A folder may import only the folders before it.
LAYERS = [
    "estimators",
    "files",
    "output",
    "evaluation",
    "simulation",
    "study",
    "reporting",
    "han2017",
    "cli",
]


def test_imports_run_one_way():
    for position, layer in enumerate(LAYERS):
        for file in (ROOT / "src" / "deltac" / layer).rglob("*.py"):
            imported = set(re.findall(r"(?:from|import) deltac\.(\w+)", file.read_text()))
            assert not imported & set(LAYERS[position + 1 :]), file


RUN_A_CELL = """
import sys
from deltac.simulation import engine
from deltac.simulation.cells import Cell, Truth
from deltac.simulation.kinds import Analysis

model, method = sys.argv[1:]
cell = Cell(0, model, engine.find_model(model).defaults, 20)
truth = Truth(cell.parameters, values={"x": 0.8, "y": 0.8})
engine.run(cell, truth, range(2), [Analysis(method, method)])
print(*sys.modules)
"""


@pytest.mark.parametrize(
    "model, method",
    [("threshold", "ipcw_perturbation"), ("two_phase_clusters", "cluster_jackknife")],
)
def test_a_cells_key_covers_all_the_code_that_computes_it(model, method):
    package, command = ROOT / "src" / "deltac", [sys.executable, "-c", RUN_A_CELL, model, method]
    loaded = subprocess.check_output(command, text=True).split()
    files = {package.parent / f"{name.replace('.', '/')}.py" for name in loaded}
    computing = {file for file in files if file.exists() and file.parent != package}
    covered = {file for pattern in engine.SOURCES for file in package.glob(pattern)}
    assert len(computing) > 5 and computing <= covered
