"""`guardctl`. Its commonest command lines are run without click, which is slow to load."""

import gc
import os
import sys

from .shortcuts import shortcut_for
from .streams import mend_streams


def main(arguments: list[str] | None = None, prog_name: str | None = None) -> None:
    # The arrays are small: a pool of BLAS threads would only cost memory and wake-ups.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    mend_streams()
    if (shortcut := shortcut_for(sys.argv[1:] if arguments is None else arguments)) is None:
        from .commands import guardctl

        guardctl(arguments, prog_name)
        return
    try:
        shortcut()
        gc.freeze()  # Else Python takes a tenth as long again to tidy up.
    except (Exception, KeyboardInterrupt) as error:
        from .commands import end_with

        end_with(error)
