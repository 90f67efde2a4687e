"""Run a command, and print its wall seconds and the peak megabytes of its largest process.

This is a small program of its own because Linux charges a child with its parent's peak memory.
"""

import resource
import subprocess
import sys
import time

start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
