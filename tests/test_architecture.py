import re

from tests.conftest import ROOT

# A folder may import only the folders before it.
LAYERS = ["estimators", "files", "simulation", "study", "reporting", "cli"]


def test_imports_run_one_way():
    for position, layer in enumerate(LAYERS):
        for file in (ROOT / "src" / "deltac" / layer).rglob("*.py"):
            imported = set(re.findall(r"(?:from|import) deltac\.(\w+)", file.read_text()))
            assert not imported & set(LAYERS[position + 1 :]), file
