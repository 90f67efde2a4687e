import json
from pathlib import Path

import pytest
from hypothesis import settings
from ruamel.yaml import YAML

# The first example of a test may compile a kernel, so there is no deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"


def load_yaml(path):
    return YAML(typ="safe").load(path)


@pytest.fixture(scope="session")
def expected():
    return json.loads((DATA / "expected.json").read_text())
