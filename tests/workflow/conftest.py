import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from deltac.cli.main import main

SMALL = {
    "model": "threshold",
    "censoring": {"exponential": [0, 40]},
    "n": [30],
    "methods": ["harrell_kang", "ipcw_jackknife"],
}
SUMMARY = "results/summary.parquet"


class Study:
    """A folder in which the real workflow runs."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        }

    def configure(self, scenarios, **settings):
        config = {"replicates": 60, "scenarios": scenarios, **settings}
        (self.folder / "config" / "config.yaml").write_text(json.dumps(config))
        return self

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "snakemake", "--cores=2", *arguments]
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **piped, **options)

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        self.log = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, self.log
        assert "Traceback" not in self.log, self.log
        return self

    @property
    def computed(self):
        """Parts that the last run computed instead of reusing."""
        return sum(map(int, re.findall(r"computed (\d+) parts", self.log)))

    def read(self, path=SUMMARY):
        return pd.read_parquet(self.folder / path)


@pytest.fixture
def new_study(tmp_path):
    def make(name="étude à deux"):
        main(["init", str(tmp_path / name)])
        return Study(tmp_path / name)

    return make
