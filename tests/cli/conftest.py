import json

import pyreadstat
import pytest

from deltac.cli.main import main


@pytest.fixture
def deltac_says(capsys):
    """Run the command, and give what it printed: parsed if it is JSON."""

    def run(*arguments):
        main([str(argument) for argument in arguments])
        printed = capsys.readouterr().out
        return json.loads(printed, parse_constant=pytest.fail) if "--json" in arguments else printed

    return run


@pytest.fixture
def written(tmp_path):
    """Save a table in the format of the suffix, with value labels if it has them."""

    def write(frame, suffix="csv", **labels):
        path = tmp_path / f"data.{suffix}"
        if suffix == "csv":
            frame.to_csv(path, index=False)
        else:
            getattr(pyreadstat, f"write_{suffix}")(frame, str(path), variable_value_labels=labels)
        return path

    return write
