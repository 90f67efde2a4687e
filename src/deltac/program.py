"""How the command and the workflow's jobs end."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from deltac.errors import DeltacError


@contextmanager
def as_program() -> Iterator[None]:
    """End with the message alone when the fault is the input's or the machine's."""
    atexit.register(gc.freeze)  # or Python spends a quarter of a second on numba's objects at exit
    try:
        yield
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os._exit(1)
    except (DeltacError, OSError) as error:
        sys.exit(f"deltac: {error}")
    except MemoryError:
        sys.exit("deltac: out of memory.")
