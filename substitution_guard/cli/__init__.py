"""`guardctl`. Its commonest command lines are run without click, which is slow to load."""

import atexit
import gc
import os
import sys
from typing import Any

from .shortcuts import shortcut_for
from .streams import mend_streams


class _Main:
    """Stands for the click group, and loads that only for what no shortcut does."""

    def __call__(
        self, args: list[str] | None = None, prog_name: str | None = None, **options: Any
    ) -> Any:
        # The arrays are small: a pool of BLAS threads would only cost memory and wake-ups.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        atexit.register(gc.freeze)  # Else Python takes a tenth as long again to tidy up.
        mend_streams()
        shortcut = None if options else shortcut_for(sys.argv[1:] if args is None else list(args))
        if shortcut is None:
            return self.main(args, prog_name, **options)
        try:
            shortcut()
        except (Exception, KeyboardInterrupt) as error:
            from .group import end_with

            end_with(error)
        sys.exit(0)

    def __getattr__(self, name: str) -> Any:
        from .group import guardctl

        return getattr(guardctl, name)


main = _Main()
