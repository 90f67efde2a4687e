import subprocess
import sys
from pathlib import Path

import pytest

WITHOUT_FLOCK = """
import errno, fcntl
def unsupported(*arguments):
    raise OSError(errno.{}, "not here")
fcntl.flock = unsupported
from pathlib import Path
from deltac.study import folder
folder.lock(Path("results"))
print("started", flush=True)
input()
"""


@pytest.mark.parametrize("code", ["ENOSYS", "ENOLCK"])
def test_a_file_system_without_flock_has_a_lock_that_is_named_and_released(code):
    command = [sys.executable, "-c", WITHOUT_FLOCK.format(code)]

    def another_run():
        return subprocess.run(command, input="\n", capture_output=True, text=True)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as first:
        assert first.stdout.readline() == "started\n"
        lock = Path(another_run().stderr.split("delete the lock ")[1].rstrip(".\n"))
        assert lock.exists()
        first.communicate("\n")
    assert not lock.exists() and another_run().stdout == "started\n"
