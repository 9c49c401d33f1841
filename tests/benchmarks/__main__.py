import sys
import tempfile
from pathlib import Path

from ..rigs.processes import Processes
from .commands import replay, status
from .latency import latency
from .resident import resident
from .year import year

BENCHMARKS = {one.__name__: one for one in (resident, latency, status, replay, year)}


def main(names: list[str]) -> int:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"no benchmark is called {min(unknown)}; choose from {', '.join(BENCHMARKS)}")
    missed = 0
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            processes = Processes(Path(folder))
            try:
                for figure in BENCHMARKS[name](processes):
                    print(figure, flush=True)
                    missed += figure.is_missed
            finally:
                processes.end_all()
    return 1 if missed else 0


sys.exit(main(sys.argv[1:]))
