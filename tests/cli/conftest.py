import json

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
