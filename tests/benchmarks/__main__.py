import sys
import tempfile
from pathlib import Path

from .bench import Bench
from .commands import everyday, looking_back, replay, scale, start
from .latency import latency, prompt
from .measures import HEADING
from .resident import idle, phone, pointer, typing
from .year import year

LIVE = (typing, pointer, idle, phone, latency, prompt)
USUAL = (*LIVE, start, everyday, replay, scale, looking_back)
BENCHMARKS = {one.__name__: one for one in (*USUAL, year)}


def main(names: list[str]) -> int:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"no benchmark is called {min(unknown)}; choose from {', '.join(BENCHMARKS)}")
    missed = 0
    print(HEADING)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        for benchmark in [BENCHMARKS[name] for name in names] or USUAL:
            with bench.cleanup:
                for figure in benchmark(bench):
                    print(figure, flush=True)
                    missed += figure.is_missed
    return 1 if missed else 0


sys.exit(main(sys.argv[1:]))
