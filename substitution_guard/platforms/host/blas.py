"""The arrays are small, so a pool of BLAS threads would only cost memory and wake-ups."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Load numpy, or start a worker, in this. Left set, it would reach other programs."""
    added = {name: value for name, value in ONE_BLAS_THREAD.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
