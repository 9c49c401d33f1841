"""What a resident process does first."""

import asyncio
import os
import resource
import signal
import sys

from .garbage import sweep
from .logs import set_up_logging
from .memory import keep_heap_small


def prepare_process(verbose: bool) -> None:
    # A core dump would hold the last few keys.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.umask(0o077)
    sys.stdout = sys.stderr  # It has no results, and python-xlib prints its warnings.
    set_up_logging(verbose)
    keep_heap_small()
    sweep()


def stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
