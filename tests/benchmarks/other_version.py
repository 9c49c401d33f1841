"""`guardctl` from the folder that is its first argument, with the stand-in for /dev/input."""

import sys
from importlib import import_module

from ..rigs.input_nodes import ioctl

for name in [name for name in sys.modules if name.startswith("substitution_guard")]:
    del sys.modules[name]
sys.path.insert(0, sys.argv.pop(1))
import_module("fcntl").ioctl = ioctl
import_module("substitution_guard.cli").main()
